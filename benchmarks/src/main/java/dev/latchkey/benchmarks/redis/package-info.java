/**
 * The comparison with Lettuce and Redisson, on a Redis server of its own, and the cost of tags.
 * Depends on {@code report} and {@code probes}.
 */
@NullMarked
package dev.latchkey.benchmarks.redis;

import org.jspecify.annotations.NullMarked;
