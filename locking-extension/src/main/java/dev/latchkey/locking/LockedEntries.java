package dev.latchkey.locking;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Keys that {@link LockingCache#lockAll} locked together. Use it in a try-with-resources statement.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface LockedEntries<K, V> extends AutoCloseable {
  /**
   * Returns one key's lock, with the value as it was when it was locked.
   *
   * @throws IllegalArgumentException if the key is not one of these
   */
  LockedEntry<K, V> get(K key);

  /**
   * Writes the values, and unlocks every key, also those that have no value here.
   *
   * <p>All the locks are checked before the first write, and none can lapse after that. Readers may
   * see one write before another. Only a failure of the JVM, the store or the cache's writer can
   * leave some of the writes undone. The writer gets them all in one call of {@code writeAll}, and
   * if that fails, the keys that it did not write stay locked.
   *
   * @throws LockLostException if any of the locks has ended, in which case nothing is written
   * @throws IllegalArgumentException if a key is not one of these
   */
  void putAllAndUnlock(Map<? extends K, ? extends V> values);

  /**
   * As {@link LockedEntry#keepAlive}, for all the keys. The future completes when the last is
   * unlocked, and fails when the first is lost.
   */
  CompletableFuture<Void> keepAlive();

  /** Closes each key's {@link LockedEntry}. */
  @Override
  void close();
}
