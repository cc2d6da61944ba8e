package dev.latchkey.internal.catalogue;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The short form of an object that is only a list or a map of names, and one setting. Its parts are
 * the elements, or the names and values in turn, and then the setting. A store can write and read
 * them one at a time through these methods, or all at once through {@link #bound}.
 */
public abstract class Abbreviation {
  /** Stands in place of a part that would not be restored. The object then goes by its fields. */
  public static final Object DOES_NOT_FIT = new Object();

  private static final Object[] NO_PARTS = {};

  /** Whether the contents are a {@link LinkedHashMap}, and not an {@link ArrayList}. */
  public final boolean isMap;

  Abbreviation(boolean isMap) {
    this.isMap = isMap;
  }

  /** Returns the object's own list or map, or null if that is of another class. */
  public final @Nullable Object contentsOf(Object object) {
    Object contents = childrenOf(object);
    Class<?> expected = isMap ? LinkedHashMap.class : ArrayList.class;
    return contents != null && contents.getClass() == expected ? contents : null;
  }

  abstract @Nullable Object childrenOf(Object object);

  /** Returns the last part, or {@link #DOES_NOT_FIT}. */
  public abstract @Nullable Object settingOf(Object object);

  /** Returns the part that stands for an element or a value, or {@link #DOES_NOT_FIT}. */
  abstract @Nullable Object partOf(@Nullable Object element);

  /**
   * Composes {@code (S sink, Object element) void}, which hands the sink what {@link #partOf} would
   * return, in one call and with no boxing.
   *
   * @param acceptors gives {@code (S sink, T part) void} for a part of type T
   */
  public abstract MethodHandle partVisitor(Function<Class<?>, MethodHandle> acceptors);

  /** The inverse of {@link #partOf}, for a part that may be forged. */
  public abstract Object elementOf(@Nullable Object part);

  /** Makes an object that keeps these contents. The setting may be forged. */
  public abstract Object make(Object contents, @Nullable Object setting);

  /** Returns the form, which gives no parts for an object that does not fit. */
  final LibraryForm.Bound bound() {
    return new LibraryForm.Bound(this::parts, this::makeOfParts).abbreviating(this);
  }

  private Object[] parts(Object object) {
    Object contents = contentsOf(object);
    if (contents == null) {
      return NO_PARTS;
    }
    Object[] all = isMap ? FormParts.pairs(contents) : FormParts.elements(contents);
    Object[] parts = FormParts.followedBy(all, settingOf(object));
    int stride = isMap ? 2 : 1;
    for (int i = stride - 1; i < all.length; i += stride) {
      parts[i] = partOf(all[i]);
    }
    for (Object part : parts) {
      if (part == DOES_NOT_FIT) {
        return NO_PARTS;
      }
    }
    return parts;
  }

  private Object makeOfParts(Object[] parts) {
    int count = parts.length - 1;
    if (isMap) {
      Map<String, Object> members = new LinkedHashMap<>(parts.length);
      for (int i = 0; i < count; i += 2) {
        members.put((String) parts[i], elementOf(parts[i + 1]));
      }
      return make(FormParts.ofSize(members, count / 2), FormParts.last(parts));
    }
    List<Object> elements = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      elements.add(elementOf(parts[i]));
    }
    return make(elements, FormParts.last(parts));
  }
}
