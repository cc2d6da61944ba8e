package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * What came of a request for a lock.
 *
 * @param <V> the type of the value
 */
public sealed interface LockResult<V> {
  /**
   * The caller has the lock.
   *
   * @param token its fencing token
   * @param entry what the key has, or null
   * @param status what becomes of the lock
   * @param <V> the type of the value
   */
  record LockGrant<V>(long token, @Nullable StoredEntry<V> entry, LockStatus status)
      implements LockResult<V> {}

  /**
   * Another handle has the lock, or a waiter is about to get it.
   *
   * @param remainingLease how long that lock has left
   * @param <V> the type of the value
   */
  record LockRefusal<V>(long remainingLease) implements LockResult<V> {}

  /**
   * The key is absent, and the caller wanted only a present one.
   *
   * @param <V> the type of the value
   */
  record NothingToLock<V>() implements LockResult<V> {}
}
