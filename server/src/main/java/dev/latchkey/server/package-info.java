/**
 * The memcached server, to embed: start at {@link dev.latchkey.server.MemcachedServer}. Puts the
 * packages below it together, and uses only Latchkey's public API.
 */
@NullMarked
package dev.latchkey.server;

import org.jspecify.annotations.NullMarked;
