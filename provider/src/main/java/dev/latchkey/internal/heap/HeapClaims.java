package dev.latchkey.internal.heap;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.latchkey.locking.LockInfo;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.Watch;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The way to {@link HeapLocks} and {@link HeapHolds}. */
final class HeapClaims<K, V> implements StoreClaims<K, V> {
  private final HeapStore<K, V> store;
  private final HeapHolds<K, V> holds;
  private final HeapLocks<K, V> locks;

  HeapClaims(HeapStore<K, V> store, LockOwners owners) {
    this.store = store;
    this.holds = new HeapHolds<>(store);
    this.locks = new HeapLocks<>(store, owners);
  }

  @Override
  public @Nullable Hold<K, V> hold(
      K key, Intent intent, long token, boolean withValue, long maxWait) {
    return holds.begin(key, intent, token, maxWait);
  }

  @Override
  public Watch watch(K key) {
    return store.watches.watch(key.hashCode());
  }

  @Override
  public void expectWatches() {
    store.watches.keepTimes();
  }

  @Override
  public LockResult<V> lock(K key, long span, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    return locks.lock(key, span, maxWait, onlyIfPresent);
  }

  /** Keys have no order but their hash codes. */
  @Override
  public List<List<K>> inLockOrder(List<K> keys) {
    return List.copyOf(
        keys.stream().collect(groupingBy(Object::hashCode, TreeMap::new, toList())).values());
  }

  @Override
  public boolean renew(K key, long token, long span) {
    return locks.renew(key, token, span, /* last= */ false);
  }

  @Override
  public boolean unlockAfter(K key, long token, long delay) {
    return locks.renew(key, token, delay, /* last= */ true);
  }

  @Override
  public CompletableFuture<Boolean> renewAsync(K key, long token, long span) {
    return CompletableFuture.completedFuture(renew(key, token, span));
  }

  @Override
  public boolean unlock(K key, long token, long lifetime) {
    return locks.unlock(key, token, lifetime);
  }

  @Override
  public List<LockInfo<K>> locks(int max) {
    return locks.list(max);
  }
}
