package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.latchkey.internal.cache.NamespaceTags;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Finds the methods with {@link CacheTags} or {@link CacheEvictTags}, and refuses wrong ones. */
final class TagScan {

  private record OfClass(Map<Method, TagExpressions> giving, Map<Method, TagExpressions> evicting) {
    Stream<TagExpressions> all() {
      return Stream.concat(giving.values().stream(), evicting.values().stream());
    }
  }

  /** Those of the context's managers, of which there is usually one. */
  final Supplier<List<NamespaceTags>> namespaces;

  private final Map<Class<?>, OfClass> byClass = new ConcurrentHashMap<>();
  private final BeanFactory beans;

  TagScan(BeanFactory beans) {
    this.beans = beans;
    namespaces =
        SingletonSupplier.of(
            () ->
                beans.getBeanProvider(LatchkeyCacheManager.class).stream()
                    .map(
                        manager ->
                            requireNonNull(manager.getCacheManager()).unwrap(NamespaceTags.class))
                    .toList());
  }

  /** Throws all the mistakes of a bean class. */
  void check(Class<?> beanClass) {
    var unused = of(beanClass);
  }

  /** Returns the name of some method that has either annotation, among the classes checked. */
  Optional<String> anyMethod() {
    return byClass.values().stream()
        .flatMap(OfClass::all)
        .map(TagExpressions::methodName)
        .findAny();
  }

  /** Returns the {@link CacheTags} of the method that is being called, if it has any. */
  @Nullable TagExpressions givenBy(CacheOperationInvocationContext<?> call) {
    Class<?> beanClass = AopProxyUtils.ultimateTargetClass(call.getTarget());
    return AnnotatedMethods.find(of(beanClass).giving(), call.getMethod(), beanClass);
  }

  /** Returns the {@link CacheEvictTags} of a method that is known to have it. */
  TagExpressions evictedBy(CacheOperationInvocationContext<?> call) {
    Class<?> beanClass = AopProxyUtils.ultimateTargetClass(call.getTarget());
    return requireNonNull(
        AnnotatedMethods.find(of(beanClass).evicting(), call.getMethod(), beanClass));
  }

  private OfClass of(Class<?> beanClass) {
    OfClass known = byClass.get(beanClass);
    return known != null
        ? known
        : byClass.computeIfAbsent(beanClass, type -> scan(ClassUtils.getUserClass(type)));
  }

  private OfClass scan(Class<?> beanClass) {
    Set<String> problems = new TreeSet<>();
    var found =
        new OfClass(
            scan(beanClass, CacheTags.class, problems),
            scan(beanClass, CacheEvictTags.class, problems));
    if (!problems.isEmpty()) {
      throw new CacheException(
          "Latchkey cannot use the tags of these methods:\n  " + String.join("\n  ", problems));
    }
    return found;
  }

  private Map<Method, TagExpressions> scan(
      Class<?> beanClass, Class<? extends Annotation> type, Set<String> problems) {
    Map<Method, TagExpressions> found = new HashMap<>();
    AnnotatedMethods.of(beanClass, type)
        .forEach(
            (method, annotation) -> {
              List<String> faults = new ArrayList<>();
              AnnotatedMethods.checkInterceptable(method, faults);
              checkCompany(method, beanClass, type, faults);
              Class<?> resultType = resultType(method, beanClass, annotation);
              // Its parameters have the names that the annotation's author saw.
              var annotated = (Method) requireNonNull(annotation.getSource());
              List<MethodExpression> expressions =
                  Stream.of(annotation.getStringArray("value"))
                      .map(
                          text ->
                              MethodExpression.parse(text, "tag", annotated, resultType, faults))
                      .filter(Objects::nonNull)
                      .toList();
              String name = nameOf(method);
              faults.forEach(fault -> problems.add(name + ": " + fault));
              found.put(method, new TagExpressions(expressions, name, beanClass, beans));
            });
    return Map.copyOf(found);
  }

  /** Checks the annotation against the method's other caching annotations. */
  private static void checkCompany(
      Method method, Class<?> beanClass, Class<?> type, List<String> faults) {
    Collection<CacheOperation> springs =
        Objects.requireNonNullElse(
            new TagEviction.Operations().getCacheOperations(method, beanClass), List.of());
    if (type == CacheTags.class
        && springs.stream().allMatch(CacheEvictOperation.class::isInstance)
        && !AnnotatedElementUtils.hasAnnotation(method, CacheResult.class)
        && !AnnotatedElementUtils.hasAnnotation(method, CachePut.class)) {
      faults.add("it caches nothing to tag. Add @Cacheable or @CachePut, or use @CacheEvictTags.");
    } else if (type == CacheEvictTags.class
        && springs.stream()
            .anyMatch(each -> each instanceof CacheableOperation read && read.isSync())) {
      faults.add("Spring allows no eviction beside @Cacheable(sync = true).");
    }
  }

  /** Returns the declared type of {@code #result}, or null if there is none. */
  private static @Nullable Class<?> resultType(
      Method method, Class<?> beanClass, MergedAnnotation<?> annotation) {
    boolean evicts = annotation.getType() == CacheEvictTags.class;
    if (evicts && annotation.getBoolean("beforeInvocation")) {
      return null;
    } else if (TagEviction.returnsSeveral(method)) {
      return evicts ? null : List.class;
    } else if (!evicts && AnnotatedElementUtils.hasAnnotation(method, CachePut.class)) {
      return Object.class; // JCache's annotation caches an argument.
    }
    ResolvableType type = ResolvableType.forMethodReturnType(method, beanClass);
    Class<?> raw = type.toClass();
    boolean wraps =
        raw == Optional.class || raw == CompletableFuture.class || AnnotatedCall.isPublisher(raw);
    Class<?> result = wraps ? type.getGeneric(0).toClass() : raw;
    return result == void.class || result == Void.class ? null : result;
  }

  private static String nameOf(Method method) {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(joining(", ", ClassUtils.getQualifiedMethodName(method) + "(", ")"));
  }
}
