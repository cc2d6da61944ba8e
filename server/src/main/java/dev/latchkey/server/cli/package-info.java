/** The command line. Depends on the server's public API alone. */
@NullMarked
package dev.latchkey.server.cli;

import org.jspecify.annotations.NullMarked;
