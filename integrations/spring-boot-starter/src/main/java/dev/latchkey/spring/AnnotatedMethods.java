package dev.latchkey.spring;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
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
    if (!AnnotationUtils.isCandidateClass(beanClass, type)) {
      return Map.of();
    }
    MethodIntrospector.MetadataLookup<MergedAnnotation<A>> lookup =
        method -> {
          var annotation = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(type);
          return annotation.isPresent() ? annotation : null;
        };
    try {
      return MethodIntrospector.selectMethods(beanClass, lookup);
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
}
