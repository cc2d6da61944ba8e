package dev.latchkey.store;

import dev.latchkey.locking.LockInfo;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The locks and holds of a {@link Store}. The package's description says how they meet each other.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreClaims<K, V> {
  /**
   * Holds a key, present or not, for the calling thread, or with {@link Intent#LOAD_ASYNC} for
   * none.
   *
   * @param token the lock's token if the caller has one, or 0. It is checked now and not again.
   * @param withValue whether the caller may unpack the value of {@link Hold#entry}
   * @param maxWait how long to wait for another hold
   * @return null if the key was still held by another thread after {@code maxWait}
   * @throws dev.latchkey.locking.LockLostException if the token does not hold the key's lock
   */
  @Nullable Hold<K, V> hold(K key, Intent intent, long token, boolean withValue, long maxWait);

  /** Starts a watch on one key, without waiting for a server. Other keys seldom outdate it. */
  default Watch watch(K key) {
    return Watch.since(System.nanoTime());
  }

  /**
   * Says that writes will carry watches from {@link Watch#since}, which may cost each write more.
   */
  default void expectWatches() {}

  /**
   * Locks a key, waiting up to {@code maxWait} for another lock to end. Waiters are served in order
   * of arrival, and nobody gets ahead of them.
   *
   * @param onlyIfPresent whether an absent key that is not locked is left alone
   * @throws InterruptedException only while waiting for a lock
   */
  LockResult<V> lock(K key, long lease, long maxWait, boolean onlyIfPresent)
      throws InterruptedException;

  /** Makes the lock end {@code lease} from now, and returns whether the token held it. */
  boolean renew(K key, long token, long lease);

  /**
   * Does the same for a holder that is done. The lock can no longer be renewed, and its end is no
   * lapse.
   */
  boolean unlockAfter(K key, long token, long delay);

  /**
   * Does the same without waiting for a server. The store keeps trying until it has an answer or
   * the future is cancelled. What depends on the future must not block.
   */
  CompletableFuture<Boolean> renewAsync(K key, long token, long lease);

  /**
   * Sorts keys into ranks whose order is the same in every JVM. Only a store that is not shared may
   * give two keys one rank, and only if they have one hash code.
   */
  List<List<K>> inLockOrder(List<K> keys);

  /** Returns up to that many of the locks, in any order, with keys that are the caller's own. */
  List<LockInfo<K>> locks(int max);

  /**
   * Ends the lock, and returns whether the token held it.
   *
   * @param lifetime the entry's fixed lifetime from now, or {@link Expiry#KEEP}
   */
  boolean unlock(K key, long token, long lifetime);
}
