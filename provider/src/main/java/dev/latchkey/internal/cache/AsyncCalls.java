package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.TaskQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a cache's calls for callers that must not block, such as event loops. A call that may have
 * to wait runs on one of a bounded number of threads. Its future is completed on yet another, so
 * that whatever the caller has attached cannot use those up.
 */
final class AsyncCalls implements AutoCloseable {
  private static final int MOST_THREADS = 64;

  private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
  private final CacheRuntime<?, ?> cache;
  private final boolean remoteStore;
  private final TaskQueue queue;

  AsyncCalls(CacheRuntime<?, ?> cache, boolean remoteStore) {
    this.cache = cache;
    this.remoteStore = remoteStore;
    this.queue = new TaskQueue(cache.threads, MOST_THREADS);
  }

  /** Makes a call that waits for nothing but the store. */
  <T extends @Nullable Object> CompletableFuture<T> read(Supplier<T> call) {
    return remoteStore ? offload(call) : inline(call);
  }

  /** Makes a call that may also wait for listeners. */
  <T extends @Nullable Object> CompletableFuture<T> write(Supplier<T> call) {
    return remoteStore || cache.events.hasListeners() ? offload(call) : inline(call);
  }

  /** Returns a new future that fails if the cache closes first, since its threads may then go. */
  @SuppressWarnings("CollectionUndefinedEquality") // Futures compare by identity.
  <T extends @Nullable Object> CompletableFuture<T> newFuture() {
    CompletableFuture<T> future = new CompletableFuture<>();
    pending.add(future);
    var unused = future.whenComplete((result, failure) -> pending.remove(future));
    if (cache.isClosed()) {
      future.completeExceptionally(cache.errors.closed());
    }
    return future;
  }

  @Override
  public void close() {
    pending.forEach(future -> future.completeExceptionally(cache.errors.closed()));
  }

  /** Makes a call on this thread. */
  static <T extends @Nullable Object> CompletableFuture<T> inline(Supplier<T> call) {
    try {
      return CompletableFuture.completedFuture(call.get());
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Makes a call that may wait on any store, as one that runs a loader does. */
  <T extends @Nullable Object> CompletableFuture<T> offload(Supplier<T> call) {
    CompletableFuture<T> future = newFuture();
    queue.execute(
        () -> {
          try {
            T result = call.get();
            handOver(() -> future.complete(result));
          } catch (Throwable e) {
            handOver(() -> future.completeExceptionally(e));
          }
        });
    return future;
  }

  private void handOver(Runnable completion) {
    try {
      cache.threads.execute(completion);
    } catch (OutOfMemoryError noThread) {
      completion.run();
    }
  }
}
