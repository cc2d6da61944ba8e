package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.methodlock.LockedMethod;
import dev.latchkey.locking.CacheLock;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import javax.cache.CacheException;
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
import org.springframework.util.ClassUtils;

/** Finds the {@link CacheLock} methods of each bean class, and refuses those that cannot work. */
final class CacheLockScan {
  private static final Set<Class<?>> JCACHE =
      Set.of(CacheResult.class, CachePut.class, CacheRemove.class, CacheRemoveAll.class);

  private final Map<Class<?>, Map<Method, LockAdvice>> byClass = new ConcurrentHashMap<>();
  private final BeanFactory beans;
  private final Environment environment;

  CacheLockScan(BeanFactory beans, Environment environment) {
    this.beans = beans;
    this.environment = environment;
  }

  /** Returns the locked methods of a bean class, or throws all their mistakes. */
  Map<Method, LockAdvice> of(Class<?> beanClass) {
    return byClass.computeIfAbsent(ClassUtils.getUserClass(beanClass), this::scan);
  }

  /** Returns null for a method without a lock. */
  @Nullable LockAdvice find(Method called, Class<?> beanClass) {
    return AnnotatedMethods.find(of(beanClass), called, beanClass);
  }

  private Map<Method, LockAdvice> scan(Class<?> beanClass) {
    Map<Method, LockAdvice> found = new HashMap<>();
    Set<String> problems = new TreeSet<>();
    AnnotatedMethods.of(beanClass, CacheLock.class)
        .forEach(
            (method, annotation) -> {
              // Its parameters have the names and marks that the annotation's author saw.
              var annotated = (Method) requireNonNull(annotation.getSource());
              var locked =
                  new LockedMethod(
                      Proxy.isProxyClass(beanClass) ? method.getDeclaringClass() : beanClass,
                      method,
                      annotation.synthesize(),
                      position ->
                          annotated.getParameters()[position].isAnnotationPresent(CacheKey.class),
                      this::fillPlaceholders);
              List<String> faults = faults(locked);
              MethodExpression key =
                  locked.keyExpression == null
                      ? null
                      : MethodExpression.parse(
                          locked.keyExpression, "key", annotated, /* resultType= */ null, faults);
              faults.forEach(fault -> problems.add(locked + ": " + fault));
              found.put(method, new LockAdvice(locked, key, beans));
            });
    if (!problems.isEmpty()) {
      throw new CacheException(
          "Latchkey cannot lock these methods:\n  " + String.join("\n  ", problems));
    }
    return Map.copyOf(found);
  }

  private static List<String> faults(LockedMethod locked) {
    List<String> faults = new ArrayList<>(locked.faults());
    AnnotatedMethods.checkInterceptable(locked.method, faults);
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
    return faults;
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
