package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.WaitBudget;
import java.util.concurrent.CountDownLatch;

/** How a call waits for a claim that is in its way. It holds no lock, and then retries. */
final class HeapWaits {
  /** An owner that has run out of stack ends its hold without a signal. */
  private static final long RECHECK_NANOS = SECONDS.toNanos(1);

  final long busyTimeout;

  private final CacheErrors errors;
  private volatile boolean closed;

  HeapWaits(CacheErrors errors, long busyTimeout) {
    this.errors = errors;
    this.busyTimeout = busyTimeout;
  }

  /** Waits a while for the hold to end, and returns false if the time has run out. */
  boolean await(Object key, HeapHold<?, ?> hold, WaitBudget wait) {
    if (hold.isOwnedByCaller()) {
      throw errors.reentered(key);
    }
    boolean inTime = hold.spinUntilEnded();
    if (!inTime) {
      CountDownLatch ended = hold.prepareToWait(wait.elapsed());
      ensureOpen();
      inTime = wait.await(ended, RECHECK_NANOS);
    }
    ensureOpen();
    return inTime;
  }

  /**
   * Waits a while for a lock to end. It wakes at least ten times a second, since a renewal may have
   * shortened the lease, and at most a thousand, since a lease outlasts its end during a commit.
   */
  void await(Lease<?> lease, long atMost) throws InterruptedException {
    if (!lease.spinUntilEnded()) {
      long nanos = Math.max(1_000_000, Math.min(atMost, 100_000_000));
      var unused = lease.prepareToWait(/* waited= */ 0).await(nanos, NANOSECONDS);
    }
    ensureOpen();
  }

  /** Waits to be the first in a lock's queue, and returns false if the time has run out. */
  boolean awaitTurn(WaitQueues.Place place, long maxWait) throws InterruptedException {
    boolean inTime = place.awaitTurn(maxWait);
    ensureOpen();
    return inTime;
  }

  WaitBudget start(long limit, boolean unlocking) {
    return unlocking
        ? WaitBudget.uninterruptible(errors.cacheName(), limit)
        : WaitBudget.of(errors.cacheName(), limit);
  }

  private void ensureOpen() {
    if (closed) {
      throw errors.closed();
    }
  }

  /** Makes every waiter throw when it next wakes. */
  void close() {
    closed = true;
  }
}
