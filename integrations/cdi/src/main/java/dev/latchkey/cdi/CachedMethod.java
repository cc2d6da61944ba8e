package dev.latchkey.cdi;

import static java.util.stream.Collectors.joining;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.jspecify.annotations.Nullable;

/** What the annotations say about one method of one bean class, with the defaults filled in. */
final class CachedMethod<A extends Annotation> implements CacheMethodDetails<A> {
  /** A parameter as it was declared. */
  record Parameter(int position, Class<?> type, Set<Annotation> annotations) {
    boolean has(Class<? extends Annotation> kind) {
      return annotations.stream().anyMatch(kind::isInstance);
    }
  }

  /** The attributes that the annotations have in common. */
  private record Attributes(
      String cacheName,
      Class<? extends CacheResolverFactory> factory,
      Class<? extends CacheKeyGenerator> generator) {
    static Attributes of(@Nullable Annotation annotation) {
      if (annotation instanceof CacheResult a) {
        return new Attributes(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
      } else if (annotation instanceof CachePut a) {
        return new Attributes(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
      } else if (annotation instanceof CacheRemove a) {
        return new Attributes(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
      } else if (annotation instanceof CacheRemoveAll a) {
        return new Attributes(a.cacheName(), a.cacheResolverFactory(), CacheKeyGenerator.class);
      } else if (annotation instanceof CacheDefaults a) {
        return new Attributes(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
      }
      return new Attributes("", CacheResolverFactory.class, CacheKeyGenerator.class);
    }

    Attributes or(Attributes defaults) {
      return new Attributes(
          cacheName.isEmpty() ? defaults.cacheName : cacheName,
          factory == CacheResolverFactory.class ? defaults.factory : factory,
          generator == CacheKeyGenerator.class ? defaults.generator : generator);
    }
  }

  final Class<?> beanClass;
  final List<Parameter> parameters;
  final List<Parameter> keyParameters;
  final List<Parameter> valueParameters;

  private final Method method;
  private final Set<Annotation> annotations;
  private final A annotation;
  private final Attributes attributes;
  private final String cacheName;

  CachedMethod(
      Class<?> beanClass,
      Method method,
      Function<AnnotatedElement, Collection<Annotation>> annotationsOf,
      A annotation,
      @Nullable CacheDefaults defaults) {
    this.beanClass = beanClass;
    this.annotation = annotation;
    this.method = method;
    annotations =
        Set.copyOf(
            annotationsOf.apply(method).stream()
                .filter(a -> !(a instanceof CachingBinding || a instanceof LockBinding))
                .toList());
    attributes = Attributes.of(annotation).or(Attributes.of(defaults));
    // Named after the bean's class, or two beans that inherit a method would share their results.
    cacheName = attributes.cacheName().isEmpty() ? name(beanClass, method) : attributes.cacheName();
    parameters =
        IntStream.range(0, method.getParameterCount())
            .mapToObj(
                i ->
                    new Parameter(
                        i,
                        method.getParameterTypes()[i],
                        Set.copyOf(annotationsOf.apply(method.getParameters()[i]))))
            .toList();
    valueParameters = parameters.stream().filter(p -> p.has(CacheValue.class)).toList();
    List<Parameter> marked = parameters.stream().filter(p -> p.has(CacheKey.class)).toList();
    keyParameters =
        marked.isEmpty()
            ? parameters.stream().filter(p -> !p.has(CacheValue.class)).toList()
            : marked;
  }

  /** Names a method as JCache names its default cache. */
  static String name(Class<?> owner, Method method) {
    return Stream.of(method.getParameterTypes())
        .map(Class::getName)
        .collect(joining(",", owner.getName() + "." + method.getName() + "(", ")"));
  }

  @Override
  public Method getMethod() {
    return method;
  }

  @Override
  public Set<Annotation> getAnnotations() {
    return annotations;
  }

  @Override
  public A getCacheAnnotation() {
    return annotation;
  }

  @Override
  public String getCacheName() {
    return cacheName;
  }

  boolean hasDefaultName() {
    return attributes.cacheName().isEmpty();
  }

  Optional<String> exceptionCacheName() {
    return annotation instanceof CacheResult result && !result.exceptionCacheName().isEmpty()
        ? Optional.of(result.exceptionCacheName())
        : Optional.empty();
  }

  boolean hasKey() {
    return !(annotation instanceof CacheRemoveAll);
  }

  Optional<Class<? extends CacheResolverFactory>> customFactory() {
    return attributes.factory() == CacheResolverFactory.class
        ? Optional.empty()
        : Optional.of(attributes.factory());
  }

  Optional<Class<? extends CacheKeyGenerator>> customGenerator() {
    return attributes.generator() == CacheKeyGenerator.class || !hasKey()
        ? Optional.empty()
        : Optional.of(attributes.generator());
  }

  /** Returns the user's classes that a call needs an instance of. */
  Stream<Class<?>> helpers() {
    return Stream.concat(customFactory().stream(), customGenerator().stream());
  }

  @Override
  public String toString() {
    return name(beanClass, method);
  }
}
