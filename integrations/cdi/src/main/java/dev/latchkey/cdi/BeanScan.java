package dev.latchkey.cdi;

import jakarta.inject.Inject;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.jspecify.annotations.Nullable;

/**
 * Finds a bean class's cached methods, and the annotations on it that cannot work.
 *
 * <p>Inheritance follows Jakarta Annotations: a class's annotation stands for one on each method
 * that the class declares, a method's own replaces it, and an override inherits nothing.
 */
final class BeanScan {
  static final Set<Class<? extends Annotation>> OPERATIONS =
      Set.of(CacheResult.class, CachePut.class, CacheRemove.class, CacheRemoveAll.class);

  final Class<?> beanClass;
  final LockScan locks;

  private final Map<AnnotatedElement, Collection<Annotation>> altered;
  private final MethodHierarchy hierarchy;
  private final Map<Method, CachedMethod<?>> cached = new HashMap<>();
  private final Set<Method> annotated = new HashSet<>();
  private final List<String> problems = new ArrayList<>();

  /**
   * Scans a class.
   *
   * @param altered the annotations that the container sees in place of an element's own
   */
  BeanScan(Class<?> beanClass, Map<AnnotatedElement, Collection<Annotation>> altered) {
    this.beanClass = beanClass;
    this.altered = altered;
    hierarchy = new MethodHierarchy(beanClass);
    hierarchy.methods().forEach(this::read);
    if (!cached.isEmpty()) {
      hierarchy.coverBridges(cached);
    }
    hierarchy.methods().forEach(this::checkAbstract);
    locks = new LockScan(beanClass, hierarchy, this::annotationsOf, cached, problems);
    if (annotated.isEmpty() && !operations(annotationsOf(beanClass)).isEmpty()) {
      problems.add(
          beanClass.getName()
              + ": the class's caching annotation fits no method that it declares. Annotate the"
              + " methods.");
    }
  }

  /** Returns the scan of a class that has caching or locking annotations, right or wrong. */
  static Optional<BeanScan> ifAnnotated(
      Class<?> type, Map<AnnotatedElement, Collection<Annotation>> altered) {
    try {
      return Optional.of(new BeanScan(type, altered))
          .filter(
              scan ->
                  !scan.cached.isEmpty()
                      || !scan.locks.methods.isEmpty()
                      || !scan.problems.isEmpty());
    } catch (LinkageError | TypeNotPresentException incomplete) {
      // The container skips a scanned class whose dependencies are missing, and so must we.
      return Optional.empty();
    }
  }

  static boolean isOperation(Annotation annotation) {
    return OPERATIONS.contains(annotation.annotationType());
  }

  static boolean isAnnotated(AnnotatedElement element) {
    return OPERATIONS.stream().anyMatch(element::isAnnotationPresent);
  }

  /** Returns why no interceptor can run around the method, if none can. */
  static Optional<String> notInterceptable(Class<?> beanClass, Method method) {
    int barred = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
    if (barred != 0) {
      return Optional.of("CDI cannot intercept a " + Modifier.toString(barred) + " method.");
    }
    return Modifier.isFinal(beanClass.getModifiers())
        ? Optional.of("CDI cannot intercept a method of a final class.")
        : Optional.empty();
  }

  /** Returns whether any method is annotated, even one whose override is not. */
  boolean inheritsAnnotation() {
    return hierarchy.methods().stream().anyMatch(BeanScan::isAnnotated);
  }

  /** Makes a problem of each cached method that the container would silently not intercept. */
  void refuseUnbound(Predicate<Method> unbound, String reason) {
    cached.values().stream()
        .distinct()
        .filter(method -> unbound.test(method.getMethod()))
        .forEach(method -> problems.add(method + ": " + reason));
  }

  /** Returns the methods to intercept, which have no problem of their own. */
  Map<Method, CachedMethod<?>> cached() {
    return cached;
  }

  List<String> problems() {
    return problems;
  }

