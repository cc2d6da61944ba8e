package dev.latchkey.spring;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ObjectUtils;

/**
 * The expressions of one {@link CacheTags} or {@link CacheEvictTags}.
 *
 * @param methodName names the method in messages
 */
record TagExpressions(
    List<MethodExpression> expressions, String methodName, Class<?> beanClass, BeanFactory beans) {

  /**
   * Returns the tags of one call.
   *
   * @param onFailure hears of each expression that fails. Unless it throws, the others still count.
   */
  List<String> evaluate(
      CacheOperationInvocationContext<?> call,
      @Nullable Object result,
      Consumer<RuntimeException> onFailure) {
    List<String> tags = new ArrayList<>();
    for (MethodExpression each : expressions) {
      try {
        if (result != null || !each.usesResult()) {
          add(each.evaluate(call.getTarget(), beanClass, call.getArgs(), result, beans), tags);
        }
      } catch (RuntimeException e) {
        String text = each.expression().getExpressionString();
        onFailure.accept(
            new CacheException(
                "%s: its tag %s cannot be evaluated. %s"
                    .formatted(methodName, text, e.getMessage()),
                e));
      }
    }
    return tags;
  }

  @Override
  public String toString() {
    return methodName;
  }

  private static void add(@Nullable Object evaluated, List<String> tags) {
    Object value = ObjectUtils.unwrapOptional(evaluated);
    if (value instanceof Iterable<?> several && !(value instanceof Path)) {
      several.forEach(each -> add(each, tags));
    } else if (ObjectUtils.isArray(value)) {
      add(CollectionUtils.arrayToList(value), tags);
    } else if (value != null) {
      if (!(value instanceof String)
          && ClassUtils.getMethod(value.getClass(), "toString").getDeclaringClass()
              == Object.class) {
        throw new IllegalArgumentException(
            value.getClass().getName() + " has no toString, so no other call would give that tag.");
      }
      tags.add(value.toString());
    }
  }
}
