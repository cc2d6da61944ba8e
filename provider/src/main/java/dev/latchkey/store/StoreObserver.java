package dev.latchkey.store;

/**
 * How a store tells its cache what happened. No method blocks or runs a listener, so a store may
 * call them while it excludes others from a key.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreObserver<K, V> extends ChangeSink<K, V> {
  /**
   * Starts the threads for what any of the cache's sinks was given to {@link #queue}. A store calls
   * it once it has let go of its locks. With nothing to start, it costs one read.
   */
  default void deliverQueued() {}

  /** Returns whether listeners are so far behind that background expiry should pause. */
  boolean isCongested();

  /** Reports that changes by other managers will never be reported, and why. */
  void missedChanges(String reason);

  /** Reports that an entry was dropped for a limit. */
  void evicted();

  /** Reports that a lease ran out. */
  void lockLapsed();

  /** Reports that a lock has ended, in whatever way, after that long. */
  void lockEnded(long held);

  /** Reports that a request for a lock had to wait that long, whether or not it then got it. */
  void lockAwaited(long waited);

  /** Reports a read that the near cache answered. */
  default void nearHit() {}

  /** Reports a read that the near cache passed on. */
  default void nearMiss() {}

  /** Reports that a change had to wait for near caches to acknowledge it. */
  default void waitedForNearCaches(long nanos) {}
}
