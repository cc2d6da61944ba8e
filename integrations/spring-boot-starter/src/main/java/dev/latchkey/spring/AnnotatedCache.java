package dev.latchkey.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodReload;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.Cache.ValueWrapper;

/**
 * A cache as one operation of one {@link AnnotatedCall} sees it. It does the reading, and leaves
 * the rest to its {@link AnnotatedChanges}. It throws only what {@link AnnotationFailures} has
 * decided must reach the caller.
 */
final class AnnotatedCache implements Cache {
  /** Whether a put only fills a miss, as that of {@code @Cacheable} does. */
  final boolean loads;

  final @Nullable AnnotatedCache previousOfCall;
  final AnnotatedChanges changes;

  /** Where the operation looks next, if it names several caches. */
  @Nullable Cache nextOfOperation;

  /** Whether this is an {@code exceptionCacheName}, whose entries are no results to refresh. */
  boolean holdsExceptions;

  private final SpringCache cache;
  private final AnnotatedCall call;
  private boolean readFailed;

  AnnotatedCache(
      SpringCache cache, AnnotatedCall call, boolean loads, @Nullable AnnotatedCache previous) {
    this.cache = cache;
    this.call = call;
    this.loads = loads;
    this.previousOfCall = previous;
    this.changes = new AnnotatedChanges(cache, call);
  }

  @Override
  public String getName() {
    return cache.getName();
  }

  @Override
  public Object getNativeCache() {
    return cache.getNativeCache();
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    try {
      CacheTransaction transaction = call.transaction();
      return found(
          key,
          mayRefresh()
              ? cache.methods.lookUp(key, transaction)
              : cache.methods.get(key, transaction));
    } catch (RuntimeException e) {
      failedToRead(key, e);
      return null;
    }
  }

  @Override
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    return cache.get(key, type);
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> method) {
    T value =
        cache.load(
            key,
            call.transaction(),
            () -> changes.unlessRolledBack(key, method.call()),
            failure -> failedToRead(key, failure));
    call.run.answered();
    return value;
  }

  /** Returns null for a miss that is known at once, so the method runs on its caller's thread. */
  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    if (changes.ticket != null || readFailed) {
      return null; // The cache before this one has asked already.
    }
    // Given a future, Spring looks in no further cache.
    CompletableFuture<@Nullable Object> answer =
        call.read(() -> lookUp(key))
            .thenCompose(hit -> hit != null ? completedFuture(hit) : retrieveFromNext(key));
    if (AnnotatedCall.isSuccess(answer)) {
      return answer.join() == null ? null : answer;
    }
    call.readsLate(answer);
    return new SharedRead(answer);
  }

  /** Spring subscribes to this method by itself, so it is outside a subscriber's transaction. */
  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> method) {
    return call.read(
        () ->
            cache
                .loadAsync(
                    key,
                    call.callersTransaction(),
                    () -> changes.unlessRolledBack(key, method.get()),
                    failure -> failedToRead(key, failure))
                .thenApply(
                    value -> {
                      call.run.answered();
                      return value;
                    }));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    if (readFailed) {
      return; // The caller has waited for the store once already.
    }
    changes.put(key, value, loads);
  }

  @Override
  public void evict(Object key) {
    changes.evict(key);
  }

  /** Spring calls this for an eviction before the method, and ignores the answer. */
  @Override
  public boolean evictIfPresent(Object key) {
    changes.evictEarly(key);
    return false;
  }

  @Override
  public void clear() {
    changes.evict(/* key= */ null);
  }

  /** See {@link #evictIfPresent}. */
  @Override
  public boolean invalidate() {
    changes.evictEarly(/* key= */ null);
    return false;
  }

  @Nullable ValueWrapper wrap(@Nullable Object stored) {
    return cache.wrap(stored);
  }

  private CompletableFuture<@Nullable ValueWrapper> lookUp(Object key) {
    if (call.mayWait()) {
      return completedFuture(get(key));
    }
    CacheTransaction transaction = call.transaction();
    return (mayRefresh()
            ? cache.methods.lookUpAsync(key, transaction)
            : cache.methods.getAsync(key, transaction))
        .<@Nullable ValueWrapper>handle(
            (stored, failure) -> {
              if (failure == null) {
                return found(key, stored);
              } else if (Futures.unwrap(failure) instanceof RuntimeException ofTheCache) {
                failedToRead(key, ofTheCache);
                return null;
              }
              throw new CompletionException(Futures.unwrap(failure));
            });
  }

  private CompletableFuture<@Nullable Object> retrieveFromNext(Object key) {
    CompletableFuture<?> next = nextOfOperation == null ? null : nextOfOperation.retrieve(key);
    return next == null ? completedFuture(null) : next.<@Nullable Object>thenApply(hit -> hit);
  }

  private boolean mayRefresh() {
    return !holdsExceptions && !call.run.hasBegun();
  }

  /** After an entry that is due, a hit in a later cache must not keep the method from running. */
  private @Nullable ValueWrapper found(Object key, @Nullable Object stored) {
    if (stored instanceof MethodReload reload) {
      changes.ticket = reload;
      call.refreshes(this, key, reload);
      return null;
    } else if (call.refresh() != null && !call.run.hasBegun()) {
      stored = null;
    }
    if (stored == null && !call.run.hasBegun()) {
      changes.ticket = cache.methods.beginLoad(key, call.transaction());
    }
    return cache.wrap(stored);
  }

  private void failedToRead(Object key, RuntimeException failure) {
    readFailed = true;
    call.failures.decide(cache, failure, own -> own.handleCacheGetError(failure, cache, key));
  }

  /** A read that cannot be cancelled, because a later subscriber may still want its answer. */
  private static final class SharedRead extends CompletableFuture<@Nullable Object> {
    SharedRead(CompletableFuture<@Nullable Object> read) {
      var unused =
          read.handle(
              (hit, failure) -> failure == null ? complete(hit) : completeExceptionally(failure));
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
      return false;
    }
  }
}
