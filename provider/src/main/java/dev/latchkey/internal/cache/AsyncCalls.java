package dev.latchkey.internal.cache;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a cache's calls for callers that must not block, such as event loops. A call that may have
 * to wait is offloaded.
 */
final class AsyncCalls extends OffloadedCalls {
  private final CacheRuntime<?, ?> cache;
  private final boolean remoteStore;

  AsyncCalls(CacheRuntime<?, ?> cache, boolean remoteStore) {
    super(cache.threads, cache.errors::closed);
    this.cache = cache;
    this.remoteStore = remoteStore;
  }

  /** Makes a call that waits for nothing but the store. */
  <T extends @Nullable Object> CompletableFuture<T> read(Supplier<T> call) {
    return remoteStore ? offload(call) : inline(call);
  }

  /** Makes a call that may also wait for listeners. */
  <T extends @Nullable Object> CompletableFuture<T> write(Supplier<T> call) {
    return remoteStore || cache.events.hasListeners() ? offload(call) : inline(call);
  }

  /** Makes a call on this thread. */
  static <T extends @Nullable Object> CompletableFuture<T> inline(Supplier<T> call) {
    try {
      return CompletableFuture.completedFuture(call.get());
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
