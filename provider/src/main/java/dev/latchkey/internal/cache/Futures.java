package dev.latchkey.internal.cache;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What the cache and the frameworks' modules need of futures, beyond the JDK. */
public final class Futures {
  private Futures() {}

  /** Returns the failure itself, where a dependent future has wrapped it. */
  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  /** Goes on with the future that {@code next} makes of the result, or of the unwrapped failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed at once.
  static <T extends @Nullable Object, U extends @Nullable Object>
      CompletableFuture<U> handleCompose(
          CompletableFuture<T> future,
          BiFunction<@Nullable T, @Nullable Throwable, CompletableFuture<U>> next) {
    return future
        .handle((result, failure) -> next.apply(result, failure == null ? null : unwrap(failure)))
        .thenCompose(inner -> inner);
  }
}
