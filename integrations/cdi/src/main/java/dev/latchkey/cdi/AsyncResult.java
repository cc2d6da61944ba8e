package dev.latchkey.cdi;

import dev.latchkey.internal.cache.Futures;
import io.smallrye.mutiny.Uni;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A return type that stands for a later value, and its conversions to and from a future. */
interface AsyncResult {
  /** What an annotation does around a method, which it is given as a source of futures. */
  interface Work {
    CompletableFuture<@Nullable Object> start(Supplier<CompletableFuture<@Nullable Object>> method);
  }

  /** Returns null for the type of an ordinary result. */
  static @Nullable AsyncResult of(Class<?> type) {
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return new OfStage();
    }
    // By name, since Mutiny may be absent.
    return type.getName().equals("io.smallrye.mutiny.Uni") ? new OfUni() : null;
  }

  /** Returns the exception that failed a cache's future. An error is thrown on. */
  static RuntimeException ofTheCache(Throwable failure) {
    if (Futures.unwrap(failure) instanceof RuntimeException exception) {
      return exception;
    }
    throw new CompletionException(Futures.unwrap(failure));
  }

  /**
   * Returns the result of work that may start the method. If the method throws before this returns,
   * so does this, since an outer interceptor may roll back only for an exception that is thrown.
   *
   * @param atOnce whether the work must start now, even if this type usually waits for a subscriber
   */
  default Object around(InvocationContext call, boolean atOnce, Work work) throws Exception {
    var thrown = new AtomicReference<Exception>();
    Thread caller = Thread.currentThread();
    Supplier<CompletableFuture<@Nullable Object>> method =
        () -> {
          try {
            return outcomeOf(call.proceed());
          } catch (Exception e) {
            if (caller.equals(Thread.currentThread())) {
              thrown.set(e);
            }
            return CompletableFuture.failedFuture(e);
          }
        };
    CompletableFuture<@Nullable Object> started = atOnce ? work.start(method) : null;
    Object result = fromStage(() -> started != null ? started : work.start(method));
    Exception failure = thrown.get();
    if (failure != null && !isAnswered(started != null ? started : result)) {
      throw failure;
    }
    return result;
  }

  /** Returns whether the work has a result, as a failed refresh has in the old value. */
  private static boolean isAnswered(Object work) {
    return work instanceof CompletableFuture<?> future
        && future.isDone()
        && !future.isCompletedExceptionally();
  }

  default CompletableFuture<@Nullable Object> outcomeOf(@Nullable Object returned) {
    return returned == null
        ? CompletableFuture.completedFuture(null)
        : toStage(returned).<@Nullable Object>thenApply(value -> value).toCompletableFuture();
  }

  CompletionStage<?> toStage(Object returned);

  /** Returns an object of the type, which starts the work when that type usually does. */
  Object fromStage(Supplier<CompletableFuture<@Nullable Object>> work);

  final class OfStage implements AsyncResult {
    @Override
    public CompletionStage<?> toStage(Object returned) {
      return (CompletionStage<?>) returned;
    }

    @Override
    public CompletableFuture<?> fromStage(Supplier<CompletableFuture<@Nullable Object>> work) {
      return work.get();
    }
  }

  final class OfUni implements AsyncResult {
    @Override
    public CompletionStage<?> toStage(Object returned) {
      return ((Uni<?>) returned).subscribeAsCompletionStage();
    }

    @Override
    public Object fromStage(Supplier<CompletableFuture<@Nullable Object>> work) {
      return Uni.createFrom().completionStage(work);
    }
  }
}
