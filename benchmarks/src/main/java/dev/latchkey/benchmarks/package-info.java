/** The command that compares Latchkey with its peers. It may depend on every package below it. */
@NullMarked
package dev.latchkey.benchmarks;

import org.jspecify.annotations.NullMarked;
