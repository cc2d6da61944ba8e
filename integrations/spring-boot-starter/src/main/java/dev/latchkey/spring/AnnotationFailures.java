package dev.latchkey.spring;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.util.function.SingletonSupplier;

/**
 * Decides what a failure of the cache means for an annotated method: the application's handler does
 * if there is one, and otherwise the method goes on.
 *
 * <p>An {@link AnnotatedCache} asks {@link #decide} itself, because Spring would run the method a
 * second time. So as Spring's handler, this lets through whatever such a cache still throws, and
 * passes the failures of other providers' caches on.
 */
final class AnnotationFailures implements CacheErrorHandler {
  private final Supplier<CacheErrorHandler> configured;
  private final SingletonSupplier<Boolean> isApplications;

  AnnotationFailures(Supplier<CacheErrorHandler> configured, BeanFactory beans) {
    this.configured = configured;
    // Spring's default is a SimpleCacheErrorHandler, but an application may ask for one too.
    this.isApplications =
        SingletonSupplier.of(
            () ->
                configured.get().getClass() != SimpleCacheErrorHandler.class
                    || beans.getBeanProvider(CachingConfigurer.class).stream()
                        .anyMatch(configurer -> configurer.errorHandler() != null));
  }

  /** Returns if the call is to go on, and throws if not. */
  void decide(SpringCache cache, RuntimeException failure, Consumer<CacheErrorHandler> question) {
    decide(() -> cache.methods.tolerate(failure), question);
  }

  /** Does the same, given what to do if the application has no handler. */
  void decide(Runnable tolerate, Consumer<CacheErrorHandler> question) {
    if (isApplications.obtain()) {
      question.accept(configured.get());
    } else {
      tolerate.run();
    }
  }

  @Override
  public void handleCacheGetError(RuntimeException failure, Cache cache, Object key) {
    handlerUnlessDecided(failure, cache).handleCacheGetError(failure, cache, key);
  }

  @Override
  public void handleCachePutError(
      RuntimeException failure, Cache cache, Object key, @Nullable Object value) {
    handlerUnlessDecided(failure, cache).handleCachePutError(failure, cache, key, value);
  }

  @Override
  public void handleCacheEvictError(RuntimeException failure, Cache cache, Object key) {
    handlerUnlessDecided(failure, cache).handleCacheEvictError(failure, cache, key);
  }

  @Override
  public void handleCacheClearError(RuntimeException failure, Cache cache) {
    handlerUnlessDecided(failure, cache).handleCacheClearError(failure, cache);
  }

  private CacheErrorHandler handlerUnlessDecided(RuntimeException failure, Cache cache) {
    if (cache instanceof AnnotatedCache || cache instanceof TagEviction) {
      throw failure;
    }
    return configured.get();
  }
}
