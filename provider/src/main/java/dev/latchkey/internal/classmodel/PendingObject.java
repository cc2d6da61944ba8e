package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.catalogue.LibraryForm;
import java.io.IOException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An object that is yet to be made from its parts. A store that keeps bytes parses them into
 * pending objects, which may form cycles, and hands the root to {@code Copier.assemble}.
 */
public final class PendingObject {
  public final Object sample;
  public final ClassShape shape;
  public final Object[] parts;

  /** The copier's note of this object, which spares it an identity hash. */
  public @Nullable Object progress;

  PendingObject(Object sample, ClassShape shape, Object[] parts) {
    this.sample = sample;
    this.shape = shape;
    this.parts = parts;
  }

  /** Returns what describes arrays or JDK containers with the class and settings of the sample. */
  public static IntFunction<PendingObject> like(Object sample) {
    ClassShape shape = CopyPlan.of(sample.getClass()).shape;
    return parts -> new PendingObject(sample, shape, new Object[parts]);
  }

  /** Describes an object by its only part: what its {@code writeReplace} returned. */
  public static PendingObject replaced() {
    return new PendingObject(PendingObject.class, BuiltShape.REPLACED, new Object[1]);
  }

  /** Returns what describes a library's objects, each by the given number of its form's parts. */
  public static IntFunction<PendingObject> inForm(LibraryForm form, LibraryForm.Bound bound) {
    ClassShape shape = LibraryShapes.forStoredParts(form, bound);
    return parts -> new PendingObject(PendingObject.class, shape, new Object[parts]);
  }

  /** The monitor that guards what the object wraps, or null if it is no synchronized wrapper. */
  public static @Nullable Object monitorOf(Object object) throws IOException {
    return CopyPlan.of(object.getClass()).shape.monitorOf(object);
  }

  /** The parts that {@link #like} needs to make this array or JDK container again. */
  public static Object[] partsOf(Object container) throws Exception {
    ClassShape shape = CopyPlan.of(container.getClass()).shape;
    Object[] parts = shape.parts(container);
    return shape.proxiedParts ? SerializedForm.unproxied(parts) : parts;
  }

  /** Whether making this array or JDK container hashes or compares its keys. */
  public static boolean hashesKeys(Object container) {
    return CopyPlan.of(container.getClass()).shape.hashed;
  }

  /** A JDK view's contents in a container of their own, or null if the object is no such view. */
  public static @Nullable Object detach(Object view) throws Exception {
    ClassShape shape =
        ClassAccess.isJdk(view.getClass()) ? JdkViews.shapeOf(view.getClass()) : null;
    return shape == null ? null : shape.build(view, shape.parts(view));
  }

  /** Whether it cannot exist, even as an empty shell, before its parts do. */
  public boolean needsItsParts() {
    return !(shape instanceof ObjectShape
        || shape instanceof ContainerShape
        || shape instanceof StreamedShape);
  }

  /** Sets a part to a finished object, or to another pending one. */
  @SuppressWarnings("NullAway")
  public void set(int index, @Nullable Object part) {
    parts[index] = part;
  }
}
