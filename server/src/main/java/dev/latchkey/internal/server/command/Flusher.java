package dev.latchkey.internal.server.command;

import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs {@code flush_all}, now or later. As in memcached, only the latest request counts.
 *
 * <p>Every command calls {@link #flushIfDue} first, so none sees an item that is due to go, and no
 * write after the deadline is lost to a timer that ran late. So commands wait for a delayed flush,
 * and clearing takes time for each item. To keep that wait short, {@link #tick} empties a large
 * cache during the last second, while nobody waits, and leaves only the latest writes for the
 * deadline. memcached's items also start to go a second early.
 */
public final class Flusher {
  private static final long NEVER = Long.MAX_VALUE;
  private static final long HEAD_START_MILLIS = 1000;

  /** So many items are cleared in about a millisecond. */
  private static final long FEW_ITEMS = 10_000;

  private final AtomicLong flushesBegun = new AtomicLong();
  private final LockingCache<?, ?> cache;
  private final ItemLifetimes lifetimes;
  private volatile long dueAtMillis = NEVER;

  /** Flushes that cache, by the clock of those lifetimes. */
  public Flusher(LockingCache<?, ?> cache, ItemLifetimes lifetimes) {
    this.cache = cache;
    this.lifetimes = lifetimes;
  }

  /** Empties the cache at that exptime, or now if it is 0, and forgets any earlier request. */
  public synchronized void flushAt(long exptime) {
    if (exptime <= 0) {
      flush();
      return;
    }
    flushIfDue();
    Duration delay = lifetimes.of(exptime);
    long now = lifetimes.clock().millis();
    dueAtMillis = delay.toSeconds() < (NEVER - now) / 1000 ? now + delay.toMillis() : NEVER;
  }

  /** Empties the cache if its time has come. */
  public void flushIfDue() {
    if (isDueWithin(0)) {
      synchronized (this) {
        if (isDueWithin(0)) {
          flush();
        }
      }
    }
  }

  /** Does what is due or soon will be. Call it a few times a second, off the event loops. */
  public void tick() {
    if (isDueWithin(HEAD_START_MILLIS)) {
      synchronized (this) {
        if (isDueWithin(0)) {
          flush();
        } else if (isDueWithin(HEAD_START_MILLIS) && cache.estimatedSize() > FEW_ITEMS) {
          clear();
        }
      }
    }
  }

  /** Returns a number that rises whenever this starts to empty the cache. */
  public long flushesBegun() {
    return flushesBegun.get();
  }

  private void flush() {
    clear();
    dueAtMillis = NEVER;
  }

  private void clear() {
    flushesBegun.incrementAndGet();
    cache.clear();
  }

  private boolean isDueWithin(long millis) {
    long due = dueAtMillis;
    return due != NEVER && due - millis <= lifetimes.clock().millis();
  }
}
