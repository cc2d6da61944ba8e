package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.store.LockStatus;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one cache that are being renewed. Whatever ends or changes a lock by its handle
 * tells this, which costs one read while there are none.
 */
final class KeepAlives<K> implements AutoCloseable {
  /** No step of a renewal waits for a server, so a few threads serve any number of locks. */
  private static final int MOST_THREADS = 2;

  private static final Ending UNWATCHED = new Ending() {};

  /** A call that may end a lock. A renewal that finds the lock gone meanwhile proves nothing. */
  interface Ending extends AutoCloseable {
    /** Says that the call has ended the lock. */
    default void succeeded() {}

    @Override
    default void close() {}
  }

  private record LockId(Object key, long token) {}

  private final Map<LockId, KeepAlive<K>> running = new ConcurrentHashMap<>();
  private final CacheRuntime<K, ?> cache;
  private final TaskQueue steps;

  KeepAlives(CacheRuntime<K, ?> cache) {
    this.cache = cache;
    this.steps = new TaskQueue(cache.threads, MOST_THREADS);
  }

  /** Starts renewing a lock, unless that has begun, and returns its future. */
  CompletableFuture<Void> start(K key, long token, long lease, LockStatus status) {
    LockId id = new LockId(key, token);
    var fresh = new KeepAlive<>(cache, steps, key, token, lease, status);
    KeepAlive<K> known = running.putIfAbsent(id, fresh);
    if (known != null) {
      return known.future;
    }
    var unused = fresh.future.whenComplete((done, failure) -> running.remove(id, fresh));
    fresh.start();
    if (cache.isClosed()) {
      close();
    }
    return fresh.future;
  }

  /** Begins a call that ends the lock with that token, or no lock if that is 0. */
  Ending ending(K key, long token) {
    KeepAlive<K> keepAlive = token == 0 ? null : find(key, token);
    return keepAlive == null ? UNWATCHED : keepAlive.ending();
  }

  /** Renews a lock now, since its lease may be shorter than it was. */
  void renewNow(K key, long token) {
    KeepAlive<K> keepAlive = find(key, token);
    if (keepAlive != null) {
      keepAlive.renewIn(0);
    }
  }

  /** Stops renewing a lock that was not unlocked in good order, and fails its future. */
  void giveUp(K key, long token) {
    KeepAlive<K> keepAlive = find(key, token);
    if (keepAlive != null) {
      keepAlive.fail(KeepAlive.GONE);
    }
  }

  @Override
  public void close() {
    running.values().forEach(keepAlive -> keepAlive.fail("its cache was closed"));
  }

  private @Nullable KeepAlive<K> find(K key, long token) {
    return running.isEmpty() ? null : running.get(new LockId(key, token));
  }
}
