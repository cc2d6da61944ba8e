package dev.latchkey.spring;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.springframework.boot.util.LambdaSafe;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Calls the application's cache customizers, whose interfaces moved in Spring Boot 4. */
final class BootCustomizers {
  private static final List<String> PACKAGES =
      List.of(
          "org.springframework.boot.autoconfigure.cache.",
          "org.springframework.boot.cache.autoconfigure.");

  private BootCustomizers() {}

  /** Passes the target to each bean with that interface whose type argument, if any, accepts it. */
  static void apply(ApplicationContext context, String interfaceName, Object target) {
    ClassLoader loader = context.getClassLoader();
    for (String prefix : PACKAGES) {
      if (ClassUtils.isPresent(prefix + interfaceName, loader)) {
        apply(context, ClassUtils.resolveClassName(prefix + interfaceName, loader), target);
      }
    }
  }

  private static <C> void apply(ApplicationContext context, Class<C> type, Object target) {
    Method customize =
        Objects.requireNonNull(ReflectionUtils.findMethod(type, "customize", (Class<?>[]) null));
    LambdaSafe.callbacks(type, context.getBeanProvider(type).orderedStream().toList(), target)
        .invoke(customizer -> ReflectionUtils.invokeMethod(customize, customizer, target));
  }
}
