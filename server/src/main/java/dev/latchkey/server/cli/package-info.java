/** The command line. Depends on the server's public API, and on {@code memory}. */
@NullMarked
package dev.latchkey.server.cli;

import org.jspecify.annotations.NullMarked;
