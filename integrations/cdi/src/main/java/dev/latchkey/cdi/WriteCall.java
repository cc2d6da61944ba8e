package dev.latchkey.cdi;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.cache.CacheTransaction;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that puts or removes. Key and cache are settled before the method runs,
 * since it may change its arguments.
 */
final class WriteCall {
  private final CacheOperation operation;
  private final CachedInvocation<?> invocation;
  private final boolean inTransaction;
  private final ResolvedCache resolved;
  private final boolean before;
  private final ExceptionFilter filter;
  private final Consumer<ResolvedCache> write;

  WriteCall(
      CacheOperation operation,
      CachedInvocation<?> invocation,
      @Nullable CacheTransaction transaction) {
    this.operation = operation;
    this.invocation = invocation;
    inTransaction = transaction != null;
    resolved = operation.values.resolve(invocation);
    Annotation annotation = invocation.getCacheAnnotation();
    if (annotation instanceof CacheRemoveAll all) {
      before = !all.afterInvocation();
      filter = ExceptionFilter.forWriting(all.evictFor(), all.noEvictFor());
      write = cache -> cache.clear(before, transaction);
      return;
    }
    Object key = resolved.snapshots.of(operation.key(invocation));
    if (annotation instanceof CacheRemove remove) {
      before = !remove.afterInvocation();
      filter = ExceptionFilter.forWriting(remove.evictFor(), remove.noEvictFor());
      write = cache -> cache.evict(key, before, transaction);
      return;
    }
    var put = (CachePut) annotation;
    before = !put.afterInvocation();
    filter = ExceptionFilter.forWriting(put.cacheFor(), put.noCacheFor());
    Object value = requireNonNull(invocation.getValueParameter()).getValue();
    long began = System.nanoTime();
    // A cache cannot hold null, and must not go on holding the value that null replaces.
    write =
        value == null
            ? cache -> cache.evict(key, before, transaction)
            : cache -> cache.put(key, value, began, transaction);
  }

  @Nullable Object run(InvocationContext call) throws Exception {
    AsyncResult async = operation.async;
    if (before) {
      if (async != null && !caller().waits()) {
        return async.around(
            call,
            /* atOnce= */ false,
            method ->
                caller()
                    .resumeAfter(change().makeAsync(/* thrown= */ null))
                    .thenCompose(made -> method.get()));
      }
      change().make(/* thrown= */ null);
      return call.proceed();
    }
    CacheChange.Plan plan =
        (result, thrown) -> thrown == null || filter.accepts(thrown) ? change() : null;
    if (async == null) {
      return plan.around(call);
    }
    Object returned;
    try {
      returned = call.proceed();
    } catch (Throwable thrown) {
      var unused = plan.following(CompletableFuture.failedFuture(thrown));
      throw thrown;
    }
    return async.fromStage(() -> caller().returnAfter(plan.following(async.outcomeOf(returned))));
  }

  private CallerThread caller() {
    return CallerThread.current(operation.beans, inTransaction);
  }

  /** The entries of a cache that was closed meanwhile live on in a shared store. */
  private CacheChange change() {
    ResolvedCache cache =
        resolved.cache.isClosed() ? operation.values.resolve(invocation) : resolved;
    return new CacheChange(cache, () -> write.accept(cache));
  }
}
