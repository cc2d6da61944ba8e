package dev.latchkey.cdi;

import java.lang.annotation.Annotation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheInvocationContext;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableConfiguration;

/** A manager's caches by name, made when they are needed. It is the default resolver factory. */
final class NamedCaches implements CacheResolverFactory {
  private final Map<String, Cache<?, ?>> known = new ConcurrentHashMap<>();
  private final Supplier<CacheManager> manager;
  private final CacheDeployment deployment;

  NamedCaches(Supplier<CacheManager> manager, CacheDeployment deployment) {
    this.manager = manager;
    this.deployment = deployment;
  }

  @Override
  public CacheResolver getCacheResolver(CacheMethodDetails<? extends Annotation> method) {
    return resolver(method.getCacheName());
  }

  @Override
  public CacheResolver getExceptionCacheResolver(CacheMethodDetails<CacheResult> method) {
    return resolver(method.getCacheAnnotation().exceptionCacheName());
  }

  /** Returns the cache for an injection point, if it has the types asked for. */
  <K, V> Cache<K, V> get(String name, CacheTypes wanted) {
    Cache<K, V> cache = open(name, wanted);
    CacheTypes actual = CacheTypes.of(cache);
    if (!actual.agreesWith(wanted)) {
      throw new CacheException(
          "Cache '%s' holds %s, so it cannot be injected as %s.".formatted(name, actual, wanted));
    }
    return cache;
  }

  private CacheResolver resolver(String name) {
    return new CacheResolver() {
      @Override
      public <K, V> Cache<K, V> resolveCache(CacheInvocationContext<? extends Annotation> call) {
        return open(name, CacheTypes.ANY);
      }
    };
  }

  @SuppressWarnings("unchecked") // The callers check the types, or leave that to the cache.
  <K, V> Cache<K, V> open(String name, CacheTypes wanted) {
    Cache<?, ?> cache = known.get(name);
    if (cache == null || cache.isClosed()) {
      CacheTypes types = deployment.typesOf(name).narrowedBy(wanted);
      cache = createOrFind(name, types.key(), types.value());
      known.put(name, cache);
    }
    return (Cache<K, V>) cache;
  }

  /**
   * Tries to create first, since {@code getCache} would open a cache that the settings declare,
   * without these types.
   */
  private <K, V> Cache<K, V> createOrFind(String name, Class<K> key, Class<V> value) {
    try {
      return manager.get().createCache(name, new MutableConfiguration<K, V>().setTypes(key, value));
    } catch (CacheException refused) {
      Cache<K, V> existing = manager.get().getCache(name);
      if (existing == null) {
        throw refused;
      }
      return existing;
    }
  }
}
