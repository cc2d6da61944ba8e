/** How large a Java heap the items need. Internal; depends on nothing else of the server. */
@NullMarked
package dev.latchkey.internal.server.memory;

import org.jspecify.annotations.NullMarked;
