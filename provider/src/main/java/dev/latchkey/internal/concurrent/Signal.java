package dev.latchkey.internal.concurrent;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A condition that needs no lock, and costs one read while nobody waits. A waiter takes {@link
 * #next}, then checks its condition, and only then waits, so it cannot miss a signal in between.
 */
public class Signal {
  private static final AtomicReferenceFieldUpdater<Signal, @Nullable CountDownLatch> LATCH =
      AtomicReferenceFieldUpdater.newUpdater(Signal.class, CountDownLatch.class, "latch");

  private volatile @Nullable CountDownLatch latch;

  /** Returns a latch that the next {@link #signalAll} opens. */
  public final CountDownLatch next() {
    while (true) {
      CountDownLatch current = latch;
      if (current != null) {
        return current;
      }
      LATCH.compareAndSet(this, null, new CountDownLatch(1));
    }
  }

  /** Returns whether anyone may be waiting. */
  public final boolean isAwaited() {
    return latch != null;
  }

  /** Wakes every waiter. Call it after changing the condition. */
  public final void signalAll() {
    CountDownLatch current = latch == null ? null : LATCH.getAndSet(this, null);
    if (current != null) {
      current.countDown();
    }
  }
}
