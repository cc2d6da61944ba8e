/**
 * What an experiment yields, and the tables and charts made of it. It depends on {@code
 * contenders}.
 */
@NullMarked
package dev.latchkey.benchmarks.report;

import org.jspecify.annotations.NullMarked;
