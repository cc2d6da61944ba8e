package dev.latchkey.cdi;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/**
 * The default key of an annotated method. Two keys are equal when {@code Arrays.deepEquals} holds
 * for their arguments. It keeps no hash code, so it means the same in every process.
 *
 * @param parameters the key arguments in order, which may be null. An array is replaced by an
 *     immutable value with its contents.
 */
public record ParameterKey(List<@Nullable Object> parameters) implements GeneratedCacheKey {

  /** Creates a key that later changes to the list, or to arrays in it, do not affect. */
  public ParameterKey {
    parameters = parameters.stream().map(ParameterKey::byValue).toList();
  }

  /** Returns the key of a call with these key arguments. Cast a lone array to {@code Object}. */
  public static ParameterKey of(@Nullable Object... arguments) {
    return new ParameterKey(Arrays.asList(arguments));
  }

  private static @Nullable Object byValue(@Nullable Object argument) {
    if (argument == null || !argument.getClass().isArray()) {
      return argument;
    }
    return new ArrayValue(
        argument instanceof Object[] ? "Object" : argument.getClass().componentType().getName(),
        IntStream.range(0, Array.getLength(argument))
            .mapToObj(i -> byValue(Array.get(argument, i)))
            .toList());
  }

  /** An array's contents. The kind keeps {@code int[]} apart from {@code Integer[]}. */
  record ArrayValue(String kind, List<@Nullable Object> elements) implements Serializable {
    ArrayValue {
      // One class of list, however it was built, so that equal keys are encoded alike.
      elements = elements.stream().toList();
    }
  }
}
