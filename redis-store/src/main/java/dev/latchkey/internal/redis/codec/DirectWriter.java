package dev.latchkey.internal.redis.codec;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.catalogue.Abbreviation;
import dev.latchkey.internal.redis.codec.Containers.Container;
import dev.latchkey.internal.redis.codec.ValueWriter.Frame;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the bytes that {@link ValueWriter} would, by recursion, and straight from the fields of
 * plain objects and the elements of the commonest containers.
 *
 * <p>Other headers are left to that writer. So is everything inside a synchronized wrapper, inside
 * a key that hashes deeply, or below the depth that a stack can be trusted with.
 */
final class DirectWriter {
  private static final int MAX_DEPTH = 100;

  final ByteOutput out;

  private final ValueWriter general;
  private final ValueOutput output;
  private final ClassAllowList classes;
  private int depth;

  private DirectWriter(ClassAllowList classes) {
    this.classes = classes;
    general = new ValueWriter(classes);
    output = general.output;
    out = output.out;
  }

  /** Returns null if anything goes wrong, since the general writer does better or says where. */
  static byte @Nullable [] tryEncode(ClassAllowList classes, Object value) {
    try {
      var writer = new DirectWriter(classes);
      writer.write(value);
      return writer.general.finish(value);
    } catch (OutOfMemoryError e) {
      throw e;
    } catch (Throwable e) {
      return null;
    }
  }

  void write(@Nullable Object object) throws Throwable {
    if (!output.tryCommonLeaf(object)) {
      writeUncommon(requireNonNull(object));
    }
  }

  private void writeUncommon(Object object) throws Throwable {
    ValueClass type = classes.valueClass(object.getClass());
    FieldsWriter fields = type.fieldsWriter();
    AbbreviationWriter abbreviated = type.abbreviationWriter();
    if (object == Abbreviation.DOES_NOT_FIT) {
      throw new IllegalArgumentException("its holder's header is written, so start again");
    } else if (++depth > MAX_DEPTH) {
      general.writeWhole(object, /* keyDepth= */ 0);
    } else if (fields != null) {
      writeFields(type, fields, object);
    } else if (type.type == ArrayList.class) {
      writeList(type, (ArrayList<?>) object);
    } else if (type.type == LinkedHashMap.class || type.type == HashMap.class) {
      writeMap(type, (HashMap<?, ?>) object);
    } else if (type.kind == ValueClass.Kind.ARRAY) {
      writeArray(type, (Object[]) object);
    } else if (abbreviated != null) {
      writeAbbreviated(type, abbreviated, object);
    } else if (!output.tryLeaf(type, object)) {
      writeOther(type, object);
    }
    depth--;
  }

  private void writeFields(ValueClass type, FieldsWriter fields, Object object) throws Throwable {
    ClassSchema schema = fields.schema;
    String constant = schema.model.constantName(object);
    if (constant != null) {
      output.constant(type, constant);
    } else if (!output.tryBackReference(type, object)) {
      output.schema(TypeTag.FIELDS, schema);
      output.budget.chargeObject(schema.order.length);
      fields.write(object, this);
    }
  }

  private void writeArray(ValueClass type, Object[] array) throws Throwable {
    if (!output.tryBackReference(type, array)) {
      output.name(TypeTag.ARRAY, type.name()).unsigned(array.length);
      output.opened(Hashing.DEEP, array.length);
      for (Object element : array) {
        write(element);
      }
    }
  }

  @SuppressWarnings("NonApiType")
  private void writeList(ValueClass type, ArrayList<?> list) throws Throwable {
    int size = list.size();
    if (tryOpen(type, list, size)) {
      for (int i = 0; i < size; i++) {
        write(list.get(i));
      }
    }
  }

  @SuppressWarnings("NonApiType")
  private void writeMap(ValueClass type, HashMap<?, ?> map) throws Throwable {
    int left = map.size();
    if (tryOpen(type, map, 2 * left)) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        writeKey(entry.getKey());
        write(entry.getValue());
        left--;
      }
      requireUnchanged(left);
    }
  }

  static void requireUnchanged(int entriesLeft) {
    if (entriesLeft != 0) {
      throw new ConcurrentModificationException();
    }
  }

  /** Writes a container's header, or returns false if it has referred back to the container. */
  private boolean tryOpen(ValueClass type, Object object, int parts) {
    if (output.tryBackReference(type, object)) {
      return false;
    }
    Container container = type.containerOf(object);
    out.tag(container.tag(), parts);
    output.opened(container.hashing(), parts);
    return true;
  }

  void writeKey(Object key) throws Throwable {
    if (!output.tryRepeatedKey(key) && !output.tryCommonKey(key)) {
      writeUncommonKey(key);
    }
  }

  private void writeUncommonKey(Object key) throws Throwable {
    FieldsWriter fields = classes.valueClass(key.getClass()).fieldsWriter();
    if (fields != null && !fields.schema.hashing.deep()) {
      writeUncommon(key);
    } else {
      general.writeWhole(key, /* keyDepth= */ 1);
    }
  }

  private void writeOther(ValueClass type, Object object) throws Throwable {
    Frame frame = general.begin(type, object, /* keyDepth= */ 0);
    if (frame == null) {
      return;
    } else if (frame.monitor != null || frame.schema != null) {
      general.writeParts(frame);
    } else {
      writeParts(frame.parts, frame.hashing);
    }
  }

  private void writeAbbreviated(ValueClass type, AbbreviationWriter form, Object object)
      throws Throwable {
    Object contents = form.abbreviation.contentsOf(object);
    if (contents == null) {
      writeOther(type, object);
    } else if (output.tryBackReference(type, object)) {
      general.metAgain(type);
    } else {
      form.write(object, contents, this);
    }
  }

  void openForm(String name, Hashing hashing, int parts) {
    output.name(TypeTag.FORM, name).unsigned(parts);
    output.opened(hashing, parts);
  }

  private void writeParts(Object[] parts, Hashing hashing) throws Throwable {
    for (int position = 0; position < parts.length; position++) {
      Object part = parts[position];
      if (hashing.isMapKey(position)) {
        writeKey(part);
      } else if (hashing.keyStride() != 1) {
        write(part);
      } else if (!output.tryCommonLeaf(part)) {
        writeUncommonKey(part);
      }
    }
  }
}
