package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.catalogue.TypeRule;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a store that keeps bytes takes apart the instances of one class, and describes them again as
 * {@link PendingObject}s. The rules are those of a copy, except that nothing can be shared.
 */
public final class ClassModel {
  private static final PerClassCache<ClassModel> MODELS =
      new PerClassCache<>(type -> make(type, TypeRule.NONE));

  /**
   * One object in Java's serialized form, which refers to its classes and members by their places
   * in these lists. A null class is the stand-in for members.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record SerializedObject(
      byte[] bytes, List<@Nullable Class<?>> classes, Object[] members) {}

  private final Class<?> type;
  private final ClassShape shape;

  /** A shape whose parts are all the fields, even primitive ones, or else {@link #shape}. */
  private final ClassShape byFields;

  /** Passed to a shape in place of the original. Only a record's must have the right class. */
  private final Object placeholder;

  private final @Nullable MethodHandle writeReplace;
  private final @Nullable MethodHandle readResolve;
  private final SortedMap<String, Object> constants = new TreeMap<>();

  private ClassModel(Class<?> type, TypeRule rule) throws ReflectiveOperationException {
    this.type = type;
    shape =
        type.isHidden() || Proxy.isProxyClass(type)
            ? BuiltShape.refused(
                "a proxy, or a lambda that is not Serializable, has no class that another JVM could find."
                    + " Use a class or enum in its place, or set a value-codec for this cache")
            : CopyPlan.ownShape(type, rule);
    ClassShape boxed = null;
    if (!(shape instanceof BuiltShape)) {
      if (type.isRecord()) {
        boxed = RecordShape.of(type, /* boxing= */ true);
      } else if (ClassAccess.firstClosedClass(type) == null) {
        boxed = ObjectShape.of(type, rule, /* boxing= */ true);
      }
    }
    byFields = boxed == null ? shape : boxed;
    placeholder = type.isRecord() ? ClassAccess.allocator(type).newInstance() : type;
    writeReplace = rule.ignoresHooks() ? null : ClassAccess.writeReplace(type);
    readResolve = rule.ignoresHooks() ? null : ClassAccess.readResolve(type);
    if (!ClassAccess.isJdk(type) && !type.isHidden()) {
      ClassAccess.constants(type).forEach((field, value) -> constants.put(field.getName(), value));
    }
  }

  /** The model that follows from the class alone, without the catalogue. Initializes the class. */
  public static ClassModel of(Class<?> type) {
    return MODELS.get(type);
  }

  /** The model under a rule that changes the class's fields or hooks. It is not cached. */
  public static ClassModel under(TypeRule rule, Class<?> type) {
    return make(type, rule);
  }

  private static ClassModel make(Class<?> type, TypeRule rule) {
    if (Modifier.isAbstract(type.getModifiers())) {
      throw new UnsupportedValueException(type.getTypeName() + " is not a concrete class");
    }
    try {
      return new ClassModel(type, rule);
    } catch (ReflectiveOperationException e) {
      throw UnsupportedValueException.of(e);
    }
  }

  /** The name of the static final field in which the object's own class holds it, if any. */
  public @Nullable String constantName(Object object) {
    if (!constants.isEmpty()) {
      for (var constant : constants.entrySet()) {
        if (constant.getValue() == object) {
          return constant.getKey();
        }
      }
    }
    return null;
  }

  /** The inverse of {@link #constantName}. */
  public @Nullable Object constant(String name) {
    return constants.get(name);
  }

  /** What {@code writeReplace} makes of the object, or else the object. */
  public @Nullable Object replacement(Object object) throws ReflectiveOperationException {
    return ClassAccess.applyHook(writeReplace, object);
  }

  /** Whether the class has a {@code writeReplace} method. */
  public boolean replaces() {
    return writeReplace != null;
  }

  Object resolved(Object proxy) throws ReflectiveOperationException {
    return Objects.requireNonNull(ClassAccess.applyHook(readResolve, proxy));
  }

  /** Whether an instance is stored by {@link #serialize}, and not by its {@link #values}. */
  public boolean isStreamed() {
    return shape instanceof StreamedShape;
  }

  /** The fields that hold an instance's state, or null if some are out of reach. */
  public @Nullable List<Field> fields() {
    if (byFields instanceof RecordShape record) {
      return record.partFields();
    }
    return byFields instanceof ObjectShape object ? object.partFields() : null;
  }

  /** The values of the {@link #fields}. Refuses a class whose instances are not data. */
  public Object[] values(Object object) throws Exception {
    return byFields.parts(object);
  }

  public SerializedObject serialize(Object object)
      throws IOException, ReflectiveOperationException {
    return new SerializedForm(object).export();
  }

  /** Describes an instance by the values of its {@link #fields}. */
  public PendingObject pending(Object[] values) {
    if (!(byFields instanceof ObjectShape || byFields instanceof RecordShape)) {
      throw new UnsupportedValueException(type.getName() + " cannot be made from its fields");
    }
    return new PendingObject(placeholder, byFields, values);
  }

  /**
   * Composes {@code (Object source, Object context) Object}, which makes an instance and sets each
   * field as its value arrives. Returns null if a constructor or hook has to see them all.
   *
   * @param order all the {@link #fields}
   * @param first {@code (Object shell, Object source, Object context) void}, to run before those
   * @param next {@code (Object source, Object context) Object}, which gives the next value
   */
  public @Nullable MethodHandle filler(List<Field> order, MethodHandle first, MethodHandle next)
      throws ReflectiveOperationException {
    if (!(byFields instanceof ObjectShape object) || object.runsHooks()) {
      return null;
    }
    List<MethodHandle> steps = new ArrayList<>(List.of(first));
    for (Field field : order) {
      steps.add(FieldHandles.set(field, next));
    }
    return object.allocating(steps);
  }

  /** Describes an instance by an untrusted stream, which can name only the classes given. */
  public PendingObject pending(byte[] bytes, List<@Nullable Class<?>> classes, int members) {
    if (!isStreamed()) {
      throw new UnsupportedValueException(type.getName() + " cannot be made from a stream");
    }
    Object[] parts = new Object[members + 1];
    parts[members] = new SerializedForm(bytes, classes);
    return new PendingObject(placeholder, shape, parts);
  }

  /** Makes an instance at once from finished values. Hooks that need a stream do not run. */
  public @Nullable Object build(Object[] values) throws Exception {
    if (isStreamed() && byFields instanceof ObjectShape object) {
      Object shell = object.allocate();
      object.link(placeholder, shell, values);
      return shell;
    }
    return pending(values).shape.build(placeholder, values);
  }
}
