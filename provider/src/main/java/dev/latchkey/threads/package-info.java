/** A manager's threads. Depends on nothing else. */
@NullMarked
package dev.latchkey.threads;

import org.jspecify.annotations.NullMarked;