  private void read(Method method) {
    List<Annotation> operations = operations(annotationsOf(method));
    if (operations.isEmpty()) {
      operations =
          operations(annotationsOf(method.getDeclaringClass())).stream()
              .filter(operation -> fits(operation, method))
              .toList();
    }
    if (operations.isEmpty() || !hierarchy.implementation(method).equals(method)) {
      return;
    }
    annotated.add(method);
    var found =
        new CachedMethod<>(
            beanClass, method, this::annotationsOf, operations.get(0), defaultsFor(method));
    List<String> faults = faults(found);
    if (operations.size() > 1) {
      faults.add("it has " + operations.size() + " caching annotations, and JCache allows one.");
    }
    faults.forEach(fault -> problems.add(found + ": " + fault));
    if (faults.isEmpty()) {
      cached.put(method, found);
    }
  }

  /** Whether a class's annotation means anything for the method. */
  private boolean fits(Annotation operation, Method method) {
    if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0
        || has(method, Inject.class)
        || Stream.of(Object.class.getDeclaredMethods())
            .anyMatch(ofObject -> MethodHierarchy.sameSignature(ofObject, method))) {
      return false;
    }
    if (operation instanceof CachePut) {
      return Stream.of(method.getParameters())
          .anyMatch(parameter -> has(parameter, CacheValue.class));
    }
    return !hasNothingToCache(operation, method);
  }

  private static boolean hasNothingToCache(Annotation operation, Method method) {
    return operation instanceof CacheResult result
        && method.getReturnType() == void.class
        && result.exceptionCacheName().isEmpty();
  }

  private List<String> faults(CachedMethod<?> found) {
    List<String> faults = new ArrayList<>();
    Annotation operation = found.getCacheAnnotation();
    notInterceptable(beanClass, found.getMethod()).ifPresent(faults::add);
    if (hasNothingToCache(operation, found.getMethod())) {
      faults.add("@CacheResult needs a result, but the method is void.");
    }
    int values = found.valueParameters.size();
    if (operation instanceof CachePut && values != 1) {
      faults.add("@CachePut needs one @CacheValue parameter, but there are " + values + ".");
    } else if (!(operation instanceof CachePut) && values != 0) {
      faults.add("@CacheValue belongs only on a @CachePut method.");
    }
    if (found.valueParameters.stream().anyMatch(value -> value.has(CacheKey.class))) {
      faults.add("a parameter cannot be both @CacheKey and @CacheValue.");
    }
    return faults;
  }

  /** An annotation on a method without a body would otherwise do nothing, in silence. */
  private void checkAbstract(Method method) {
    if (Modifier.isAbstract(method.getModifiers())
        && !operations(List.of(method.getAnnotations())).isEmpty()
        && !annotated.contains(hierarchy.implementation(method))) {
      problems.add(
          CachedMethod.name(method.getDeclaringClass(), method)
              + ": the annotation of an abstract method is not inherited. Move it to the method in "
              + beanClass.getName()
              + ".");
    }
  }

  /** Returns the declaring class's defaults, or else those of its lowest subclass that has any. */
  private @Nullable CacheDefaults defaultsFor(Method method) {
    Class<?> declarer = method.getDeclaringClass();
    return Stream.concat(
            Stream.of(declarer), hierarchy.types().stream().filter(declarer::isAssignableFrom))
        .flatMap(type -> annotationsOf(type).stream())
        .filter(CacheDefaults.class::isInstance)
        .map(CacheDefaults.class::cast)
        .findFirst()
        .orElse(null);
  }

  private Collection<Annotation> annotationsOf(AnnotatedElement element) {
    Collection<Annotation> annotations = altered.get(element);
    return annotations != null ? annotations : List.of(element.getAnnotations());
  }

  private boolean has(AnnotatedElement element, Class<? extends Annotation> kind) {
    return annotationsOf(element).stream().anyMatch(kind::isInstance);
  }

  private static List<Annotation> operations(Collection<Annotation> annotations) {
    return annotations.stream().filter(BeanScan::isOperation).toList();
  }
}
