package dev.latchkey.internal.classmodel;

import static java.lang.invoke.MethodType.methodType;

import dev.latchkey.internal.catalogue.EmptyConstructors;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Composes method handles that move all the fields of a class in one call. The JIT compiles each
 * into the code that one would write by hand, which reflection's call for each field cannot match.
 *
 * <p>A <i>filter</i> is a handle {@code (Object part, Object context) Object} through which one
 * part passes on its way into the copy.
 */
final class FieldHandles {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  /** A step of a copy: {@code (Object shell, Object source, Object context) void}. */
  private static final MethodType MOVE =
      methodType(void.class, Object.class, Object.class, Object.class);

  private FieldHandles() {}

  /** Returns a step that sets a field of the shell from the source's, through the filter if any. */
  static MethodHandle move(Field field, @Nullable MethodHandle filter)
      throws IllegalAccessException {
    return set(field, read(LOOKUP.unreflectGetter(field), filter));
  }

  /** Returns a step that sets a field of the shell to {@code (Object source, Object context) T}. */
  static MethodHandle set(Field field, MethodHandle value) throws IllegalAccessException {
    Class<?> type = field.getType();
    MethodHandle setter =
        LOOKUP.unreflectSetter(field).asType(methodType(void.class, Object.class, type));
    return MethodHandles.collectArguments(
        setter, 1, value.asType(methodType(type, Object.class, Object.class)));
  }

  /**
   * Returns a step that sets a field of the shell from an {@code Object[]}, which is the context.
   */
  static MethodHandle moveFromArray(Field field, int index) throws IllegalAccessException {
    MethodHandle element =
        MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, index);
    MethodHandle setter =
        LOOKUP.unreflectSetter(field).asType(methodType(void.class, Object.class, Object.class));
    return MethodHandles.dropArguments(
            MethodHandles.filterArguments(setter, 1, element), 1, Object.class)
        .asType(MOVE);
  }

  /**
   * Returns a step that fills an {@code Object[]}, which is the shell, with what each of these
   * {@link #read reads}.
   */
  static MethodHandle moveToArray(List<MethodHandle> reads) {
    List<MethodHandle> moves = new ArrayList<>();
    for (MethodHandle read : reads) {
      MethodHandle element =
          MethodHandles.insertArguments(
              MethodHandles.arrayElementSetter(Object[].class), 1, moves.size());
      MethodHandle boxed = read.asType(read.type().changeReturnType(Object.class));
      moves.add(MethodHandles.collectArguments(element, 1, boxed).asType(MOVE));
    }
    return inOrder(moves);
  }

  /**
   * Returns one step that takes these in order. It nests evenly, as the JIT inlines only so deep.
   */
  static MethodHandle inOrder(List<MethodHandle> steps) {
    if (steps.size() <= 1) {
      return steps.isEmpty() ? MethodHandles.empty(MOVE) : steps.get(0);
    }
    int half = steps.size() / 2;
    return MethodHandles.foldArguments(
        inOrder(steps.subList(half, steps.size())), inOrder(steps.subList(0, half)));
  }

  /**
   * Returns {@code () Object}, which makes a blank instance. Through an empty constructor, the JIT
   * knows the object to be new, and sets its fields without the collector's barriers.
   */
  static MethodHandle blank(Class<?> type, Constructor<?> allocator)
      throws ReflectiveOperationException {
    Constructor<?> empty = EmptyConstructors.of(type);
    if (empty != null && ClassAccess.tryOpen(empty)) {
      return LOOKUP.unreflectConstructor(empty).asType(methodType(Object.class));
    }
    return LOOKUP
        .findStatic(FieldHandles.class, "allocate", methodType(Object.class, Constructor.class))
        .bindTo(allocator);
  }

  /** Returns {@code (Object source, Object context) Object}: allocates a shell and fills it. */
  static MethodHandle allocating(MethodHandle blank, MethodHandle fill) {
    MethodHandle returnShell =
        MethodHandles.dropArguments(
            MethodHandles.identity(Object.class), 1, Object.class, Object.class);
    return MethodHandles.foldArguments(MethodHandles.foldArguments(returnShell, fill), blank);
  }

  /**
   * Returns {@code (Object source, Object context) Object}: reads each argument, and then
   * constructs or, if {@code (Object context) boolean} says that it is not needed, returns null.
   */
  static MethodHandle constructing(
      Constructor<?> constructor, List<MethodHandle> reads, MethodHandle needed)
      throws IllegalAccessException {
    MethodHandle copy = LOOKUP.unreflectConstructor(constructor);
    copy =
        MethodHandles.dropArguments(
            copy.asType(copy.type().changeReturnType(Object.class)),
            reads.size(),
            Object.class,
            Object.class);
    List<Class<?>> beforeContext = copy.type().parameterList().subList(0, reads.size() + 1);
    copy =
        MethodHandles.guardWithTest(
            MethodHandles.dropArguments(needed, 0, beforeContext),
            copy,
            MethodHandles.empty(copy.type()));
    // The outermost fold runs first, so the last argument is folded in first.
    for (int i = reads.size() - 1; i >= 0; i--) {
      copy = MethodHandles.foldArguments(copy, i, reads.get(i));
    }
    return copy;
  }

  /** Returns {@code (Object source, Object context) T} for a field or accessor of type T. */
  static MethodHandle read(Field field, @Nullable Method accessor, @Nullable MethodHandle filter)
      throws IllegalAccessException {
    return read(
        accessor == null ? LOOKUP.unreflectGetter(field) : LOOKUP.unreflect(accessor), filter);
  }

  /** Takes a step. */
  static void run(MethodHandle step, Object shell, Object source, @Nullable Object context) {
    try {
      step.invokeExact(shell, source, context);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("Moving fields throws no checked exception.", e);
    }
  }

  private static MethodHandle read(MethodHandle getter, @Nullable MethodHandle filter) {
    Class<?> type = getter.type().returnType();
    MethodHandle read =
        filter == null
            ? MethodHandles.dropArguments(getter, 1, Object.class)
            : MethodHandles.filterArguments(
                filter, 0, getter.asType(methodType(Object.class, Object.class)));
    return read.asType(methodType(type, Object.class, Object.class));
  }

  /** A constructor that was made for serialization cannot be turned into a handle. */
  @SuppressWarnings("UnusedMethod") // It is looked up by name.
  private static Object allocate(Constructor<?> allocator) throws ReflectiveOperationException {
    return allocator.newInstance(ClassShape.NO_PARTS);
  }
}
