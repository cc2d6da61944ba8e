/** Small programs to read and run. They use the public API alone. */
@NullMarked
package dev.latchkey.examples;

import org.jspecify.annotations.NullMarked;
