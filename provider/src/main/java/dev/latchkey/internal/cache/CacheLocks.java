package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.internal.management.ManagedLocks;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.LockResult.LockGrant;
import dev.latchkey.store.LockResult.LockRefusal;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoredEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Taking, renewing and ending locks. Writes under a lock go through {@link CacheWrites}. */
final class CacheLocks<K, V> implements ManagedLocks<K> {
  private static final int MOST_LOADS = 3;

  private final WaitQueues<Integer> ties = new WaitQueues<>();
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
      return handOver(key, grant, lease, /* isAccess= */ true);
    }
    for (int loads = 0; loads < MOST_LOADS; loads++) {
      if (cache.reads.loadThrough(key, ifLoaded) == null || ifLoaded.expiry().onCreate() == 0) {
        return null;
      }
      grant = lockIfPresent(key, lease);
      if (grant != null) {
        return handOver(key, grant, lease, /* isAccess= */ false);
      }
    }
    throw new CacheException(
        cache.errors.about(key)
            + " was removed, expired or evicted each time it was loaded. Use lock, which also"
            + " takes an absent key.");
  }

  LockedEntry<K, V> lock(K key, long lease, long maxWait) throws InterruptedException {
    long start = cache.statistics.start(CacheStatistics.GET);
    LockResult<V> result = request(key, lease, maxWait);
    if (result instanceof LockRefusal<V> refusal) {
      throw refused(key, refusal);
    }
    return countAndHandOver(key, (LockGrant<V>) result, lease, start);
  }

  @Nullable LockedEntry<K, V> tryLock(K key, long lease) {
    long start = cache.statistics.start(CacheStatistics.GET);
    if (requestOnce(key, lease, /* onlyIfPresent= */ false) instanceof LockGrant<V> grant) {
      return countAndHandOver(key, grant, lease, start);
    }
    cache.management.metrics().lockRefused();
    return null;
  }

  List<GrantedLock<K, V>> lockAll(List<K> keys, long lease, long maxWait)
      throws InterruptedException {
    long start = cache.statistics.start(CacheStatistics.GET);
    var locking = new OrderedLocking<>(cache, ties, lease, maxWait);
    List<GrantedLock<K, V>> locks = new ArrayList<>();
    try {
      for (var taken : locking.takeAll(keys)) {
        locks.add(handOver(taken.key(), taken.grant(), lease, /* isAccess= */ true));
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      locking.giveBackAfter(e);
      throw e;
    }
    int found = (int) locks.stream().filter(lock -> lock.version() != 0).count();
    cache.statistics.lookedUp(found, locks.size() - found, start);
    return locks;
  }

  void unlock(K key, LockHandle handle, long lifetime) {
    if (!tryUnlock(key, token(key, handle), lifetime)) {
      throw cache.errors.lockLost(key);
    }
  }

  /** Ends a lock for its holder, and returns whether the token held it. */
  boolean tryUnlock(K key, long token, long lifetime) {
    try (KeepAlives.Ending ending = cache.keepAlives.ending(key, token)) {
      boolean unlocked = store.unlock(key, token, lifetime);
      if (unlocked) {
        ending.succeeded();
      }
      return unlocked;
    }
  }

  @Override
  public boolean breakLock(K key, long token) {
    boolean broken = token > 0 && store.unlock(key, token, Expiry.KEEP);
    if (broken) {
      cache.keepAlives.giveUp(key, token);
    }
    return broken;
  }

  void unlockAfter(K key, LockHandle handle, long delay) {
    long token = token(key, handle);
    try (var ending = cache.keepAlives.ending(key, token)) {
      if (!store.unlockAfter(key, token, delay)) {
        throw cache.errors.lockLost(key);
      }
      ending.succeeded();
    } finally {
      cache.keepAlives.giveUp(key, token);
    }
  }

  void renew(K key, LockHandle handle, long lease) {
    long token = token(key, handle);
    try {
      if (!store.renew(key, token, lease)) {
        throw cache.errors.lockLost(key);
      }
    } finally {
      cache.keepAlives.renewNow(key, token);
    }
  }

  @Override
  public List<LockInfo<K>> list(int max) {
    if (max < 0) {
      throw new IllegalArgumentException(
          cache.errors.aboutCache("max must be zero or positive, but is " + max + "."));
    }
    return store.locks(max).stream()
        .sorted(Comparator.<LockInfo<K>, Instant>comparing(LockInfo::since))
        .toList();
  }

  /** To a store, token 0 means a write that needs no lock, so a made-up handle must not pass. */
  long token(K key, LockHandle handle) {
    if (handle.fencingToken() <= 0) {
      throw cache.errors.lockLost(key);
    }
    return handle.fencingToken();
  }

  /** Asks for the lock on a key, present or absent. */
  LockResult<V> request(K key, long lease, long maxWait) throws InterruptedException {
    try {
      return store.lock(key, lease, maxWait, /* onlyIfPresent= */ false);
    } catch (CacheException e) {
      if (Thread.interrupted()) {
        throw (InterruptedException) new InterruptedException(e.getMessage()).initCause(e);
      }
      throw e;
    }
  }

  /** Counts a refusal, and returns its exception. */
  EntryLockedException refused(K key, LockRefusal<V> refusal) {
    cache.management.metrics().lockRefused();
    return cache.errors.locked(key, refusal.remainingLease());
  }

  private @Nullable LockGrant<V> lockIfPresent(K key, long lease) {
    LockResult<V> result = requestOnce(key, lease, /* onlyIfPresent= */ true);
    if (result instanceof LockRefusal<V> refusal) {
      throw refused(key, refusal);
    }
    return result instanceof LockGrant<V> grant ? grant : null;
  }

  private LockResult<V> requestOnce(K key, long lease, boolean onlyIfPresent) {
    try {
      return store.lock(key, lease, /* maxWait= */ 0, onlyIfPresent);
    } catch (InterruptedException e) {
      throw new AssertionError("A store waited for a lock although maxWait was zero.", e);
    }
  }

  private LockedEntry<K, V> countAndHandOver(K key, LockGrant<V> grant, long lease, long start) {
    cache.statistics.lookedUp(grant.entry() != null, start);
    return handOver(key, grant, lease, /* isAccess= */ true);
  }

  /** If the value cannot be handed over, nobody would have the handle to end the lock with. */
  private GrantedLock<K, V> handOver(K key, LockGrant<V> grant, long lease, boolean isAccess) {
    StoredEntry<V> entry = grant.entry();
    try {
      V value = CacheReads.valueOf(entry);
      if (entry != null && isAccess) {
        cache.reads.accessed(key, entry);
      }
      cache.management.metrics().lockGranted();

      return new GrantedLock<>(cache, key, value, grant, lease);
    } catch (RuntimeException | Error e) {
      store.unlock(key, grant.token(), Expiry.KEEP);
      throw e;
    }
  }
}
