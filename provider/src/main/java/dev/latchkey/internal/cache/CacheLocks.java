package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.LockResult.LockGrant;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoredEntry;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Taking, renewing and ending locks. Writes under a lock go through {@link CacheWrites}. */
final class CacheLocks<K, V> {
  private static final int MOST_LOADS = 3;

  private final CacheRuntime<K, V> cache;
  private final StoreClaims<K, V> store;

  CacheLocks(CacheRuntime<K, V> cache) {
    this.cache = cache;
    this.store = cache.store.claims();
  }

  /**
   * A loaded entry can be removed before it is locked. Returning null would then say that the key
   * does not exist, and locking the value would undo the removal, so it is loaded again.
   */
  @Nullable LockedEntry<K, V> getAndLock(K key, long lease, View<V> ifLoaded) {
    long start = cache.statistics.start(CacheStatistics.GET);
    LockGrant<V> grant = lockIfPresent(key, lease);
    cache.statistics.lookedUp(grant != null, start);
    if (grant != null) {
      return handOver(key, grant, /* isAccess= */ true);
    }
    for (int loads = 0; loads < MOST_LOADS; loads++) {
      if (cache.reads.loadThrough(key, ifLoaded) == null || ifLoaded.expiry().onCreate() == 0) {
        return null;
      }
      grant = lockIfPresent(key, lease);
      if (grant != null) {
        return handOver(key, grant, /* isAccess= */ false);
      }
    }
    throw new CacheException(
        cache.errors.about(key)
            + " was removed, expired or evicted each time it was loaded. Use lock, which also"
            + " takes an absent key.");
  }

  LockedEntry<K, V> lock(K key, long lease, long maxWait) throws InterruptedException {
    long start = cache.statistics.start(CacheStatistics.GET);
    LockGrant<V> grant;
    try {
      grant = requireNonNull(request(key, lease, maxWait, /* onlyIfPresent= */ false));
    } catch (CacheException e) {
      if (Thread.interrupted()) {
        throw (InterruptedException) new InterruptedException(e.getMessage()).initCause(e);
      }
      throw e;
    }
    cache.statistics.lookedUp(grant.entry() != null, start);
    return handOver(key, grant, /* isAccess= */ true);
  }

  void unlock(K key, LockHandle handle, long lifetime) {
    if (!store.unlock(key, token(key, handle), lifetime)) {
      throw cache.errors.lockLost(key);
    }
  }

  void renew(K key, LockHandle handle, long lease) {
    if (!store.renew(key, token(key, handle), lease)) {
      throw cache.errors.lockLost(key);
    }
  }

  /** To a store, token 0 means a write that needs no lock, so a made-up handle must not pass. */
  long token(K key, LockHandle handle) {
    if (handle.fencingToken() <= 0) {
      throw cache.errors.lockLost(key);
    }
    return handle.fencingToken();
  }

  private @Nullable LockGrant<V> lockIfPresent(K key, long lease) {
    try {
      return request(key, lease, /* maxWait= */ 0, /* onlyIfPresent= */ true);
    } catch (InterruptedException e) {
      throw new AssertionError("A store waited for a lock although maxWait was zero.", e);
    }
  }

  private @Nullable LockGrant<V> request(K key, long lease, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    LockResult<V> result = store.lock(key, lease, maxWait, onlyIfPresent);
    if (result instanceof LockResult.LockRefusal<V> refusal) {
      cache.management.metrics().lockRefused();
      throw cache.errors.locked(key, refusal.remainingLease());
    }
    return result instanceof LockGrant<V> grant ? grant : null;
  }

  /** If the value cannot be handed over, nobody would have the handle to end the lock with. */
  private LockedEntry<K, V> handOver(K key, LockGrant<V> grant, boolean isAccess) {
    StoredEntry<V> entry = grant.entry();
    try {
      V value = CacheReads.valueOf(entry);
      if (entry != null && isAccess) {
        cache.reads.accessed(key, entry);
      }
      cache.management.metrics().lockGranted();
      long version = entry == null ? 0 : entry.version();
      return new Granted<>(key, value, version, new LockHandle(grant.token()), cache);
    } catch (RuntimeException | Error e) {
      store.unlock(key, grant.token(), Expiry.KEEP);
      throw e;
    }
  }

  private record Granted<K, V>(
      K key, @Nullable V value, long version, LockHandle handle, CacheRuntime<K, V> cache)
      implements LockedEntry<K, V> {
    @Override
    public void close() {
      if (!cache.isClosed()) {
        cache.store.claims().unlock(key, handle.fencingToken(), Expiry.KEEP);
      }
    }

    /** Leaves out the value, which must not reach a log. */
    @Override
    public String toString() {
      return "LockedEntry[" + key + "]";
    }
  }
}
