package dev.latchkey.internal.methodlock;

import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.locking.LockingCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The locks that one transaction depends on.
 *
 * <p>A method that is called inside a transaction returns before its changes are visible. If its
 * lock ended then, the next holder would read the old rows, so the transaction takes a share.
 */
public final class TransactionLocks {
  private static final System.Logger LOG = System.getLogger(TransactionLocks.class.getName());

  private record Target(LockingCache<Object, Object> cache, Object key) {}

  @GuardedBy("this")
  private final Map<Target, LockShare> kept = new HashMap<>();

  @GuardedBy("this")
  private boolean ended;

  /**
   * Call this just before the commit, on its thread.
   *
   * @throws CacheException unless the store confirms this transaction's locks and those of the
   *     methods around it. The transaction must then roll back.
   */
  public void confirm() {
    if (isEmpty() && LockScope.current().shares().isEmpty()) {
      return;
    }
    Stream.concat(LockScope.current().shares().stream(), shares().stream())
        .filter(share -> !share.isReleased())
        .map(share -> share.lock)
        .distinct()
        .forEach(KeptLock::confirm);
  }

  /**
   * Takes a share in each lock that the transaction has begun under, so that they outlast a commit
   * that their methods no longer wait for.
   *
   * @throws CacheException if one of them is lost
   */
  public void keep(LockScope scope) {
    scope.shares().stream().filter(share -> !share.isReleased()).forEach(this::keep);
  }

  /** Releases the shares. It is too late to fail anything, so a lost lock is only logged. */
  public void end() {
    synchronized (this) {
      ended = true;
    }
    for (LockShare share : shares()) {
      try {
        share.release();
      } catch (RuntimeException e) {
        LOG.log(WARNING, "A lock did not last until its transaction had ended.", e);
      }
    }
  }

  /** Returns whether no method has been called under a lock in this transaction. */
  public synchronized boolean isEmpty() {
    return kept.isEmpty();
  }

  /** Returns another share in the lock on that key, or null if the transaction has none. */
  synchronized @Nullable LockShare share(LockCache cache, Object key) {
    LockShare own = kept.get(new Target(cache.locks(), key));
    return own == null ? null : own.another(cache, key);
  }

  synchronized void keep(LockShare ofCall) {
    KeptLock lock = ofCall.lock;
    var target = new Target(lock.cache.locks(), lock.key());
    LockShare own = kept.get(target);
    if (!ended && (own == null || own.lock != lock) && lock.addShare()) {
      kept.put(target, new LockShare(lock));
    }
  }

  private synchronized List<LockShare> shares() {
    return List.copyOf(kept.values());
  }
}
