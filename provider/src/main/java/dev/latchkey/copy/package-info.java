/** Copies keys and values for store-by-value, and estimates their size. Depends on nothing else. */
@NullMarked
package dev.latchkey.copy;

import org.jspecify.annotations.NullMarked;
