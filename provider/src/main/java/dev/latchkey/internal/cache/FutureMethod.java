package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that returns a future. The method runs at most once, whether as a loader or
 * because the cache failed, and its caller then gets the method's own result.
 */
final class FutureMethod {
  private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
  private final AtomicBoolean started = new AtomicBoolean();
  private final Supplier<? extends CompletionStage<?>> method;

  FutureMethod(Supplier<? extends CompletionStage<?>> method) {
    this.method = method;
  }

  /** Runs the method as a loader. */
  CompletionStage<Object> load() {
    return runOnce()
        .exceptionally(
            failure -> {
              throw new MethodFailure(Futures.unwrap(failure));
            });
  }

  boolean hasRun() {
    return started.get();
  }

  /** Returns the caller's future, given that of the load. */
  CompletableFuture<@Nullable Object> answer(
      CompletableFuture<@Nullable Object> load, Consumer<RuntimeException> onFailure) {
    return load.<@Nullable Object>thenCompose(value -> hasRun() ? result : load)
        .exceptionallyCompose(failure -> recover(Futures.unwrap(failure), onFailure));
  }

  private CompletableFuture<@Nullable Object> recover(
      Throwable failure, Consumer<RuntimeException> onFailure) {
    if (result.isCompletedExceptionally()) {
      return result;
    } else if (failure instanceof MethodFailure ofAnothersCall) {
      return failedFuture(requireNonNull(ofAnothersCall.getCause()));
    } else if (failure instanceof RuntimeException ofTheCache) {
      onFailure.accept(ofTheCache);
      return runOnce();
    }
    return failedFuture(failure);
  }

  /** Returns the method's own result. */
  CompletableFuture<@Nullable Object> runOnce() {
    if (!started.getAndSet(true)) {
      var unused =
          completedFuture(method)
              .thenCompose(call -> call.get().<@Nullable Object>thenApply(value -> value))
              .handle(
                  (value, failure) ->
                      failure == null
                          ? result.complete(value)
                          : result.completeExceptionally(failure));
    }
    return result;
  }
}
