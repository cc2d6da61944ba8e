package dev.latchkey.internal.redis.codec;

import org.jspecify.annotations.Nullable;

/**
 * The bytes of one value so far, and what they can refer back to. Objects are numbered as they are
 * met, and one that is met again is written as its number.
 */
final class ValueOutput {
  /** From this length, a string that occurs twice is written once. */
  private static final int MIN_SHARED_TEXT_LENGTH = 32;

  /** The writing of a graph within the value. */
  interface Graph {
    void write() throws Exception;
  }

  final ByteOutput out = ByteOutput.borrowing(Codecs.LARGEST_VALUE);
  final DecodeBudget budget = new DecodeBudget();
  final ClassAllowList classes;

  private final NameTable names = new NameTable();
  private final NameTable schemas = new NameTable();
  private Numbering objects = new Numbering();

  /** Made for the second map, since the keys of one cannot repeat. */
  private @Nullable RepeatedKeys keys;

  private boolean metMap;

  /** Whether it has referred back to an object that may be made only from its parts. */
  boolean repeatsBuiltObject;

  ValueOutput(ClassAllowList classes) {
    this.classes = classes;
    budget.beginGraph();
  }

  /** Writes null, or one of the leaves that are too common to look up their class. */
  boolean tryCommonLeaf(@Nullable Object object) {
    if (object == null) {
      out.tag(TypeTag.NULL);
      return true;
    } else if (object instanceof String text && text.length() >= MIN_SHARED_TEXT_LENGTH) {
      return false;
    }
    return Scalars.tryWriteCommon(out, object);
  }

  /** Does the same for the key of a map. */
  boolean tryCommonKey(@Nullable Object key) {
    if (keys != null && key instanceof String text && text.length() < MIN_SHARED_TEXT_LENGTH) {
      keys.write(text, out, objects);
      return true;
    }
    return tryCommonLeaf(key);
  }

  /** A short cut through {@link #tryCommonKey}, small enough to be inlined into a map's loop. */
  boolean tryRepeatedKey(@Nullable Object key) {
    return keys != null && key instanceof String text && keys.tryReferBack(text, out);
  }

  /** Writes the object if it has no parts, or is a constant. */
  boolean tryLeaf(ValueClass type, Object object) {
    switch (type.kind) {
      case SCALAR -> type.scalar().write(out, object);
      case ENUM -> name(TypeTag.ENUM, type.name()).text(((Enum<?>) object).name());
      case CLASS -> name(TypeTag.CLASS, classes.mentionedName((Class<?>) object));
      case NUMBERED_SCALAR -> {
        if (!tryBackReference(type, object)) {
          type.scalar().write(out.tag(TypeTag.NUMBERED), object);
        }
      }
      case ARRAY, CONTAINER, OBJECT -> {
        String constant = type.constantName(object);
        if (constant == null) {
          return false;
        }
        constant(type, constant);
      }
    }
    return true;
  }

  void constant(ValueClass type, String field) {
    name(TypeTag.CONSTANT, type.name()).text(field);
  }

  /** Refers back to an object that was met before. Any other gets its number now. */
  boolean tryBackReference(ValueClass type, Object object) {
    int number = objects.add(object);
    if (number == Numbering.NEW) {
      return false;
    }
    out.tag(TypeTag.BACK_REFERENCE, number);
    repeatsBuiltObject |= type.mayNeedItsParts();
    return true;
  }

  /** Takes note of an object whose parts come next. */
  void opened(Hashing hashing, int parts) {
    budget.chargeObject(parts);
    if (hashing.keyStride() == 2 && keys == null) {
      keys = metMap ? new RepeatedKeys() : null;
      metMap = true;
    }
  }

  /** Writes a graph that has its own numbers, and so shares no object with the rest. */
  void writeApart(Graph graph) throws Exception {
    Numbering outerObjects = objects;
    RepeatedKeys outerKeys = keys;
    objects = new Numbering();
    keys = null;
    budget.beginGraph();
    graph.write();
    budget.endGraph();
    objects = outerObjects;
    keys = outerKeys;
  }

  /** A name is written once, after the next free index, and from then on that index. */
  ByteOutput name(int tag, String name) {
    return names.writeIndex(out, tag, name) ? out.text(name) : out;
  }

  void schema(int tag, ClassSchema schema) {
    if (schemas.writeIndex(out, tag, schema)) {
      schema.write(out);
    }
  }
}
