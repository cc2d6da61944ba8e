package dev.latchkey.spring;

import dev.latchkey.internal.methodlock.LockedMethod;
import dev.latchkey.locking.CacheLock;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Flow;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.Environment;

/** Finds the {@link CacheLock} methods of each bean class, and refuses those that cannot work. */
final class CacheLockScan {
  private static final Set<Class<?>> JCACHE =
      Set.of(CacheResult.class, CachePut.class, CacheRemove.class, CacheRemoveAll.class);

  final AnnotatedMethods<LockAdvice> methods =
      new AnnotatedMethods<>(
          List.of(CacheLock.class), this::read, "Latchkey cannot lock these methods:");

  private final BeanFactory beans;
  private final Environment environment;

  CacheLockScan(BeanFactory beans, Environment environment) {
    this.beans = beans;
    this.environment = environment;
  }

  /** Returns null for a method without a lock. */
  @Nullable LockAdvice find(Method called, Class<?> beanClass) {
    return methods.find(CacheLock.class, called, beanClass);
  }

  private LockAdvice read(AnnotatedMethods.Use use) {
    Method declaration = use.declaration();
    var locked =
        new LockedMethod(
            use.beanClass(),
            use.method(),
            (CacheLock) use.annotation().synthesize(),
            position -> declaration.getParameters()[position].isAnnotationPresent(CacheKey.class),
            this::fillPlaceholders);
    check(locked, use.faults());
    MethodExpression key =
        locked.keyExpression == null
            ? null
            : MethodExpression.parse(
                locked.keyExpression, "key", declaration, /* resultType= */ null, use.faults());
    return new LockAdvice(locked, key, beans);
  }

  private static void check(LockedMethod locked, List<String> faults) {
    faults.addAll(locked.faults());
    if (KotlinDetector.isSuspendingFunction(locked.method)) {
      faults.add(
          "@CacheLock cannot follow a suspend function. Return a Mono or a CompletableFuture.");
    } else if (!OptionalLibraries.REACTOR
        && Flow.Publisher.class.isAssignableFrom(locked.method.getReturnType())) {
      faults.add("@CacheLock needs Reactor to follow a publisher. Add reactor-core.");
    }
    if (cachesOf(locked).contains(locked.cacheName)) {
      faults.add(locked.cacheSharedFault());
    }
  }

  /** Returns the names of the caches that the method's caching annotations name. */
  private static Set<String> cachesOf(LockedMethod locked) {
    Set<String> names = new HashSet<>();
    var springs =
        new AnnotationCacheOperationSource(/* publicMethodsOnly= */ false)
            .getCacheOperations(locked.method, locked.beanClass);
    if (springs != null) {
      springs.forEach(operation -> names.addAll(operation.getCacheNames()));
    }
    CacheDefaults defaults = locked.method.getDeclaringClass().getAnnotation(CacheDefaults.class);
    MergedAnnotations.from(locked.method, SearchStrategy.TYPE_HIERARCHY).stream()
        .filter(annotation -> JCACHE.contains(annotation.getType()))
        .map(annotation -> annotation.getString("cacheName"))
        .forEach(
            name -> names.add(name.isEmpty() && defaults != null ? defaults.cacheName() : name));
    return names;
  }

  private String fillPlaceholders(String text) {
    try {
      return environment.resolveRequiredPlaceholders(text).strip();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("a property that is set, or give it a default", e);
    }
  }
}
