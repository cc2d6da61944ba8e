package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.latchkey.internal.cache.NamespaceTags;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
  final AnnotatedMethods<TagExpressions> methods =
      new AnnotatedMethods<>(
          List.of(CacheTags.class, CacheEvictTags.class),
          this::read,
          "Latchkey cannot use the tags of these methods:");

  /** Those of the context's managers, of which there is usually one. */
  final Supplier<List<NamespaceTags>> namespaces;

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

  /** Returns the {@link CacheTags} of the method that is being called, if it has any. */
  @Nullable TagExpressions givenBy(CacheOperationInvocationContext<?> call) {
    return find(CacheTags.class, call);
  }

  /** Returns the {@link CacheEvictTags} of a method that is known to have it. */
  TagExpressions evictedBy(CacheOperationInvocationContext<?> call) {
    return requireNonNull(find(CacheEvictTags.class, call));
  }

  /** The target may be a proxy itself, with interfaces that its own target does not have. */
  private @Nullable TagExpressions find(
      Class<? extends Annotation> type, CacheOperationInvocationContext<?> call) {
    Class<?> outer = call.getTarget().getClass();
    Class<?> inner = AopProxyUtils.ultimateTargetClass(call.getTarget());
    TagExpressions found = methods.find(type, call.getMethod(), inner);
    return found != null || inner == outer ? found : methods.find(type, call.getMethod(), outer);
  }

  private TagExpressions read(AnnotatedMethods.Use use) {
    checkCompany(use.method(), use.beanClass(), use.annotation().getType(), use.faults());
    Class<?> resultType = resultType(use.method(), use.beanClass(), use.annotation());
    List<MethodExpression> expressions =
        Stream.of(use.annotation().getStringArray("value"))
            .map(
                text ->
                    MethodExpression.parse(
                        text, "tag", use.declaration(), resultType, use.faults()))
            .filter(Objects::nonNull)
            .toList();
    return new TagExpressions(expressions, nameOf(use.method()), use.beanClass(), beans);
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
