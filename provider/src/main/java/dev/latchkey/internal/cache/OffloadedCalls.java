package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.TaskQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs calls that may have to wait on a bounded number of threads. A call's future is completed on
 * yet another, so that whatever the caller has attached cannot use those up.
 */
class OffloadedCalls implements AutoCloseable {
  private static final int MOST_THREADS = 64;

  private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
  private final Executor threads;
  private final TaskQueue queue;
  private final Supplier<RuntimeException> closedFailure;
  private volatile boolean closed;

  OffloadedCalls(Executor threads, Supplier<RuntimeException> closedFailure) {
    this.threads = threads;
    this.queue = new TaskQueue(threads, MOST_THREADS);
    this.closedFailure = closedFailure;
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

  /** Returns a new future that fails if this closes first, since the threads may then go. */
  @SuppressWarnings("CollectionUndefinedEquality") // Futures compare by identity.
  <T extends @Nullable Object> CompletableFuture<T> newFuture() {
    CompletableFuture<T> future = new CompletableFuture<>();
    pending.add(future);
    var unused = future.whenComplete((result, failure) -> pending.remove(future));
    if (closed) {
      future.completeExceptionally(closedFailure.get());
    }
    return future;
  }

  @Override
  public void close() {
    closed = true;
    pending.forEach(future -> future.completeExceptionally(closedFailure.get()));
  }

  private void handOver(Runnable completion) {
    try {
      threads.execute(completion);
    } catch (OutOfMemoryError noThread) {
      completion.run();
    }
  }
}
