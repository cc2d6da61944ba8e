package dev.latchkey;

import java.util.List;

/**
 * The figures that JCache's own MBeans lack. Every Latchkey cache unwraps to this, and counts
 * whether or not statistics are enabled. With statistics or management on, it is also registered as
 * {@code dev.latchkey:type=Cache,CacheManager=...,Cache=...}.
 *
 * <p>On a shared store, the totals count what went through this manager.
 */
public interface LatchkeyCacheMXBean {

  /** Returns the number of keys that are locked now. */
  long getLocksHeld();

  /** Returns how many requests for a lock were granted. */
  long getLocksGranted();

  /** Returns how many requests for a lock were refused because another handle had it. */
  long getLocksRefused();

  /** Returns how many locks ended because their lease ran out. */
  long getLocksLapsed();

  /** Returns how many locks have ended, in any way. */
  long getLocksEnded();

  /** Returns for how many microseconds those locks were held in all. */
  long getLockHeldMicros();

  /** Returns how many requests for a lock had to wait, whether or not they then got it. */
  long getLockWaits();

  /** Returns for how many microseconds those requests waited in all. */
  long getLockWaitMicros();

  /** Returns the number of entries, which may include some that expired in the last second. */
  long getEstimatedSize();

  /** Returns the estimated bytes of this JVM's heap that entries and retained changes take. */
  long getEstimatedMemory();

  /** Returns how many entries were dropped to stay within a limit. */
  long getEvictions();

  /** Returns how often listeners missed changes that other managers made on a shared store. */
  long getListenerGaps();

  /** Returns how many reads the near cache has answered. */
  long getNearHits();

  /** Returns how many reads the near cache has passed on to the store. */
  long getNearMisses();

  /** Returns how often a change has waited for near caches, in any JVM, to acknowledge it. */
  long getNearWaits();

  /** Returns the nanoseconds that those waits took in all. */
  long getNearWaitNanos();

  /** Returns how often an annotated method went on without this cache, because the cache failed. */
  long getAnnotationFailures();

  /** Returns up to that many of the locks that any JVM has, oldest first. */
  List<LockSummary> listLocks(int max);

  /**
   * Ends the lock that has this token, logs that, and returns whether there was one.
   *
   * @throws IllegalStateException unless the cache has {@code jmx-break-locks}
   */
  boolean breakLock(long fencingToken);

  /** Returns how many entries {@code refresh-after-write} has replaced, or removed as gone. */
  long getRefreshes();

  /** Returns how many reloads for {@code refresh-after-write} failed, and left the old value. */
  long getRefreshFailures();
}
