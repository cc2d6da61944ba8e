package dev.latchkey.internal.classmodel;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record or a lambda. Only the constructor can set their fields. */
public final class RecordShape extends ClassShape {
  /** Read through its field, or through its accessor where the package is not open. */
  private record Component(Field field, @Nullable Method accessor, boolean boxing) {
    Object read(Object source) throws ReflectiveOperationException {
      return accessor == null ? field.get(source) : accessor.invoke(source, NO_PARTS);
    }

    boolean isPart() {
      return boxing || !field.getType().isPrimitive();
    }
  }

  private final Constructor<?> constructor;
  private final Component[] components;
  private final Component[] references;
  private final @Nullable MethodHandle readResolve;

  /** Composed on first use. Threads may race for it, and handles are immutable. */
  private @Nullable MethodHandle getter;

  /** Whether the declared types alone prove every instance deeply immutable. */
  public final boolean alwaysImmutable;

  private RecordShape(
      Constructor<?> constructor, List<Component> components, @Nullable MethodHandle readResolve) {
    super(
        HeapLayout.instance(constructor.getDeclaringClass()),
        /* weigher= */ null,
        List.of(readResolve == null ? Trait.IMMUTABLE : Trait.RESOLVES));
    this.constructor = constructor;
    this.components = components.toArray(Component[]::new);
    this.references = components.stream().filter(Component::isPart).toArray(Component[]::new);
    this.readResolve = readResolve;
    this.alwaysImmutable =
        immutable && Arrays.stream(references).allMatch(c -> isShared(c.field.getType()));
  }

  /** Returns null if the class is out of reach. With boxing, primitives are parts too. */
  static @Nullable RecordShape of(Class<?> type, boolean boxing)
      throws ReflectiveOperationException {
    List<Field> fields = new ArrayList<>();
    if (type.isRecord()) {
      for (var component : type.getRecordComponents()) {
        fields.add(type.getDeclaredField(component.getName()));
      }
    } else {
      fields.addAll(ClassAccess.allFields(type));
    }
    List<Component> components = new ArrayList<>();
    for (Field field : fields) {
      if (ClassAccess.tryOpen(field)) {
        components.add(new Component(field, null, boxing));
        continue;
      }
      Method accessor = type.isRecord() ? type.getMethod(field.getName()) : null;
      if (accessor == null || !ClassAccess.tryOpen(accessor)) {
        return null;
      }
      components.add(new Component(field, accessor, boxing));
    }
    Constructor<?> constructor =
        type.getDeclaredConstructor(fields.stream().map(Field::getType).toArray(Class<?>[]::new));
    return ClassAccess.tryOpen(constructor)
        ? new RecordShape(constructor, components, ClassAccess.readResolve(type))
        : null;
  }

  private static boolean isShared(Class<?> declared) {
    if (!Modifier.isFinal(declared.getModifiers()) || !ClassAccess.isJdk(declared)) {
      return declared.isEnum();
    }
    ClassShape shape = declared.isArray() ? null : JdkValues.shapeOf(declared);
    return shape != null && shape.shared;
  }

  List<Field> partFields() {
    return Arrays.stream(references).map(Component::field).toList();
  }

  public int partCount() {
    return references.length;
  }

  @Override
  public Object[] parts(Object source) throws ReflectiveOperationException {
    MethodHandle step = getter;
    if (step == null) {
      List<MethodHandle> reads = new ArrayList<>();
      for (Component each : references) {
        reads.add(FieldHandles.read(each.field, each.accessor, /* filter= */ null));
      }
      step = FieldHandles.moveToArray(reads);
      getter = step;
    }
    Object[] parts = new Object[references.length];
    FieldHandles.run(step, parts, source, null);
    return parts;
  }

  @Override
  public @Nullable Object build(Object source, Object[] parts) throws ReflectiveOperationException {
    Object[] arguments = new Object[components.length];
    for (int i = 0, part = 0; i < arguments.length; i++) {
      arguments[i] = components[i].isPart() ? parts[part++] : components[i].read(source);
    }
    return ClassAccess.applyHook(readResolve, constructor.newInstance(arguments));
  }

  /**
   * Composes what {@link ObjectShape#copier} does, through the constructor.
   *
   * @param needed {@code (Object context) boolean}, asked after the filters. If not, the copy is
   *     null.
   */
  public MethodHandle copier(@Nullable MethodHandle[] filters, MethodHandle needed)
      throws IllegalAccessException {
    List<MethodHandle> reads = new ArrayList<>();
    int part = 0;
    for (Component each : components) {
      reads.add(
          FieldHandles.read(each.field, each.accessor, each.isPart() ? filters[part++] : null));
    }
    return FieldHandles.constructing(constructor, reads, needed);
  }

  @Override
  public String pathStep(Object source, int index) {
    return "." + references[index].field.getName();
  }
}
