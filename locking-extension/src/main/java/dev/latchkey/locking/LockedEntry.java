package dev.latchkey.locking;

import java.util.concurrent.CompletableFuture;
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

  /**
   * Renews the lease in the background until the lock ends. Cancel the future to stop that.
   *
   * <p>The future completes when the lock is unlocked through this cache. It fails with {@link
   * LockLostException} when the lock is lost, and no later than the end of the last lease that the
   * store confirmed. So a holder that is cut off from the store hears of it before a rival can
   * begin, unless its whole JVM is paused.
   */
  CompletableFuture<Void> keepAlive();

  /** Unlocks if this lock still holds. If its lease had lapsed, this logs a warning instead. */
  @Override
  void close();
}
