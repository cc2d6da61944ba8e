package dev.latchkey.cdi;

import dev.latchkey.internal.methodlock.LockedMethod;
import dev.latchkey.locking.CacheLock;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.cache.annotation.CacheKey;
import org.jspecify.annotations.Nullable;

/** The part of a {@link BeanScan} that finds the {@link CacheLock} methods, and their mistakes. */
final class LockScan {
  /** The methods to intercept, which have no problem of their own. */
  final Map<Method, LockedMethod> methods = new HashMap<>();

  private final Class<?> beanClass;
  private final Function<AnnotatedElement, Collection<Annotation>> annotationsOf;
  private final List<String> problems;

  /** Scans a class, and adds to its problems. */
  LockScan(
      Class<?> beanClass,
      MethodHierarchy hierarchy,
      Function<AnnotatedElement, Collection<Annotation>> annotationsOf,
      Map<Method, CachedMethod<?>> cached,
      List<String> problems) {
    this.beanClass = beanClass;
    this.annotationsOf = annotationsOf;
    this.problems = problems;
    for (Method method : hierarchy.methods()) {
      CacheLock annotation = annotationOf(method);
      if (annotation == null) {
        continue;
      }
      Method implementation = hierarchy.implementation(method);
      if (implementation.equals(method)) {
        read(method, annotation, cached.get(method));
      } else if (annotationOf(implementation) == null) {
        // It would run unlocked, in silence.
        problems.add(
            CachedMethod.name(method.getDeclaringClass(), method)
                + ": @CacheLock is not inherited by an override. Put it on the method in "
                + implementation.getDeclaringClass().getName()
                + ".");
      }
    }
    if (!methods.isEmpty()) {
      hierarchy.coverBridges(methods);
    }
  }

  /** For Quarkus, which would silently not intercept them. */
  void refuseDefaultMethods() {
    methods.values().stream()
        .distinct()
        .filter(locked -> locked.method.isDefault())
        .forEach(
            locked ->
                problems.add(
                    locked
                        + ": Quarkus does not lock a default method. Override it, with its @CacheLock."));
  }

  private void read(Method method, CacheLock annotation, @Nullable CachedMethod<?> cached) {
    var locked =
        new LockedMethod(
            beanClass,
            method,
            annotation,
            position ->
                annotationsOf.apply(method.getParameters()[position]).stream()
                    .anyMatch(CacheKey.class::isInstance),
            UnaryOperator.identity());
    List<String> faults = new ArrayList<>(locked.faults());
    BeanScan.notInterceptable(beanClass, method).ifPresent(faults::add);
    if (locked.keyExpression != null) {
      faults.add(
          "CDI has no expressions for a key. Mark its parameters with @CacheKey, or put a constant in single quotes.");
    }
    if (Flow.Publisher.class.isAssignableFrom(method.getReturnType())) {
      faults.add("@CacheLock cannot follow a publisher. Return a Uni or a CompletionStage.");
    }
    if (cached != null && cached.getCacheName().equals(locked.cacheName)) {
      faults.add(locked.cacheSharedFault());
    }
    faults.forEach(fault -> problems.add(locked + ": " + fault));
    if (faults.isEmpty()) {
      methods.put(method, locked);
    }
  }

  private @Nullable CacheLock annotationOf(Method method) {
    return annotationsOf.apply(method).stream()
        .filter(CacheLock.class::isInstance)
        .map(CacheLock.class::cast)
        .findFirst()
        .orElse(null);
  }
}
