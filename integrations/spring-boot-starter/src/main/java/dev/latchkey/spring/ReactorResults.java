package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What an {@link AnnotatedCall} does to a Mono, a Flux or any other type that Spring adapts. */
final class ReactorResults {
  private ReactorResults() {}

  static boolean isReactive(Class<?> type) {
    return ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
  }

  static boolean hasSeveralValues(Class<?> type) {
    return adapterOf(type).isMultiValue();
  }

  /** Returns a result that runs an action when it completes, or its subscriber has had enough. */
  static Object andThen(Object result, Runnable action) {
    return as(
        adapterOf(result.getClass()),
        Flux.from(publisherOf(result)).doOnComplete(action).doOnCancel(action));
  }

  /** Returns a result of that type which calls the method once the future has completed. */
  static Object after(
      CompletableFuture<?> first, Class<?> type, Supplier<@Nullable Object> method) {
    ReactiveAdapter adapter = adapterOf(type);
    return as(adapter, completionOf(first).thenMany(Flux.defer(() -> publisherOf(method.get()))));
  }

  /**
   * Returns Spring's result, made to join its subscriber's transaction and to end only when the
   * call's changes have been made.
   */
  static Object completing(AnnotatedCall call, Object result, Supplier<@Nullable Object> again) {
    var subscribed = new AtomicBoolean();
    Flux<Object> values =
        Flux.defer(
            () -> {
              boolean repeated = subscribed.getAndSet(true);
              call.subscribed(repeated);
              return repeated ? repeat(call, result, again) : publisherOf(result);
            });
    if (OptionalLibraries.TRANSACTIONS) {
      values = ReactorTransaction.joinSubscribers().doOnNext(call::join).thenMany(values);
    }
    return as(
        adapterOf(result.getClass()),
        values
            .onErrorMap(ThrowableWrapper.class, ThrowableWrapper::getOriginal)
            .doOnTerminate(call::endRefresh)
            .doOnCancel(() -> abandonRefresh(call))
            .concatWith(Mono.defer(() -> completionOf(call.changesMade()))));
  }

  private static void abandonRefresh(AnnotatedCall call) {
    AnnotatedRefresh refresh = call.refresh();
    if (refresh != null) {
      refresh.abandon();
    }
  }

  /**
   * Returns a method's result, made to report its outcome to the refresh. The values of a Flux are
   * held back until it completes, since the old ones cannot follow some of the new.
   */
  static Object watch(Object result, AnnotatedRefresh refresh) {
    ReactiveAdapter adapter = adapterOf(result.getClass());
    Mono<?> outcome =
        adapter.isMultiValue()
            ? Flux.from(publisherOf(result)).collectList()
            : Mono.from(publisherOf(result));
    Mono<Object> value =
        outcome
            .cast(Object.class)
            .doOnSuccess(unused -> refresh.succeed())
            .onErrorResume(
                failure -> {
                  ValueWrapper old = refresh.recover(failure);
                  return old == null ? Mono.error(failure) : Mono.justOrEmpty(old.get());
                });
    return fromCached(adapter, value);
  }

  /** Returns a result of that type with a value as Spring caches it. */
  static Object resultOf(@Nullable Object cached, Class<?> type) {
    return fromCached(adapterOf(type), Mono.justOrEmpty(cached));
  }

  private static Object fromCached(ReactiveAdapter adapter, Mono<Object> cached) {
    return adapter.fromPublisher(
        adapter.isMultiValue()
            ? cached.flatMapIterable(
                value -> value instanceof Iterable<?> all ? all : List.of(value))
            : cached);
  }

  /**
   * Serves a further subscriber, such as a retry. After a miss that it learnt of through a future,
   * Spring's own result would fail with a NullPointerException.
   */
  private static Publisher<Object> repeat(
      AnnotatedCall call, Object result, Supplier<@Nullable Object> again) {
    return Mono.fromFuture(call.missedLate(), /* suppressCancel= */ true)
        .flatMapMany(
            missed -> {
              if (!missed) {
                return publisherOf(result);
              }
              // Starting again computes keys on this thread, so only puts and evictions justify it.
              return publisherOf(call.caches.onlyLoads() ? call.invoke() : again.get());
            });
  }

  private static Mono<Object> completionOf(CompletableFuture<?> future) {
    return Mono.<Object>fromFuture(future, /* suppressCancel= */ true).ignoreElement();
  }

  static Publisher<Object> publisherOf(@Nullable Object result) {
    return result == null ? Mono.empty() : adapterOf(result.getClass()).toPublisher(result);
  }

  static Object as(ReactiveAdapter adapter, Flux<Object> values) {
    return adapter.fromPublisher(adapter.isMultiValue() ? values : values.singleOrEmpty());
  }

  static ReactiveAdapter adapterOf(Class<?> type) {
    return requireNonNull(ReactiveAdapterRegistry.getSharedInstance().getAdapter(type));
  }
}
