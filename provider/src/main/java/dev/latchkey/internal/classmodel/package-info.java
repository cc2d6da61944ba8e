/**
 * Knows, for each class, how one instance is taken apart and put together, and what it weighs. It
 * never follows a graph. Depends only on {@code catalogue} and {@code concurrent}.
 *
 * <p>{@code CopyPlan} picks a class's {@code ClassShape}. {@code ClassModel} and {@code
 * PendingObject} offer the same rules to a store that keeps bytes.
 */
@NullMarked
package dev.latchkey.internal.classmodel;

import org.jspecify.annotations.NullMarked;
