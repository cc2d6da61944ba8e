package dev.latchkey.internal.classmodel;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Hands an object's fields to a sink in one composed call, with no array and no boxing. */
public final class FieldVisitor {
  private final MethodHandle visit;

  /**
   * Composes the visit of these fields, in order.
   *
   * @param acceptors gives {@code (S sink, T value) void} for a field of type T
   * @throws IllegalAccessException if a field has not been opened
   */
  public FieldVisitor(List<Field> fields, Function<Class<?>, MethodHandle> acceptors)
      throws IllegalAccessException {
    List<MethodHandle> steps = new ArrayList<>();
    for (Field field : fields) {
      MethodHandle accept =
          acceptors
              .apply(field.getType())
              .asType(MethodType.methodType(void.class, Object.class, field.getType()));
      steps.add(MethodHandles.collectArguments(accept, 1, FieldHandles.read(field, null, null)));
    }
    visit = FieldHandles.inOrder(steps);
  }

  public void visit(Object source, Object sink) throws Throwable {
    visit.invokeExact(sink, source, (Object) null);
  }
}
