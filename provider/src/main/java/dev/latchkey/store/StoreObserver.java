package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * How a store tells its cache what happened. No method blocks or runs a listener, so a store may
 * call them while it excludes others from a key.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreObserver<K, V> {

  /**
   * Reports a change that is readable, while {@link Store#reportChanges} is on. A key's changes are
   * reported one at a time and in order, whoever made them. One made through this store is reported
   * before the call that made it returns.
   *
   * @param cause what that call was given, or null if there was no such call
   */
  void changed(StoredChange<K, V> change, @Nullable Object cause);

  /**
   * Returns whether listeners are so far behind that changes nobody waits for should be put off.
   */
  boolean isCongested();

  /** Reports that changes by other managers will never be reported, and why. */
  void missedChanges(String reason);

  /** Reports that an entry was dropped for a limit. */
  void evicted();

  /** Reports that a lease ran out. */
  void lockLapsed();
}
