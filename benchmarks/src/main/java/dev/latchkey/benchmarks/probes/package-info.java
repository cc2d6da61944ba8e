/**
 * Memory, latency and contention, each measured in a JVM of its own. It depends on {@code
 * contenders}, {@code shapes} and {@code report}.
 */
@NullMarked
package dev.latchkey.benchmarks.probes;

import org.jspecify.annotations.NullMarked;
