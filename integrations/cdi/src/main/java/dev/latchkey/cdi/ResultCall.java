package dev.latchkey.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodReload;
import dev.latchkey.locking.EntryLockedException;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/** One call of a {@code @CacheResult} method. */
final class ResultCall {
  private final CacheOperation operation;
  private final CacheResult annotation;
  private final CachedInvocation<?> invocation;
  private final @Nullable CacheTransaction transaction;

  /** One cache's part in the call. Once a read has failed, a write would only fail as slowly. */
  private final class Use {
    final ResolvedCache cache;
    final boolean holdsResults;
    volatile boolean failed;

    Use(CacheOperation.Source source, boolean holdsResults) {
      this.holdsResults = holdsResults;
      cache = source.resolve(invocation);
    }

    @Nullable Object get(Object key) {
      try {
        return reads() ? cache.get(key, holdsResults, transaction) : null;
      } catch (RuntimeException e) {
        return miss(e);
      }
    }

    CompletableFuture<@Nullable Object> getAsync(Object key) {
      return reads()
          ? cache
              .getAsync(key, holdsResults, transaction)
              .exceptionally(e -> miss(AsyncResult.ofTheCache(e)))
          : completedFuture(null);
    }

    /** A method that skips the read is an update, and so replaces what the key holds. */
    Consumer<Object> begin(Object key) {
      long began = System.nanoTime();
      return annotation.skipGet()
          ? value -> cache.put(key, value, began, transaction)
          : cache.beginLoad(key, transaction);
    }

    @Nullable CacheChange change(Runnable write) {
      if (failed || cache.cache.isClosed()) {
        return null;
      }
      return new CacheChange(
          cache,
          () -> {
            try {
              write.run();
            } catch (EntryLockedException ignored) {
              // As in a read-through, the lock's holder decides what the entry becomes.
            }
          });
    }

    private @Nullable Object miss(RuntimeException failure) {
      failed = true;
      cache.tolerate(failure);
      return null;
    }
  }

  ResultCall(
      CacheOperation operation,
      CacheResult annotation,
      CachedInvocation<?> invocation,
      @Nullable CacheTransaction transaction) {
    this.operation = operation;
    this.annotation = annotation;
    this.invocation = invocation;
    this.transaction = transaction;
  }

  @Nullable Object run(InvocationContext call) throws Exception {
    GeneratedCacheKey asked = operation.key(invocation);
    AsyncResult async = operation.async;
    if (async != null) {
      Object key = operation.values.resolve(invocation).snapshots.of(asked);
      return async.around(call, /* atOnce= */ transaction != null, method -> runAsync(method, key));
    }
    var values = new Use(operation.values, /* holdsResults= */ true);
    Object hit = values.get(asked);
    if (hit instanceof MethodReload reload) {
      return reload.around(call::proceed, values.cache::tolerate);
    } else if (hit != null) {
      return hit;
    }
    Use exceptions = exceptions();
    if (exceptions != null) {
      rethrow(exceptions.get(asked));
    }
    return begin(values.cache.snapshots.of(asked), values, exceptions).around(call);
  }

  private CompletableFuture<@Nullable Object> runAsync(
      Supplier<CompletableFuture<@Nullable Object>> method, Object key) {
    var caller = CallerThread.current(operation.beans, transaction != null);
    var values = new Use(operation.values, /* holdsResults= */ true);
    Use exceptions = exceptions();
    return caller
        .resumeAfter(values.getAsync(key).thenCompose(hit -> orFailure(hit, key, exceptions)))
        .thenCompose(
            hit -> {
              if (hit instanceof MethodReload reload) {
                return caller.returnAfter(reload.around(method.get(), values.cache::tolerate));
              } else if (hit != null) {
                return completedFuture(hit);
              }
              CacheChange.Plan plan = begin(key, values, exceptions);
              return caller.returnAfter(plan.following(method.get()));
            })
        .copy(); // Cancelling it must not leave a claimed refresh without its method.
  }

  private static CompletableFuture<@Nullable Object> orFailure(
      @Nullable Object hit, Object key, @Nullable Use exceptions) {
    if (hit != null || exceptions == null) {
      return completedFuture(hit);
    }
    return exceptions
        .getAsync(key)
        .thenCompose(
            cached ->
                cached instanceof Throwable thrown ? failedFuture(thrown) : completedFuture(null));
  }

  private CacheChange.Plan begin(Object key, Use values, @Nullable Use exceptions) {
    Consumer<Object> storeValue = values.begin(key);
    Consumer<Object> storeException = exceptions == null ? unused -> {} : exceptions.begin(key);
    return (result, thrown) -> {
      if (thrown != null) {
        var filter =
            ExceptionFilter.forCaching(
                annotation.cachedExceptions(), annotation.nonCachedExceptions());
        return exceptions != null && filter.accepts(thrown)
            ? exceptions.change(() -> storeException.accept(thrown))
            : null;
      } else if (result != null) {
        return values.change(() -> storeValue.accept(result));
      }
      // An update that finds nothing outdates the entry. A writer would delete the record itself.
      return annotation.skipGet() && !values.cache.writesThrough()
          ? values.change(() -> values.cache.evict(key, /* atOnce= */ false, transaction))
          : null;
    };
  }

  private @Nullable Use exceptions() {
    return operation.exceptions == null
        ? null
        : new Use(operation.exceptions, /* holdsResults= */ false);
  }

  /** A transaction without a record may have changed what the cache holds, so it reads nothing. */
  private boolean reads() {
    return !annotation.skipGet() && transaction != Transactions.UNFOLLOWED;
  }

  /** Throws a cached exception, unless it is a checked one that this method cannot throw. */
  private void rethrow(@Nullable Object cached) throws Exception {
    if (cached instanceof Error error) {
      throw error;
    }
    if (cached instanceof Exception exception
        && (exception instanceof RuntimeException
            || Stream.of(operation.method.getMethod().getExceptionTypes())
                .anyMatch(declared -> declared.isInstance(exception)))) {
      throw exception;
    }
  }
}
