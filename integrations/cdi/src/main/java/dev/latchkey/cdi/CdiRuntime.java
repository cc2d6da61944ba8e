package dev.latchkey.cdi;

import dev.latchkey.locking.LockingCache;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Typed;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheInvocationParameter;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/** The extension's run-time state: each method's operation, and the producers of caches. */
@ApplicationScoped
@SuppressWarnings("NullAway.Init") // The container calls start.
class CdiRuntime {
  private final Map<CachedMethod<?>, Lazy<CacheOperation>> operations = new ConcurrentHashMap<>();
  private BeanManager beans;
  private CacheDeployment deployment;
  private Transactions transactions;
  private UserBeans userBeans;
  private NamedCaches named;
  private LockedCalls lockedCalls;

  @Inject
  void start(BeanManager beans, CacheDeployment deployment, Instance<Transactions> jta) {
    this.beans = beans;
    this.deployment = deployment;
    transactions = jta.isUnsatisfied() ? () -> null : jta.get();
    userBeans = new UserBeans(beans);
    named = new NamedCaches(() -> userBeans.get(CacheManager.class), deployment);
    lockedCalls = new LockedCalls(deployment, named, transactions, beans);
  }

  @PreDestroy
  void stop() {
    userBeans.close();
  }

  @Produces
  @NamedCache("")
  @Typed(Cache.class)
  <K, V> Cache<K, V> cache(InjectionPoint point) {
    String name =
        CacheDeployment.cacheName(point.getQualifiers())
            .orElseThrow(() -> new CacheException("Name the cache with @NamedCache at " + point));
    return named.get(name, CacheTypes.of(point.getType()));
  }

  @Produces
  @NamedCache("")
  @Typed(LockingCache.class)
  <K, V> LockingCache<K, V> lockingCache(InjectionPoint point) {
    return LockingCache.of(cache(point));
  }

  LockedCalls lockedCalls() {
    return lockedCalls;
  }

  @Nullable Object run(InvocationContext call) throws Exception {
    CachedMethod<?> method = deployment.method(call.getTarget().getClass(), call.getMethod());
    if (method == null) {
      return call.proceed();
    }
    return operations
        .computeIfAbsent(method, same -> new Lazy<>(() -> prepare(same)))
        .get()
        .run(call, transactions.current());
  }

  private CacheOperation prepare(CachedMethod<?> method) {
    return new CacheOperation(
        method,
        method.customFactory().<CacheResolverFactory>map(userBeans::get).orElse(named),
        method.customGenerator().<CacheKeyGenerator>map(userBeans::get).orElse(CdiRuntime::key),
        beans);
  }

  private static GeneratedCacheKey key(CacheKeyInvocationContext<?> call) {
    return new ParameterKey(
        Stream.of(call.getKeyParameters()).map(CacheInvocationParameter::getValue).toList());
  }
}
