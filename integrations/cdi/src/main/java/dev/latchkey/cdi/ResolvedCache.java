package dev.latchkey.cdi;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodCache;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.CompleteConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The cache that a resolver has named. Latchkey's is used through {@link MethodCache}, which has
 * the rules for outdated results, transactions and failures. Another provider's gets plain calls.
 */
final class ResolvedCache {
  final Cache<Object, Object> cache;
  final KeySnapshots snapshots;

  private final @Nullable MethodCache methods;

  ResolvedCache(Cache<Object, Object> cache, CachedMethod<?> method, Class<?> beanClass) {
    this.cache = cache;
    methods = MethodCache.of(cache);
    if (methods != null) {
      methods.declare(method.getMethod(), beanClass);
    }
    List<String> sharedTypes = methods == null ? List.of() : methods.sharedTypes();
    snapshots = new KeySnapshots(method.getCacheName(), sharedTypes);
  }

  /** Reads a key. With {@code mayRefresh}, it answers as {@link MethodCache#lookUp} does. */
  @Nullable Object get(Object key, boolean mayRefresh, @Nullable CacheTransaction transaction) {
    if (methods == null) {
      return cache.get(key);
    }
    return mayRefresh ? methods.lookUp(key, transaction) : methods.get(key, transaction);
  }

  CompletableFuture<@Nullable Object> getAsync(
      Object key, boolean mayRefresh, @Nullable CacheTransaction transaction) {
    if (methods == null) {
      return CompletableFuture.<@Nullable Object>supplyAsync(() -> cache.get(key), Runnable::run);
    }
    return mayRefresh ? methods.lookUpAsync(key, transaction) : methods.getAsync(key, transaction);
  }

  /** Returns what stores the result of a method that is about to run. */
  Consumer<Object> beginLoad(Object key, @Nullable CacheTransaction transaction) {
    return methods == null
        ? value -> cache.put(key, value)
        : methods.beginLoad(key, transaction)::complete;
  }

  void put(Object key, Object value, long beganNanoTime, @Nullable CacheTransaction transaction) {
    if (methods == null) {
      cache.put(key, value);
    } else {
      methods.put(key, value, beganNanoTime, transaction);
    }
  }

  void evict(Object key, boolean atOnce, @Nullable CacheTransaction transaction) {
    if (methods == null) {
      cache.remove(key);
    } else {
      methods.evict(key, atOnce, transaction);
    }
  }

  void clear(boolean atOnce, @Nullable CacheTransaction transaction) {
    if (methods == null) {
      cache.removeAll();
    } else {
      methods.clear(atOnce, transaction);
    }
  }

  CompletableFuture<?> withoutBlocking(Runnable calls) {
    if (methods == null) {
      return CompletableFuture.runAsync(calls, Runnable::run);
    }
    return methods.withoutBlocking(
        () -> {
          calls.run();
          return true;
        });
  }

  /** Returns normally if the method's caller need not hear of the failure, and else throws it. */
  void tolerate(RuntimeException failure) {
    if (methods != null) {
      methods.tolerate(failure);
    } else if (!(failure instanceof IllegalStateException && cache.isClosed())) {
      throw failure;
    }
  }

  @SuppressWarnings("unchecked") // CompleteConfiguration.class is raw.
  boolean writesThrough() {
    CompleteConfiguration<?, ?> configuration = cache.getConfiguration(CompleteConfiguration.class);
    return configuration.isWriteThrough();
  }
}
