package dev.latchkey.cdi;

import dev.latchkey.internal.cache.CacheTransaction;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.interceptor.InvocationContext;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/**
 * What all calls of one annotated method share: how their keys and caches are found. Each call is a
 * {@link ResultCall} or a {@link WriteCall}.
 */
final class CacheOperation {
  final CachedMethod<?> method;

  final @Nullable AsyncResult async;
  final BeanManager beans;
  final Source values;
  final @Nullable Source exceptions;

  private final CacheKeyGenerator keyGenerator;

  /** A resolver, and its last answer, since telling a cache's provider can cost an exception. */
  final class Source {
    private final CacheResolver resolver;
    private volatile @Nullable ResolvedCache last;

    private Source(CacheResolver resolver) {
      this.resolver = resolver;
    }

    @SuppressWarnings("ReferenceEquality")
    ResolvedCache resolve(CachedInvocation<?> invocation) {
      Cache<Object, Object> cache =
          requireAnswer(resolver.resolveCache(invocation), "resolveCache");
      ResolvedCache resolved = last;
      if (resolved == null || resolved.cache != cache) {
        resolved = new ResolvedCache(cache, method, invocation.getTarget().getClass());
        last = resolved;
      }
      return resolved;
    }
  }

  @SuppressWarnings("unchecked") // Only @CacheResult has an exception cache.
  CacheOperation(
      CachedMethod<?> method,
      CacheResolverFactory factory,
      CacheKeyGenerator keyGenerator,
      BeanManager beans) {
    this.method = method;
    this.keyGenerator = keyGenerator;
    this.beans = beans;

    async = AsyncResult.of(method.getMethod().getReturnType());
    values = new Source(requireAnswer(factory.getCacheResolver(method), "getCacheResolver"));
    exceptions =
        method.exceptionCacheName().isEmpty()
            ? null
            : new Source(
                requireAnswer(
                    factory.getExceptionCacheResolver((CacheMethodDetails<CacheResult>) method),
                    "getExceptionCacheResolver"));
  }

  @Nullable Object run(InvocationContext call, @Nullable CacheTransaction transaction)
      throws Exception {
    CachedInvocation<?> invocation = new CachedInvocation<>(method, call);
    return method.getCacheAnnotation() instanceof CacheResult result
        ? new ResultCall(this, result, invocation, transaction).run(call)
        : new WriteCall(this, invocation, transaction).run(call);
  }

  GeneratedCacheKey key(CachedInvocation<?> invocation) {
    return requireAnswer(keyGenerator.generateCacheKey(invocation), "generateCacheKey");
  }

  private <T> T requireAnswer(@Nullable T result, String callback) {
    if (result == null) {
      throw new CacheException(method + ": " + callback + " must not return null.");
    }
    return result;
  }
}
