package dev.latchkey.internal.copy;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes the method handles that templates are composed of. Unless it says otherwise, a handle in
 * this package has the type of {@link Code#copy}.
 *
 * <p>The JIT takes what a handle is bound to, and what a lambda has captured, for constants. So a
 * lambda that calls a captured handle is compiled with that handle inlined, which would not happen
 * if it read the handle from a field. But HotSpot inlines lambdas of one type only two deep, since
 * it takes the adapter that they share for recursion. So the outermost and innermost are not {@link
 * Code}.
 */
final class Handles {
  /** Copies one part, or one object with all its parts. */
  interface Code {
    @Nullable Object copy(Object source, CopyPass pass) throws Throwable;
  }

  /** Copies the part at an index of the source into the copy, and returns that. */
  interface Round {
    Object copy(Object copy, int index, Object source, CopyPass pass) throws Throwable;
  }

  private static final MethodType COPY = methodType(Object.class, Object.class, CopyPass.class);
  private static final MethodHandle CODE = method(Code.class, "copy", COPY);
  private static final MethodHandle ROUND =
      method(Round.class, "copy", COPY.insertParameterTypes(0, Object.class, int.class));
  private static final MethodHandle APPLY =
      method(UnaryOperator.class, "apply", methodType(Object.class, Object.class));
  private static final MethodHandle COUNT =
      method(ToIntFunction.class, "applyAsInt", methodType(int.class, Object.class));
  private static final MethodHandle TEST =
      method(Predicate.class, "test", methodType(boolean.class, Object.class));

  /** Returns the part itself. */
  static final MethodHandle SHARE =
      MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, CopyPass.class);

  private Handles() {}

  static MethodHandle of(Code code) {
    return CODE.bindTo(code);
  }

  /** Composes a copy that has no parts, and needs no pass. */
  static MethodHandle ofLeaf(UnaryOperator<Object> copier) {
    return MethodHandles.dropArguments(APPLY.bindTo(copier), 1, CopyPass.class);
  }

  /**
   * Composes a copy that is begun and then goes through that many rounds. A loop in a lambda would
   * be too big for the JIT to inline, and would then make a call for each part.
   */
  static MethodHandle loop(ToIntFunction<Object> rounds, Code begin, Round round) {
    return MethodHandles.countedLoop(COUNT.bindTo(rounds), of(begin), ROUND.bindTo(round));
  }

  /** Returns {@code (Object) boolean}. */
  static MethodHandle test(Predicate<@Nullable Object> predicate) {
    return TEST.bindTo(predicate);
  }

  /** Returns {@code (Object) boolean}, which tests for exactly this class. */
  static MethodHandle isOf(Class<?> type) {
    return test(part -> part != null && part.getClass() == type);
  }

  /** Takes a handle whose pass is an {@code Object}, as {@code classmodel} composes them. */
  static MethodHandle typed(MethodHandle erased) {
    return erased.asType(COPY);
  }

  static MethodHandle method(Class<?> owner, String name, MethodType type) {
    try {
      return MethodHandles.lookup().findVirtual(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner.getName() + "." + name, e);
    }
  }
}
