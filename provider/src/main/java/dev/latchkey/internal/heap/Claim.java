package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.Signal;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock or a hold, as those who wait for its end see it. It is its own signal, which saves each
 * processor an allocation. Most claims are never waited for, and most waits are over in a
 * microsecond, so a waiter spins before it sleeps.
 *
 * <p>Waiters for a hold do not queue: handing a key to a sleeping thread would cost a context
 * switch for every operation on it. But a thread that claims a key again at once would always beat
 * a sleeper to it, so an owner that kept someone waiting long {@linkplain #stepAside steps aside}.
 */
abstract class Claim extends Signal {
  private static final int SPINS = 1024;
  private static final long LONG_WAIT_NANOS = MILLISECONDS.toNanos(20);
  private static final long TIME_TO_WAKE_NANOS = MICROSECONDS.toNanos(200);

  /** Code that may have no stack left sets this directly. A waiter then sees it when it wakes. */
  volatile boolean ended;

  private volatile boolean starving;

  public final boolean hasEnded() {
    return ended;
  }

  /** Spins briefly, and returns whether the claim has ended. */
  final boolean spinUntilEnded() {
    for (int i = 0; i < SPINS && !ended; i++) {
      Thread.onSpinWait();
    }
    return ended;
  }

  /**
   * Returns a latch that opens when the claim ends, to a caller that has waited so long already.
   */
  final CountDownLatch prepareToWait(long waited) {
    if (waited > LONG_WAIT_NANOS) {
      starving = true;
    }
    CountDownLatch latch = next();
    if (ended) {
      signalAll();
    }
    return latch;
  }

  final void end() {
    ended = true;
    signalAll();
  }

  /** Gives a starving waiter time to take the key, if this claim has ended. Hold no lock. */
  final void stepAside() {
    if (starving && ended) {
      starving = false;
      LockSupport.parkNanos(TIME_TO_WAKE_NANOS);
    }
  }
}
