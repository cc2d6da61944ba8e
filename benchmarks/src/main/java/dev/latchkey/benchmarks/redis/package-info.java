/**
 * The comparison with Lettuce and Redisson, on a Redis server of its own. Depends on {@code
 * report}.
 */
@NullMarked
package dev.latchkey.benchmarks.redis;

import org.jspecify.annotations.NullMarked;
