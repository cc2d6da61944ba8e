package dev.latchkey.spring;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * A key's lock as a re-entrant {@link Lock}. Its state is its family's, and lasts only while it is
 * held.
 */
class ThreadLock implements Lock {
  /** What the locks of one registry share. */
  record Family(LockingCache<String, ?> cache, Duration lease, Map<Holder, Holding> held) {}

  /** Has the thread, since another may take a lost lock before its first holder unlocks. */
  record Holder(String key, Thread thread) {}

  /** Only its thread uses it. */
  static final class Holding {
    private final LockedEntry<String, ?> entry;
    private Duration lease;
    private int count = 1;

    private Holding(LockedEntry<String, ?> entry, Duration lease) {
      this.entry = entry;
      this.lease = lease;
    }
  }

  private final Family family;
  private final String key;

  ThreadLock(Family family, String key) {
    this.family = family;
    this.key = key;
  }

  @Override
  public final void lock() {
    takeUninterruptibly(/* timeToLive= */ null);
  }

  @Override
  public final void lockInterruptibly() throws InterruptedException {
    takeInterruptibly(Long.MAX_VALUE, /* timeToLive= */ null);
  }

  @Override
  public final boolean tryLock() {
    return reenter(/* timeToLive= */ null)
        || begin(family.cache().tryLock(key, family.lease()), /* timeToLive= */ null);
  }

  @Override
  public final boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return takeInterruptibly(unit.toNanos(time), /* timeToLive= */ null);
  }

  @Override
  public final void unlock() {
    Holding holding = family.held().get(holder());
    if (holding == null) {
      throw new IllegalMonitorStateException("This thread does not hold the lock '" + key + "'.");
    }
    if (--holding.count == 0) {
      family.held().remove(holder());
      // Closing stops the renewals even if the store cannot be told.
      try (LockedEntry<String, ?> entry = holding.entry) {
        family.cache().unlock(key, entry.handle());
      }
    }
  }

  @Override
  public final Condition newCondition() {
    throw new UnsupportedOperationException("A cache's lock has no conditions.");
  }

  final void takeUninterruptibly(@Nullable Duration timeToLive) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          takeInterruptibly(Long.MAX_VALUE, timeToLive);
          return;
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Returns whether it got the lock.
   *
   * @param maxWaitNanos with {@link Long#MAX_VALUE}, this never returns false
   * @param timeToLive null to keep the lock alive
   */
  final boolean takeInterruptibly(long maxWaitNanos, @Nullable Duration timeToLive)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Duration lease = requireNonNullElse(timeToLive, family.lease());
    try {
      return reenter(timeToLive)
          || begin(
              family.cache().lock(key, lease, Duration.ofNanos(Math.max(0, maxWaitNanos))),
              timeToLive);
    } catch (EntryLockedException e) {
      if (maxWaitNanos == Long.MAX_VALUE) {
        throw e;
      }
      return false;
    }
  }

  /** Asks the store, since taking its lock again is how a leader checks that it still leads. */
  private boolean reenter(@Nullable Duration timeToLive) {
    Holding holding = family.held().get(holder());
    if (holding == null) {
      return false;
    }
    holding.lease = requireNonNullElse(timeToLive, holding.lease);
    family.cache().renew(key, holding.entry.handle(), holding.lease);
    holding.count++;
    return true;
  }

  private boolean begin(@Nullable LockedEntry<String, ?> entry, @Nullable Duration timeToLive) {
    if (entry == null) {
      return false;
    }
    if (timeToLive == null) {
      var unused = entry.keepAlive();
    }
    family.held().put(holder(), new Holding(entry, requireNonNullElse(timeToLive, family.lease())));
    return true;
  }

  private Holder holder() {
    return new Holder(key, Thread.currentThread());
  }
}
