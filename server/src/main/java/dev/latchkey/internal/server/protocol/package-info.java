/**
 * What the text and the binary protocol share: the state of a server and of a session, and the
 * buffers that requests and replies pass through. Knows no sockets and starts no threads. Internal;
 * depends on {@code command} and {@code item}.
 */
@NullMarked
package dev.latchkey.internal.server.protocol;

import org.jspecify.annotations.NullMarked;
