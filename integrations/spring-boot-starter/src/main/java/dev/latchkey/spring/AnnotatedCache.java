package dev.latchkey.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodReload;
import dev.latchkey.locking.LoadTicket;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.Cache.ValueWrapper;

/**
 * A cache as one operation of one {@link AnnotatedCall} sees it. It carries the ticket from a miss
 * to its put, and goes with the call, so an abandoned ticket affects nothing else. It throws only
 * what {@link AnnotationFailures} has decided must reach the caller.
 */
final class AnnotatedCache implements Cache {
  /** Whether a put only fills a miss, as that of {@code @Cacheable} does. */
  final boolean loads;

  final @Nullable AnnotatedCache previousOfCall;

  /** Where the operation looks next, if it names several caches. */
  @Nullable Cache nextOfOperation;

  /** Whether this is an {@code exceptionCacheName}, whose entries are no results to refresh. */
  boolean holdsExceptions;

  private final SpringCache cache;
  private final AnnotatedCall call;
  private @Nullable LoadTicket<Object> ticket;
  private boolean readFailed;
  private boolean filled;
  private boolean evictedEarly;

  /** Null if the early eviction was of all keys. */
  private @Nullable Object evictedKey;

  private @Nullable Object storedKey;

  AnnotatedCache(
      SpringCache cache, AnnotatedCall call, boolean loads, @Nullable AnnotatedCache previous) {
    this.cache = cache;
    this.call = call;
    this.loads = loads;
    this.previousOfCall = previous;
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
            () -> unlessRolledBack(key, method.call()),
            failure -> failedToRead(key, failure));
    call.answered();
    return value;
  }

  /** Returns null for a miss that is known at once, so the method runs on its caller's thread. */
  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    if (ticket != null || readFailed) {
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
                    () -> unlessRolledBack(key, method.get()),
                    failure -> failedToRead(key, failure))
                .thenApply(
                    value -> {
                      call.answered();
                      return value;
                    }));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    if (readFailed) {
      return; // The caller has waited for the store once already.
    }
    AnnotatedRefresh refresh = call.refresh();
    if (refresh != null && refresh.hasRecovered()) {
      return;
    }
    call.change(
        cache,
        () -> {
          try {
            if (loads) {
              fill(key, value);
            } else {
              replace(key, value);
            }
          } catch (RuntimeException e) {
            call.failures.decide(cache, e, own -> own.handleCachePutError(e, cache, key, value));
          }
        });
  }

  @Override
  public void evict(Object key) {
    remove(key, call.committedInside());
  }

  /** Spring calls this for an eviction before the method, and ignores the answer. */
  @Override
  public boolean evictIfPresent(Object key) {
    remove(key, /* atOnce= */ true);
    evictedEarly = true;
    evictedKey = key;
    return false;
  }

  @Override
  public void clear() {
    remove(/* key= */ null, call.committedInside());
  }

  /** See {@link #evictIfPresent}. */
  @Override
  public boolean invalidate() {
    remove(/* key= */ null, /* atOnce= */ true);
    evictedEarly = true;
    return false;
  }

  /** Spares a value that the call has stored since, which is newer than any reader's. */
  void repeatEarlyEviction() {
    Object key = evictedKey;
    if (evictedEarly && (key == null || !call.hasStored(cache, key))) {
      removing(key, () -> cache.methods.dropOutdated(key));
    }
  }

  /** Removes the entry that the call was to refresh, unless Spring has put a result. */
  void removeUnlessFilled(Object key, MethodReload reload) {
    removing(
        key,
        () -> {
          if (!filled) {
            filled = true;
            reload.complete(null);
          }
        });
  }

  @Nullable ValueWrapper wrap(@Nullable Object stored) {
    return cache.wrap(stored);
  }

  boolean hasStored(SpringCache in, Object key) {
    return cache.getNativeCache().equals(in.getNativeCache()) && key.equals(storedKey);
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
    return !holdsExceptions && !call.hasBegun();
  }

  /** After an entry that is due, a hit in a later cache must not keep the method from running. */
  private @Nullable ValueWrapper found(Object key, @Nullable Object stored) {
    if (stored instanceof MethodReload reload) {
      ticket = reload;
      call.refreshes(this, key, reload);
      return null;
    } else if (call.refresh() != null && !call.hasBegun()) {
      stored = null;
    }
    if (stored == null && !call.hasBegun()) {
      ticket = cache.methods.beginLoad(key, call.transaction());
    }
    return cache.wrap(stored);
  }

  private void failedToRead(Object key, RuntimeException failure) {
    readFailed = true;
    call.failures.decide(cache, failure, own -> own.handleCacheGetError(failure, cache, key));
  }

  /** Cancels the load of a result that may never have been committed. */
  private <T> T unlessRolledBack(Object key, T result) {
    if (call.rolledBackInside()) {
      try {
        cache.methods.dropOutdated(key);
      } catch (RuntimeException e) {
        call.failures.decide(cache, e, own -> own.handleCacheEvictError(e, cache, key));
      }
    }
    return result;
  }

  /** There is no ticket yet if Spring did not look in this cache before it ran the method. */
  private void fill(Object key, @Nullable Object value) {
    Object stored = cache.storable(value);
    LoadTicket<Object> own =
        ticket != null
            ? ticket
            : cache.methods.beginLoad(key, call.beganNanoTime(), call.transaction());
    filled = stored != null;
    if (stored != null && !call.rolledBackInside() && own.complete(stored)) {
      storedKey = key;
    }
  }

  private void replace(Object key, @Nullable Object value) {
    CacheTransaction transaction = call.transaction();
    if (call.rolledBackInside()) {
      cache.methods.dropOutdated(key); // That outdates the put, which so becomes an eviction.
    }
    cache.putSince(key, value, call.beganNanoTime(), transaction);
    storedKey = key;
    if (call.committedInside() && transaction != null && transaction.defers()) {
      // The put waits for the caller's transaction, but the row may have changed already.
      cache.methods.dropOutdated(key);
    }
  }

  /** Removes a key, or with null all. */
  private void remove(@Nullable Object key, boolean atOnce) {
    cache.misses.forgetOwn(key);
    removing(
        key,
        () -> {
          if (key == null) {
            cache.methods.clear(atOnce, call.transaction());
          } else {
            cache.methods.evict(key, atOnce, call.transaction());
          }
        });
  }

  private void removing(@Nullable Object key, Runnable removal) {
    call.change(
        cache,
        () -> {
          try {
            removal.run();
          } catch (RuntimeException e) {
            call.failures.decide(
                cache,
                e,
                key == null
                    ? own -> own.handleCacheClearError(e, cache)
                    : own -> own.handleCacheEvictError(e, cache, key));
          }
        });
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
