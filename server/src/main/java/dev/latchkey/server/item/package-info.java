/**
 * The keys and values that Java code shares with memcached clients. Public API; depends on nothing
 * else of the server.
 */
@NullMarked
package dev.latchkey.server.item;

import org.jspecify.annotations.NullMarked;
