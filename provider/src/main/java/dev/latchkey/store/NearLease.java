package dev.latchkey.store;

import static java.util.concurrent.TimeUnit.DAYS;

/**
 * The time for which some copies of a shared store's entries may be used. Ending it gives them all
 * up at once. One thread at a time changes it, and moments are by {@link NearClock}.
 */
public final class NearLease {
  private volatile long until;
  private volatile boolean ended;

  /** Creates a lease that lasts until that moment. */
  public NearLease(long until) {
    this.until = until;
  }

  /** Returns whether the copies may be used at that moment. */
  public boolean covers(long now) {
    return until - now > 0;
  }

  /** Returns whether the copies will never be used again. */
  public boolean hasEnded() {
    return ended;
  }

  /**
   * Moves the end to a later moment, or returns false if the lease has run out. It cannot be taken
   * up again then: a reader may have just picked up a copy that a finished write has outdated.
   */
  public boolean tryExtend(long later) {
    boolean unbroken = covers(NearClock.SYSTEM.now());
    if (unbroken && later - until > 0) {
      until = later;
    }
    return unbroken;
  }

  /** Ends the lease, and returns the moment until which it would have lasted. */
  public long end() {
    long before = until;
    until = NearClock.SYSTEM.now() - DAYS.toNanos(1);
    ended = true;
    return before;
  }
}
