/**
 * Shares a number of bytes or entries among caches and their segments, and makes the largest cache
 * give way. Start at {@code Budget}. Depends on {@code concurrent}.
 */
@NullMarked
package dev.latchkey.internal.heap.budget;

import org.jspecify.annotations.NullMarked;
