/**
 * Runs one connection's requests in order, in the protocol that its first byte chooses. Knows no
 * sockets and starts no threads. Internal; depends on the {@code protocol} packages.
 */
@NullMarked
package dev.latchkey.internal.server.session;

import org.jspecify.annotations.NullMarked;
