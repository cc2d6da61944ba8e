package dev.latchkey.internal.catalogue;

import java.lang.reflect.InaccessibleObjectException;
import org.jspecify.annotations.Nullable;

/**
 * A way to take a library's object apart, and to make another through the library's own factories.
 *
 * @param name stands in stored bytes, so neither it nor the meaning of the parts may ever change
 * @param keyStride 1 if making one hashes or compares every part, 2 if every other, or else 0
 * @param immutable whether an instance never changes its parts
 * @param ownsParts whether its parts are leaves made for it alone. Bytes that say otherwise are
 *     forged, and could have one large part copied or parsed any number of times.
 * @param binder looks up the library's classes and methods
 */
public record LibraryForm(
    String name, int keyStride, boolean immutable, boolean ownsParts, Binder binder) {
  /** Finds what a form needs in one copy of the library. */
  public interface Binder {
    Bound bind(Library library) throws ReflectiveOperationException;
  }

  /** Makes an object from its parts, which may be forged, and does not keep their array. */
  public interface Maker {
    @Nullable Object make(Object[] parts) throws ReflectiveOperationException;
  }

  /** Makes an object from its parts, and from whatever it should share with the original. */
  public interface Remaker {
    @Nullable Object remake(Object original, Object[] parts) throws ReflectiveOperationException;
  }

  /** Refuses an object that can be copied, but that the {@link Maker} would not restore. */
  public interface StorageCheck {
    void check(Object original) throws ReflectiveOperationException;
  }

  /** What parsing some bytes would allocate. */
  public record Census(long objects, long references) {}

  /** Takes the census of a part that the {@link Maker} parses, given the parts before it. */
  public interface Counter {
    Census count(Object[] earlierParts, byte[] part) throws ReflectiveOperationException;
  }

  /** A form that is ready for use. Its {@code parts} gives a new array each time. */
  public record Bound(
      TypeRule.Derivation<Object[]> parts,
      Maker maker,
      Remaker remaker,
      StorageCheck storable,
      @Nullable Counter census,
      @Nullable Abbreviation abbreviation) {
    Bound(
        TypeRule.Derivation<Object[]> parts, Maker maker, Remaker remaker, StorageCheck storable) {
      this(parts, maker, remaker, storable, /* census= */ null, /* abbreviation= */ null);
    }

    Bound(TypeRule.Derivation<Object[]> parts, Maker maker) {
      this(parts, maker, (original, copies) -> maker.make(copies), original -> {});
    }

    Bound countedBy(Counter counter) {
      return new Bound(parts, maker, remaker, storable, counter, abbreviation);
    }

    Bound abbreviating(Abbreviation source) {
      return new Bound(parts, maker, remaker, storable, census, source);
    }
  }

  LibraryForm(String name, int keyStride, boolean immutable, Binder binder) {
    this(name, keyStride, immutable, /* ownsParts= */ false, binder);
  }

  /** A form of objects that are made from bytes in their library's own format. */
  static LibraryForm ofBytes(String name, Binder binder) {
    return new LibraryForm(
        name, /* keyStride= */ 0, /* immutable= */ false, /* ownsParts= */ true, binder);
  }

  /** A form that hashes nothing, of objects that may change. */
  LibraryForm(String name, Binder binder) {
    this(name, /* keyStride= */ 0, /* immutable= */ false, binder);
  }

  /**
   * Returns null if the loader has no version of the library that this form fits. Its classes are
   * then treated like any others.
   */
  public @Nullable Bound bind(@Nullable ClassLoader loader) {
    try {
      return binder.bind(new Library(loader));
    } catch (ReflectiveOperationException | InaccessibleObjectException | LinkageError e) {
      return null;
    }
  }
}
