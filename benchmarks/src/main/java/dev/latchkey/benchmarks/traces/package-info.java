/**
 * Hit rates on recorded and generated traces. It depends on {@code contenders} and {@code report}.
 */
@NullMarked
package dev.latchkey.benchmarks.traces;

import org.jspecify.annotations.NullMarked;
