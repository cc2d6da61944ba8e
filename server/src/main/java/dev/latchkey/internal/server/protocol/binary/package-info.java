/**
 * memcached's binary protocol, with SASL and Couchbase's locks and TAP. Start at {@code
 * BinaryCodec}. Internal; depends on {@code protocol}, {@code command} and {@code item}.
 */
@NullMarked
package dev.latchkey.internal.server.protocol.binary;

import org.jspecify.annotations.NullMarked;
