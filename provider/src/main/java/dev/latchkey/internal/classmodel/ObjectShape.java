package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.catalogue.TypeRule;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A class whose fields can all be reached, copied field by field without running a constructor. If
 * it is {@code Serializable}, its transient fields are left blank and its {@code readObject} and
 * {@code readResolve} run on the copy.
 */
public final class ObjectShape extends ClassShape {
  /** The fields that one class of the hierarchy declares. Its references start at firstPart. */
  static final class Level {
    final Class<?> type;
    private final Field[] primitives;
    private final Field[] references;
    private final int firstPart;
    private final @Nullable MethodHandle readObject;

    /** Composed on first use. Threads may race for it, and handles are immutable. */
    private @Nullable MethodHandle setter;

    private Level(Class<?> type, TypeRule rule, int firstPart, boolean boxing)
        throws ReflectiveOperationException {
      boolean serializable = Serializable.class.isAssignableFrom(type);
      List<Field> fields =
          ClassAccess.fields(type).stream()
              .filter(f -> rule.keeps(f, !(serializable && Modifier.isTransient(f.getModifiers()))))
              .toList();
      fields.forEach(ClassAccess::tryOpen);
      this.type = type;
      this.primitives =
          fields.stream().filter(f -> !boxing && isPrimitive(f)).toArray(Field[]::new);
      this.references =
          fields.stream().filter(f -> boxing || !isPrimitive(f)).toArray(Field[]::new);
      this.firstPart = firstPart;
      this.readObject = rule.ignoresHooks() ? null : ClassAccess.readObject(type);
    }

    void setFields(Object source, Object shell, Object[] parts) throws IllegalAccessException {
      MethodHandle step = setter;
      if (step == null) {
        List<MethodHandle> moves = primitiveMoves();
        for (int i = 0; i < references.length; i++) {
          moves.add(FieldHandles.moveFromArray(references[i], firstPart + i));
        }
        step = FieldHandles.inOrder(moves);
        setter = step;
      }
      FieldHandles.run(step, shell, source, parts);
    }

    private List<MethodHandle> primitiveMoves() throws IllegalAccessException {
      List<MethodHandle> moves = new ArrayList<>();
      for (Field field : primitives) {
        moves.add(FieldHandles.move(field, null));
      }
      return moves;
    }

    /** The value that {@link #setFields} would give to the named field. */
    @Nullable Object valueOf(String name, Object source, Object[] parts)
        throws IllegalAccessException {
      for (Field field : primitives) {
        if (field.getName().equals(name)) {
          return field.get(source);
        }
      }
      for (int i = 0; i < references.length; i++) {
        if (references[i].getName().equals(name)) {
          return parts[firstPart + i];
        }
      }
      throw new IllegalArgumentException("no such field: " + name);
    }

    private static boolean isPrimitive(Field field) {
      return field.getType().isPrimitive();
    }
  }

  private final Class<?> type;
  private final Constructor<?> allocator;
  private final Level[] levels;
  private final Field[] references;
  private final @Nullable MethodHandle readResolve;
  private final boolean hooked;

  /** Composed on first use, like a level's setter. */
  private @Nullable MethodHandle getter;

  private @Nullable MethodHandle blank;

  private ObjectShape(
      Class<?> type,
      Level[] levels,
      @Nullable MethodHandle readResolve,
      boolean hooked,
      List<Trait> traits)
      throws ReflectiveOperationException {
    super(HeapLayout.instance(type), /* weigher= */ null, traits);
    this.type = type;
    this.allocator = ClassAccess.allocator(type);
    this.levels = levels;
    this.references =
        Arrays.stream(levels).flatMap(l -> Arrays.stream(l.references)).toArray(Field[]::new);
    this.readResolve = readResolve;
    this.hooked = hooked;
  }

