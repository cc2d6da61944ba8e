package dev.latchkey.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodReload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * The entries that an {@link AnnotatedCall} without {@code sync} is to refresh. Spring is told of a
 * miss, and so calls the method and puts its result. But it tells a cache nothing of a method that
 * fails, or of a result that {@code unless} vetoes, so this watches the method itself.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Its futures stand in for the method's own.
final class AnnotatedRefresh {
  private record DueEntry(AnnotatedCache view, Object key, MethodReload reload) {}

  private final List<DueEntry> entries = new ArrayList<>(1);
  private final AnnotatedCall call;
  private volatile boolean succeeded;
  private volatile boolean recovered;

  AnnotatedRefresh(AnnotatedCall call) {
    this.call = call;
  }

  void add(AnnotatedCache view, Object key, MethodReload reload) {
    entries.add(new DueEntry(view, key, reload));
  }

  /**
   * Calls the method, and has the old value take the place of its failure.
   *
   * @param returnType null if Spring takes any result for an ordinary value
   */
  @Nullable Object invoke(CacheOperationInvoker method, @Nullable Class<?> returnType) {
    Object returned;
    try {
      returned = method.invoke();
    } catch (ThrowableWrapper e) {
      ValueWrapper old = recover(e.getOriginal());
      if (old == null) {
        throw e;
      } else if (e.getOriginal() instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return returnType == null ? old.get() : resultOf(old.get(), returnType);
    }
    if (returnType != null && returned instanceof CompletableFuture<?> future) {
      return watch(future);
    } else if (returnType != null
        && returned != null
        && AnnotatedCall.isPublisher(returned.getClass())) {
      return ReactorResults.watch(returned, this);
    }
    succeed();
    return returned;
  }

  void succeed() {
    succeeded = true;
  }

  /** Notes that the method failed. Returns the old value, or null if the failure must stand. */
  @Nullable ValueWrapper recover(Throwable failure) {
    ValueWrapper first = null;
    for (DueEntry entry : entries) {
      ValueWrapper old = entry.view().wrap(entry.reload().recover(failure));
      first = first == null ? old : first;
    }
    // A put or an eviction of the same method would go on as if it had worked.
    recovered = first != null && call.caches.onlyLoads();
    return recovered ? first : null;
  }

  /** Returns whether what Spring takes for the method's result is the old value. */
  boolean hasRecovered() {
    return recovered;
  }

  /**
   * Ends the reloads once Spring has made its puts. A result that it did not put ends the entry.
   */
  void end() {
    if (succeeded && !call.run.rolledBackInside()) {
      entries.forEach(
          entry -> entry.view().changes.removeUnlessFilled(entry.key(), entry.reload()));
    } else {
      abandon();
    }
  }

  /** Leaves the entries to a later call. A put that is still to come is made all the same. */
  void abandon() {
    entries.forEach(entry -> entry.reload().abandon());
  }

  private CompletableFuture<@Nullable Object> watch(CompletableFuture<?> future) {
    CompletableFuture<@Nullable Object> outcome =
        future.<@Nullable Object>thenApply(value -> value);
    return outcome
        .whenComplete((value, failure) -> succeeded = failure == null)
        .exceptionallyCompose(
            failure -> {
              ValueWrapper old = recover(Futures.unwrap(failure));
              return old == null ? outcome : completedFuture(old.get());
            });
  }

  /** Returns what a method of that type would have returned, for Spring to cache that value. */
  private static @Nullable Object resultOf(@Nullable Object value, Class<?> type) {
    if (type == Optional.class) {
      return Optional.ofNullable(value);
    } else if (type == CompletableFuture.class) {
      return completedFuture(value);
    }
    return AnnotatedCall.isPublisher(type) ? ReactorResults.resultOf(value, type) : value;
  }
}
