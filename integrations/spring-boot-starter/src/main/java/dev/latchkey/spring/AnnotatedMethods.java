package dev.latchkey.spring;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Finds the methods of a bean class that have one of Latchkey's annotations. */
final class AnnotatedMethods {
  private AnnotatedMethods() {}

  static <A extends Annotation> Map<Method, MergedAnnotation<A>> of(
      Class<?> beanClass, Class<A> type) {
    MethodIntrospector.MetadataLookup<MergedAnnotation<A>> lookup =
        method -> {
          var annotation = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(type);
          return annotation.isPresent() ? annotation : null;
        };
    try {
      return mentions(beanClass, type)
          ? MethodIntrospector.selectMethods(beanClass, lookup)
          : Map.of();
    } catch (IllegalStateException | LinkageError namesAnAbsentClass) {
      return Map.of(); // Spring cannot read or proxy any of its methods either.
    }
  }

  /** Returns what is known of a method that was called, perhaps through an interface. */
  static <T> @Nullable T find(Map<Method, T> known, Method called, Class<?> beanClass) {
    T found = known.get(called);
    return found != null || known.isEmpty()
        ? found
        : known.get(AopUtils.getMostSpecificMethod(called, beanClass));
  }

  static void checkInterceptable(Method method, List<String> faults) {
    int barred = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
    if (barred != 0) {
      faults.add("Spring cannot intercept a " + Modifier.toString(barred) + " method.");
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
}
