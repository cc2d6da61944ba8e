package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/**
 * Finds the methods of each bean class that have some of Latchkey's annotations, and refuses a
 * class with all its mistakes at once.
 *
 * @param <T> what is made of one annotation. Its {@code toString} names the method.
 */
final class AnnotatedMethods<T> {
  /** One annotation on one method, and the list to which its mistakes are added. */
  record Use(
      Class<?> beanClass, Method method, MergedAnnotation<?> annotation, List<String> faults) {

    /** Its parameters have the names and marks that the annotation's author saw. */
    Method declaration() {
      return (Method) requireNonNull(annotation.getSource());
    }
  }

  private record OfClass<T>(Map<Class<?>, Map<Method, T>> byAnnotation) {
    Stream<T> all() {
      return byAnnotation.values().stream().flatMap(methods -> methods.values().stream());
    }
  }

  private final Map<Class<?>, OfClass<T>> byClass = new ConcurrentHashMap<>();
  private final List<Class<? extends Annotation>> types;
  private final Function<Use, T> reader;
  private final String refusal;

  /** The refusal heads the list of a class's mistakes. */
  AnnotatedMethods(
      List<Class<? extends Annotation>> types, Function<Use, T> reader, String refusal) {
    this.types = types;
    this.reader = reader;
    this.refusal = refusal;
  }

  /** Returns what was made of a class's annotations, or throws all their mistakes. */
  List<T> of(Class<?> beanClass) {
    return scanned(beanClass).all().toList();
  }

  /** Scans lazy beans and prototypes too, and returns all that is known. */
  List<T> ofAll(ListableBeanFactory beans) {
    for (String name : beans.getBeanDefinitionNames()) {
      scanned(typeOf(beans, name));
    }
    return byClass.values().stream().distinct().flatMap(OfClass::all).toList();
  }

  /** Returns what is known of a method that was called, perhaps through an interface. */
  @Nullable T find(Class<? extends Annotation> type, Method called, Class<?> beanClass) {
    Map<Method, T> known = scanned(beanClass).byAnnotation().get(type);
    if (known == null) {
      return null;
    }
    T found = known.get(called);
    if (found != null) {
      return found;
    }
    // A proxy's own methods do not tell which of its interfaces' override which.
    Class<?>[] owners =
        Proxy.isProxyClass(beanClass) ? beanClass.getInterfaces() : new Class<?>[] {beanClass};
    for (int i = 0; found == null && i < owners.length; i++) {
      found = known.get(AopUtils.getMostSpecificMethod(called, owners[i]));
    }
    return found;
  }

  private OfClass<T> scanned(Class<?> beanClass) {
    OfClass<T> known = byClass.get(beanClass);
    if (known == null) {
      known = byClass.computeIfAbsent(ClassUtils.getUserClass(beanClass), this::scan);
      byClass.putIfAbsent(beanClass, known);
    }
    return known;
  }

  private OfClass<T> scan(Class<?> beanClass) {
    Map<Class<?>, Map<Method, T>> found = new HashMap<>();
    Set<String> problems = new TreeSet<>();
    for (Class<? extends Annotation> type : types) {
      for (Use use : uses(beanClass, type)) {
        int barred =
            use.method().getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (barred != 0) {
          use.faults().add("Spring cannot intercept a " + Modifier.toString(barred) + " method.");
        }
        T made = reader.apply(use);
        use.faults().forEach(fault -> problems.add(made + ": " + fault));
        found.computeIfAbsent(type, first -> new HashMap<>()).put(use.method(), made);
      }
    }
    if (!problems.isEmpty()) {
      throw new CacheException(refusal + "\n  " + String.join("\n  ", problems));
    }
    return new OfClass<>(Map.copyOf(found));
  }

  private static List<Use> uses(Class<?> beanClass, Class<? extends Annotation> type) {
    MethodIntrospector.MetadataLookup<Use> lookup =
        method -> {
          var annotation = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(type);
          Class<?> owner = Proxy.isProxyClass(beanClass) ? method.getDeclaringClass() : beanClass;
          return annotation.isPresent()
              ? new Use(owner, method, annotation, new ArrayList<>())
              : null;
        };
    try {
      return mentions(beanClass, type)
          ? List.copyOf(MethodIntrospector.selectMethods(beanClass, lookup).values())
          : List.of();
    } catch (IllegalStateException | LinkageError namesAnAbsentClass) {
      return List.of(); // Spring cannot read or proxy any of its methods either.
    }
  }

  /** Spares the start a search of each method's hierarchy in all the beans that have none. */
  private static boolean mentions(@Nullable Class<?> owner, Class<? extends Annotation> type) {
    return owner != null
        && AnnotationUtils.isCandidateClass(owner, type)
        && (Stream.of(owner.getDeclaredMethods())
                .anyMatch(
                    method ->
                        method.getDeclaredAnnotations().length > 0
                            && MergedAnnotations.from(method).isPresent(type))
            || mentions(owner.getSuperclass(), type)
            || Stream.of(owner.getInterfaces()).anyMatch(each -> mentions(each, type)));
  }

  /** Returns a bean's class as far as that is known without creating it. */
  static Class<?> typeOf(BeanFactory beans, String name) {
    try {
      return requireNonNullElse(
          beans.getType(name, /* allowFactoryBeanInit= */ false), Object.class);
    } catch (BeansException lazyAndUnloadable) {
      return Object.class;
    }
  }
}
