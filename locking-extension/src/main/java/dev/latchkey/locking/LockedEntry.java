package dev.latchkey.locking;

import org.jspecify.annotations.Nullable;

/**
 * A key as it was when it was locked. Use it in a try-with-resources statement.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public interface LockedEntry<K, V> extends AutoCloseable {

  /** Returns the locked key. */
  K key();

  /** Returns the value, or null when {@link LockingCache#lock} took an absent key. */
  @Nullable V value();

  /** Returns the value's version, or 0 when the key was absent. */
  long version();

  /** Returns the handle that writes to, renews and ends this lock. */
  LockHandle handle();

  /** Unlocks if this lock still holds, and otherwise does nothing. */
  @Override
  void close();
}
