/**
 * The JCache providers under comparison, their configuration, and the keys and values they are
 * given. It depends on no other package here.
 */
@NullMarked
package dev.latchkey.benchmarks.contenders;

import org.jspecify.annotations.NullMarked;