  /** With boxing, primitives are parts too, so that nothing is read from the source. */
  static ObjectShape of(Class<?> type, TypeRule rule, boolean boxing)
      throws ReflectiveOperationException {
    List<Level> levels = new ArrayList<>();
    int partCount = 0;
    for (Class<?> declaring : ClassAccess.hierarchy(type)) {
      Level level = new Level(declaring, rule, partCount, boxing);
      levels.add(level);
      partCount += level.references.length;
    }
    MethodHandle readResolve = rule.ignoresHooks() ? null : ClassAccess.readResolve(type);
    boolean hooked = readResolve != null || levels.stream().anyMatch(l -> l.readObject != null);
    List<Trait> traits = new ArrayList<>();
    if (readResolve != null) {
      traits.add(Trait.RESOLVES);
    } else if (!hooked && isValueLike(type)) {
      traits.add(Trait.IMMUTABLE);
    }
    return new ObjectShape(type, levels.toArray(Level[]::new), readResolve, hooked, traits);
  }

  /** A class without {@code equals} has an identity, which a copy must not share. */
  private static boolean isValueLike(Class<?> type) {
    return ClassAccess.equalsDeclarer(type) != Object.class
        && ClassAccess.allFields(type).stream()
            .map(Field::getModifiers)
            .allMatch(modifiers -> Modifier.isFinal(modifiers) && !Modifier.isTransient(modifiers));
  }

  List<Field> partFields() {
    return List.of(references);
  }

  @Override
  public Object[] parts(Object source) throws IllegalAccessException {
    MethodHandle step = getter;
    if (step == null) {
      List<MethodHandle> reads = new ArrayList<>();
      for (Field field : references) {
        reads.add(FieldHandles.read(field, /* accessor= */ null, /* filter= */ null));
      }
      step = FieldHandles.moveToArray(reads);
      getter = step;
    }
    Object[] parts = new Object[references.length];
    FieldHandles.run(step, parts, source, null);
    return parts;
  }

  /**
   * Composes {@code (Object source, Object context) Object}, which copies an object without hooks.
   *
   * @param filters for each part, {@code (Object part, Object context) Object}, or null to share it
   * @param first {@code (Object shell, Object source, Object context) void}, to run before those
   */
  public MethodHandle copier(@Nullable MethodHandle[] filters, @Nullable MethodHandle first)
      throws ReflectiveOperationException {
    List<MethodHandle> moves = new ArrayList<>();
    List<MethodHandle> filtered = new ArrayList<>();
    for (Level level : levels) {
      moves.addAll(level.primitiveMoves());
    }
    for (int i = 0; i < references.length; i++) {
      (filters[i] == null ? moves : filtered).add(FieldHandles.move(references[i], filters[i]));
    }
    if (first != null) {
      moves.add(first);
    }
    moves.addAll(filtered);
    return allocating(moves);
  }

  /** Composes {@code (Object source, Object context) Object}: takes these steps on a new shell. */
  MethodHandle allocating(List<MethodHandle> steps) throws ReflectiveOperationException {
    MethodHandle known = blank;
    if (known == null) {
      known = FieldHandles.blank(type, allocator);
      blank = known;
    }
    return FieldHandles.allocating(known, FieldHandles.inOrder(steps));
  }

  @Override
  public @Nullable Object build(Object source, Object[] parts) throws Exception {
    return fill(source, allocate(), parts);
  }

  /** Makes a blank instance, or <i>shell</i>, that a cycle can refer to before it is filled. */
  public Object allocate() throws ReflectiveOperationException {
    return allocator.newInstance(NO_PARTS);
  }

  /** Sets the fields and runs no hook, so it can be repeated as more parts come to exist. */
  public void link(Object source, Object shell, Object[] parts) throws IllegalAccessException {
    for (Level level : levels) {
      level.setFields(source, shell, parts);
    }
  }

  /** Sets the shell's fields and runs its hooks. Returns it, or what it resolves to. */
  public @Nullable Object fill(Object source, Object shell, Object[] parts) throws Exception {
    if (!hooked) {
      link(source, shell, parts);
      return shell;
    }
    FieldInputStream input = new FieldInputStream(source, shell, parts);
    for (Level level : levels) {
      if (level.readObject == null) {
        level.setFields(source, shell, parts);
      } else {
        input.run(level.readObject, level);
      }
    }
    Object copy = ClassAccess.applyHook(readResolve, shell);
    input.validate();
    return copy;
  }

  @Override
  public boolean runsHooks() {
    return hooked;
  }

  @Override
  public String pathStep(Object source, int index) {
    return "." + references[index].getName();
  }
}
