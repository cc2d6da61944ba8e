package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.event.DispatchScope;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.HoldLostException;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one {@code lockAll}. Their commit has two phases: a hold on each key checks its
 * token and keeps its lease from lapsing, and only when all are held is anything written.
 *
 * <p>A failover can lose a hold and keep its lock, since only locks wait for the replicas. The
 * token then still shows that nobody else has had the key, so it is held anew.
 */
final class GrantedLocks<K, V> implements LockedEntries<K, V> {
  /** In the store's order for locks. */
  private final Map<K, GrantedLock<K, V>> locks = new LinkedHashMap<>();

  private final CacheRuntime<K, V> cache;
  private final BiFunction<K, V, Write<V>> putting;
  private volatile @Nullable CompletableFuture<Void> alive;

  /** The function describes a put as the view that took the locks would make it. */
  GrantedLocks(
      CacheRuntime<K, V> cache, List<GrantedLock<K, V>> locks, BiFunction<K, V, Write<V>> putting) {
    this.cache = cache;
    this.putting = putting;
    locks.forEach(lock -> this.locks.put(lock.key(), lock));
  }

  @Override
  public LockedEntry<K, V> get(K key) {
    LockedEntry<K, V> lock = locks.get(requireNonNull(key, "key"));
    if (lock == null) {
      throw new IllegalArgumentException(
          cache.errors.about(key) + " is not among the keys that were given to lockAll.");
    }
    return lock;
  }

  @Override
  public void putAllAndUnlock(Map<? extends K, ? extends V> values) {
    Map<K, V> given = new HashMap<>(cache.ensureOpen().arguments.entries(values));
    Map<K, Write<V>> puts = new HashMap<>();
    given.forEach((key, value) -> puts.put(key, putting.apply(key, value).unlocking(token(key))));
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ true);
        var commit = new Commit(scope)) {
      locks.keySet().forEach(commit::hold);
      commit.write(given, puts);
    }
  }

  @Override
  public CompletableFuture<Void> keepAlive() {
    CompletableFuture<Void> future = alive;
    if (future == null || future.isCancelled()) {
      future = keepEachAlive();
      alive = future;
    }
    return future;
  }

  @Override
  public void close() {
    GrantedLock.closeAll(locks.values());
  }

  @Override
  public String toString() {
    return "LockedEntries" + locks.keySet();
  }

  private CompletableFuture<Void> keepEachAlive() {
    List<CompletableFuture<Void>> each =
        locks.values().stream().map(LockedEntry::keepAlive).toList();
    CompletableFuture<Void> all = new CompletableFuture<>();
    for (CompletableFuture<Void> one : each) {
      var unused = one.whenComplete((done, failure) -> failIf(all, failure));
    }
    var unusedEnd =
        CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new))
            .thenRun(() -> all.complete(null));
    var unusedStop =
        all.whenComplete(
            (done, failure) -> {
              if (all.isCancelled()) {
                each.forEach(one -> one.cancel(/* mayInterruptIfRunning= */ false));
              }
            });
    return all;
  }

  private long token(K key) {
    return get(key).handle().fencingToken();
  }

  private static void failIf(CompletableFuture<Void> future, @Nullable Throwable failure) {
    if (failure != null) {
      future.completeExceptionally(failure);
    }
  }

  /** One call of {@link #putAllAndUnlock}. */
  private final class Commit implements AutoCloseable {
    private final Map<K, Hold<K, V>> holds = new LinkedHashMap<>();
    private final Map<K, KeepAlives.Ending> endings = new HashMap<>();
    private final List<K> unlocked = new ArrayList<>();
    private final FailureCollector failures = new FailureCollector();
    private final long start = cache.statistics.start(CacheStatistics.PUT);
    private final DispatchScope<K, V> scope;

    Commit(DispatchScope<K, V> scope) {
      this.scope = scope;
    }

    void hold(K key) {
      long token = token(key);
      endings.computeIfAbsent(key, same -> cache.keepAlives.ending(key, token));
      Hold<K, V> earlier = holds.get(key);
      if (earlier != null) {
        earlier.close();
      }
      holds.put(key, cache.holds.one(key, Intent.WRITE_OVER_LOAD, token, /* withValue= */ false));
    }

    /** A key without a value is unlocked last, so that its next holder finds all the writes. */
    void write(Map<K, V> values, Map<K, Write<V>> puts) {
      List<K> keys = locks.keySet().stream().filter(puts::containsKey).toList();
      if (cache.writer != null) {
        var written = cache.writer.writeAll(keys, key -> requireNonNull(values.get(key)));
        for (K key : keys) {
          if (!written.failed().contains(key)) {
            failures.attempt(() -> commit(key, requireNonNull(puts.get(key))));
          }
        }
        failures.attempt(written::throwFailure);
      } else if (!keys.isEmpty()) {
        commitFirst(keys.get(0), requireNonNull(puts.get(keys.get(0))));
        for (K key : keys.subList(1, keys.size())) {
          failures.attempt(() -> commitLater(key, requireNonNull(puts.get(key))));
        }
      }
      failures.throwFirst();
      holds.forEach(
          (key, hold) -> {
            if (!puts.containsKey(key)) {
              hold.close();
              cache.store.claims().unlock(key, token(key), Expiry.KEEP);
              unlocked.add(key);
            }
          });
    }

    /** Throws if the store refuses, since going on would turn nothing done into half done. */
    private void commitFirst(K key, Write<V> put) {
      try {
        commit(key, put);
      } catch (HoldLostException e) {
        locks.keySet().forEach(this::hold);
        commit(key, put);
      } catch (StoreUnavailableException mayBeWritten) {
        failures.add(mayBeWritten);
      }
    }

    /** Never throws {@link LockLostException}, which would say that nothing was written. */
    private void commitLater(K key, Write<V> put) {
      try {
        commit(key, put);
      } catch (HoldLostException e) {
        try {
          hold(key);
        } catch (LockLostException lockToo) {
          throw e;
        }
        commit(key, put);
      }
    }

    private void commit(K key, Write<V> put) {
      Hold<K, V> hold = requireNonNull(holds.get(key));
      Outcome<V> outcome =
          cache.writer == null
              ? cache.writes.commit(put, hold, scope)
              : cache.writes.commitWritten(key, put, hold, scope);
      cache.writes.settle(key, put, outcome, start);
      unlocked.add(key);
    }

    /** Futures run the user's code, so they complete only when no key is held any more. */
    @Override
    public void close() {
      FailureCollector closing = new FailureCollector();
      holds.values().forEach(hold -> closing.attempt(hold::close));
      unlocked.forEach(key -> requireNonNull(endings.get(key)).succeeded());
      endings.values().forEach(KeepAlives.Ending::close);
      closing.throwFirst();
    }
  }
}
