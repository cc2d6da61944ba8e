package dev.latchkey.internal.classmodel;

import static dev.latchkey.internal.classmodel.BuiltShape.refused;

import dev.latchkey.internal.catalogue.Catalogue;
import dev.latchkey.internal.catalogue.TypeRule;
import java.io.Externalizable;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the instances of one class are copied. Where several rules fit a class, the first one in the
 * {@link Catalogue}, {@link #knownShape} and then {@link #ownShape} wins.
 */
public final class CopyPlan {
  private static final PerClassCache<CopyPlan> PLANS = new PerClassCache<>(CopyPlan::make);

  private static final ClassShape OBJECT_ARRAY =
      new ContainerShape(
          Object[].class,
          (array, length) -> Array.newInstance(array.getClass().getComponentType(), length),
          HeapLayout::array);

  private static final ClassShape PROXY =
      new BuiltShape(
          proxy -> new Object[] {Proxy.getInvocationHandler(proxy)},
          (proxy, parts) ->
              Proxy.newProxyInstance(
                  proxy.getClass().getClassLoader(),
                  proxy.getClass().getInterfaces(),
                  (InvocationHandler) parts[0]),
          proxy -> HeapLayout.object(1, 0),
          ".handler",
          ClassShape.Trait.IMMUTABLE);

  static final CopyPlan SHARED = new CopyPlan(LeafShape.WEIGHTLESS, null, List.of());

  public final ClassShape shape;
  private final @Nullable MethodHandle writeReplace;
  private final @Nullable Set<Object> constants;

  private CopyPlan(
      ClassShape shape, @Nullable MethodHandle writeReplace, Collection<Object> constants) {
    this.shape = shape;
    this.writeReplace = writeReplace;
    if (constants.isEmpty()) {
      this.constants = null;
    } else {
      this.constants = Collections.newSetFromMap(new IdentityHashMap<>());
      this.constants.addAll(constants);
    }
  }

  public static CopyPlan of(Class<?> type) {
    return PLANS.get(type);
  }

  /** Whether the object's own class holds it in a static final field. */
  public boolean isConstant(Object object) {
    return constants != null && constants.contains(object);
  }

  public boolean hasConstants() {
    return constants != null;
  }

  public boolean hasWriteReplace() {
    return writeReplace != null;
  }

  /** Whether an object never changes its parts, and so is its own copy if all of them are. */
  public boolean isSharedIfItsPartsAre() {
    return shape.immutable && writeReplace == null;
  }

  /** What {@code writeReplace} makes of the object, or else the object. */
  public @Nullable Object replacement(Object object) throws ReflectiveOperationException {
    return ClassAccess.applyHook(writeReplace, object);
  }

  /** Whether the class belongs to the running program, and is never data. */
  public static boolean isThreadOrLoader(Class<?> type) {
    return Thread.class.isAssignableFrom(type)
        || ThreadGroup.class.isAssignableFrom(type)
        || ClassLoader.class.isAssignableFrom(type);
  }

  private static CopyPlan make(Class<?> type) {
    try {
      TypeRule rule = Catalogue.ruleFor(type);
      ClassShape ruled = LibraryShapes.shapeOf(type, rule);
      ClassShape known = ruled != null ? ruled : knownShape(type);
      if (known != null) {
        return new CopyPlan(known, null, List.of());
      }
      Collection<Object> constants = ClassAccess.constants(type).values();
      ClassShape shape = ownShape(type, rule);
      if (!isData(type) || rule.ignoresHooks()) {
        return new CopyPlan(shape, null, constants);
      }
      boolean reachableLambda = type.isHidden() && shape instanceof RecordShape;
      return new CopyPlan(
          shape, reachableLambda ? null : ClassAccess.writeReplace(type), constants);
    } catch (ReflectiveOperationException e) {
      throw UnsupportedValueException.of(e);
    }
  }

  private static @Nullable ClassShape knownShape(Class<?> type) {
    if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? JdkValues.PRIMITIVE_ARRAY : OBJECT_ARRAY;
    } else if (Enum.class.isAssignableFrom(type)
        || Comparator.class.isAssignableFrom(type)
        || Annotation.class.isAssignableFrom(type)
        || (type.isHidden() && ClassAccess.allFields(type).isEmpty())) {
      return LeafShape.WEIGHTLESS;
    } else if (type == SerializedForm.class) {
      return StreamedShape.SERIALIZED_FORM;
    } else if (AutoCloseable.class.isAssignableFrom(type)) {
      return null;
    } else if (Proxy.isProxyClass(type)) {
      return PROXY;
    } else if (!ClassAccess.isJdk(type)) {
      return null;
    }
    ClassShape shape = JdkContainers.shapeOf(type);
    if (shape == null) {
      shape = JdkValues.shapeOf(type);
    }
    return shape != null ? shape : JdkViews.shapeOf(type);
  }

  private static boolean isData(Class<?> type) {
    return !isThreadOrLoader(type) && !AutoCloseable.class.isAssignableFrom(type);
  }

  /** The shape that follows from a class's own fields and hooks. */
  static ClassShape ownShape(Class<?> type, TypeRule rule) throws ReflectiveOperationException {
    if (!isData(type)) {
      String kind = isThreadOrLoader(type) ? "part of the running program" : "AutoCloseable";
      return refused("%s is %s, not data", type.getName(), kind);
    }
    Class<?> closed = ClassAccess.firstClosedClass(type);
    if (type.isRecord() || type.isHidden()) {
      ClassShape shape = RecordShape.of(type, /* boxing= */ false);
      if (shape != null) {
        return shape;
      }
    } else if (closed == null && (rule.ignoresHooks() || !writesOwnForm(type))) {
      return ObjectShape.of(type, rule, /* boxing= */ false);
    }
    return Serializable.class.isAssignableFrom(type)
        ? new StreamedShape(type, rule)
        : outOfReach(closed == null ? type : closed);
  }

  private static boolean writesOwnForm(Class<?> type) throws ReflectiveOperationException {
    for (Class<?> level : ClassAccess.hierarchy(type)) {
      if (Serializable.class.isAssignableFrom(level) && ClassAccess.writesOwnForm(level)) {
        return true;
      }
    }
    return Externalizable.class.isAssignableFrom(type);
  }

  private static ClassShape outOfReach(Class<?> closed) {
    if (ClassAccess.isJdk(closed)) {
      return refused("%s is not Serializable, and the JDK hides its fields", closed.getName());
    }
    Module ours = CopyPlan.class.getModule();
    return refused(
        "%s is not Serializable, and its package is not open; add \"opens %s%s;\" to %s",
        closed.getName(),
        closed.getPackageName(),
        ours.isNamed() ? " to " + ours.getName() : "",
        closed.getModule());
  }
}
