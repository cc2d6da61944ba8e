package dev.latchkey.internal.concurrent;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A few buffers or streams for threads to borrow, where making one for each value would cost more
 * than using it. They are not thread-local, so their number does not grow with the threads', and no
 * thread keeps Latchkey's loader alive.
 */
public final class Spares<T> {
  private static final int COUNT = 32;

  /** Keeps the slots on cache lines of their own. */
  private static final int SPACING = 16;

  private final AtomicReferenceArray<@Nullable T> slots =
      new AtomicReferenceArray<>(COUNT * SPACING);

  /** Returns one that no other thread has, or null if the caller must make its own. */
  public @Nullable T borrow() {
    return slots.getAndSet(slot(), null);
  }

  /** Takes one that the caller will not touch again. */
  public void giveBack(T spare) {
    slots.setRelease(slot(), spare);
  }

  private static int slot() {
    return ((int) Thread.currentThread().getId() & (COUNT - 1)) * SPACING;
  }
}
