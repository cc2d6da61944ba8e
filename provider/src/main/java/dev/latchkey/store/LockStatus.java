package dev.latchkey.store;

/** What the JVM that was granted a lock knows of it, without asking a server. */
public interface LockStatus {
  /** Returns whether the lock is known to have ended, so that there is nothing to unlock. */
  boolean hasEnded();

  /** Returns whether its lease ran out, as far as this JVM can tell, before anything ended it. */
  boolean hasLapsed();

  /** Returns how long the last lease that the store confirmed is sure to last. */
  long confirmedLease();
}
