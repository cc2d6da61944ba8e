package dev.latchkey.locking;

import java.time.Duration;
import javax.cache.CacheException;

/** Thrown to whoever would lock or change a key that another handle has locked. */
public class EntryLockedException extends CacheException {
  private static final long serialVersionUID = 1L;

  private final Duration remainingLease;

  /** Creates the exception for a lock that has {@code remainingLease} left to run. */
  public EntryLockedException(String message, Duration remainingLease) {
    super(message);
    this.remainingLease = remainingLease;
  }

  /** Returns how long the lease still had to run. Its holder may unlock sooner, or renew. */
  public Duration remainingLease() {
    return remainingLease;
  }
}
