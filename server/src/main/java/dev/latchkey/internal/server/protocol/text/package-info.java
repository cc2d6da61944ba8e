/**
 * memcached's text protocol, with its meta commands. Internal; depends on {@code protocol}, {@code
 * command} and {@code item}.
 */
@NullMarked
package dev.latchkey.internal.server.protocol.text;

import org.jspecify.annotations.NullMarked;
