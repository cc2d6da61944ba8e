package dev.latchkey.cdi;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.methodlock.LockedMethod;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** All that a container's beans ask of caches, and what is wrong with it. */
final class CacheDeployment {
  private final Map<Class<?>, Map<Method, CachedMethod<?>>> methods = new ConcurrentHashMap<>();
  private final Map<Class<?>, Map<Method, LockedMethod>> locked = new ConcurrentHashMap<>();
  private final Map<String, CacheTypes> types = new ConcurrentHashMap<>();
  private final Set<Class<?>> users = ConcurrentHashMap.newKeySet();

  @GuardedBy("this")
  private final Set<String> problems = new TreeSet<>();

  static Optional<String> cacheName(Collection<Annotation> qualifiers) {
    return qualifiers.stream()
        .filter(NamedCache.class::isInstance)
        .map(qualifier -> ((NamedCache) qualifier).value())
        .findFirst();
  }

  synchronized void add(BeanScan scan) {
    problems.addAll(scan.problems());
    methods.put(scan.beanClass, scan.cached());
    locked.put(scan.beanClass, scan.locks.methods);
    users.add(scan.beanClass);
  }

  /** Takes note of an injection point, if it names a cache. */
  synchronized void add(Member member, Type type, Collection<Annotation> qualifiers) {
    String name = cacheName(qualifiers).orElse(null);
    if (name == null) {
      return;
    }
    users.add(member.getDeclaringClass());
    CacheTypes wanted = CacheTypes.of(type);
    CacheTypes elsewhere = typesOf(name);
    if (name.isBlank()) {
      problems.add(member + ": @NamedCache needs a name.");
    } else if (!wanted.agreesWith(elsewhere)) {
      problems.add(
          "%s: cache '%s' is injected as %s here, and as %s elsewhere."
              .formatted(member, name, wanted, elsewhere));
    }
    types.put(name, elsewhere.narrowedBy(wanted));
  }

  /** Returns null for a method that is intercepted only for its class, or for what it overrides. */
  @Nullable CachedMethod<?> method(Class<?> targetClass, Method called) {
    return methods.computeIfAbsent(written(targetClass), CacheDeployment::scanLate).get(called);
  }

  /** Returns null for a method that is intercepted only for what it overrides. */
  @Nullable LockedMethod lockedMethod(Class<?> targetClass, Method called) {
    return locked
        .computeIfAbsent(written(targetClass), type -> checkedScan(type).locks.methods)
        .get(called);
  }

  List<LockedMethod> lockedMethods() {
    return locked.values().stream().flatMap(ofBean -> ofBean.values().stream()).toList();
  }

  /** Containers intercept through a generated subclass. */
  private static Class<?> written(Class<?> targetClass) {
    return targetClass.isSynthetic() ? written(targetClass.getSuperclass()) : targetClass;
  }

  private static BeanScan checkedScan(Class<?> type) {
    var scan = new BeanScan(type, Map.of());
    if (!scan.problems().isEmpty()) {
      throw refusal(scan.problems());
    }
    return scan;
  }

  /** The class of an instance that is no bean may be unknown until its first call. */
  private static Map<Method, CachedMethod<?>> scanLate(Class<?> type) {
    BeanScan scan = checkedScan(type);
    if (scan.cached().isEmpty() && !scan.inheritsAnnotation()) {
      throw refusal(
          List.of(type.getName() + ": its caching annotations must be written in the class."));
    }
    return scan.cached();
  }

  /** Returns the classes that have cached methods or are injected with caches. */
  Set<Class<?>> users() {
    return users;
  }

  /** Returns the types that the injection points of a cache have agreed on. */
  CacheTypes typesOf(String cacheName) {
    return types.getOrDefault(cacheName, CacheTypes.ANY);
  }

  /** Checks the beans against each other, and throws if they have any problem. */
  synchronized void validate(UserBeans userBeans) {
    List<CachedMethod<?>> all =
        methods.values().stream().flatMap(ofBean -> ofBean.values().stream()).toList();
    for (CachedMethod<?> method : all) {
      problems.addAll(
          method
              .helpers()
              .flatMap(type -> userBeans.problemWith(type).stream())
              .map(problem -> method + ": " + problem)
              .toList());
    }
    List<CachedMethod<?>> byName = all.stream().filter(m -> m.customFactory().isEmpty()).toList();
    Set<String> names = byName.stream().map(CachedMethod::getCacheName).collect(toSet());
    Set<String> resultCaches =
        byName.stream()
            .filter(method -> method.getCacheAnnotation() instanceof CacheResult)
            .map(CachedMethod::getCacheName)
            .collect(toSet());
    for (CachedMethod<?> method : byName) {
      checkKeyType(method);
      String exceptionCache = method.exceptionCacheName().orElse(null);
      if (exceptionCache != null && resultCaches.contains(exceptionCache)) {
        problems.add(
            "%s: cache '%s' holds results, so exceptions need another."
                .formatted(method, exceptionCache));
      }
      String ofDeclarer =
          CachedMethod.name(method.getMethod().getDeclaringClass(), method.getMethod());
      if (method.hasDefaultName()
          && names.contains(ofDeclarer)
          && !resultCaches.contains(ofDeclarer)
          && method.getCacheAnnotation() instanceof CacheResult) {
        problems.add(
            ("%s: an inherited method's cache is named after the bean, so changes to '%s' would"
                    + " miss it. Give both a cacheName.")
                .formatted(method, ofDeclarer));
      }
    }
    if (!problems.isEmpty()) {
      throw refusal(problems);
    }
  }

  static DeploymentException refusal(Collection<String> problems) {
    return new DeploymentException(
        "Latchkey cannot deploy these uses of caches:\n  " + String.join("\n  ", problems));
  }

  @GuardedBy("this")
  private void checkKeyType(CachedMethod<?> method) {
    Class<?> key = typesOf(method.getCacheName()).key();
    if (method.hasKey()
        && method.customGenerator().isEmpty()
        && !key.isAssignableFrom(ParameterKey.class)) {
      problems.add(
          "%s: its keys are ParameterKey, but cache '%s' is injected with keys of %s."
              .formatted(method, method.getCacheName(), key.getTypeName()));
    }
  }
}
