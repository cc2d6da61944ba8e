package dev.latchkey.internal.catalogue;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts what parsing a protocol buffer would allocate, since two bytes can stand for a whole
 * message. A nested message or an unknown field is an object, and any other field a reference.
 */
final class ProtobufCensus {
  // The wire types.
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int DELIMITED = 2;
  private static final int GROUP_START = 3;
  private static final int GROUP_END = 4;
  private static final int FIXED_32 = 5;

  /** The parser's own limit. */
  private static final int MAX_DEPTH = 100;

  /** A packed number may take one byte here, and eight on the heap. */
  private static final int PACKED_BYTES_PER_REFERENCE = 4;

  /** A field of a schema, and the descriptor of its messages if it holds any. */
  private record Field(int wireType, @Nullable Object messageType) {}

  private final IdentityHashMap<Object, Map<Integer, Field>> schemas = new IdentityHashMap<>();
  private long objects;
  private long references;

  private ProtobufCensus() {}

  /** A lite message has no descriptor to go by, so nothing in it is counted. */
  static LibraryForm.Census of(Object emptyMessage, byte[] bytes)
      throws ReflectiveOperationException {
    var census = new ProtobufCensus();
    if (Library.hasMethod(emptyMessage.getClass(), "getDescriptorForType")) {
      census.count(Library.call(emptyMessage, "getDescriptorForType"), ByteBuffer.wrap(bytes), 0);
    }
    return new LibraryForm.Census(census.objects, census.references);
  }

  private void count(@Nullable Object descriptor, ByteBuffer in, int depth)
      throws ReflectiveOperationException {
    if (depth > MAX_DEPTH) {
      throw new RuleRefusal("it has messages that are nested more than " + MAX_DEPTH + " deep");
    }
    Map<Integer, Field> fields = descriptor == null ? Map.of() : fieldsOf(descriptor);
    while (in.hasRemaining()) {
      int tag = (int) varint(in);
      int wireType = tag & 7;
      if (wireType == GROUP_END) {
        return;
      }
      Field field = fields.get(tag >>> 3);
      boolean fits = field != null && field.wireType == wireType;
      Object nested = field != null && fits ? field.messageType : null;
      if (fits && nested == null) {
        references++;
      } else {
        objects++;
      }
      switch (wireType) {
        case VARINT -> varint(in);
        case FIXED_64 -> take(in, Long.BYTES);
        case FIXED_32 -> take(in, Integer.BYTES);
        case GROUP_START -> count(nested, in, depth + 1);
        case DELIMITED -> {
          ByteBuffer contents = take(in, (int) varint(in));
          if (nested != null) {
            count(nested, contents, depth + 1);
          } else if (field != null && field.wireType == VARINT) {
            references += contents.remaining() / PACKED_BYTES_PER_REFERENCE;
          }
        }
        default -> throw RuleRefusal.corrupt();
      }
    }
  }

  private Map<Integer, Field> fieldsOf(Object descriptor) throws ReflectiveOperationException {
    Map<Integer, Field> fields = schemas.get(descriptor);
    if (fields == null) {
      fields = new HashMap<>();
      for (Object field : (Iterable<?>) Library.call(descriptor, "getFields")) {
        boolean holdsMessages = Library.call(field, "getJavaType").toString().equals("MESSAGE");
        fields.put(
            (Integer) Library.call(field, "getNumber"),
            new Field(
                (Integer) Library.call(Library.call(field, "getLiteType"), "getWireType"),
                holdsMessages ? Library.call(field, "getMessageType") : null));
      }
      schemas.put(descriptor, fields);
    }
    return fields;
  }

  private static long varint(ByteBuffer in) {
    long number = 0;
    for (int shift = 0; shift < Long.SIZE && in.hasRemaining(); shift += 7) {
      byte next = in.get();
      number |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return number;
      }
    }
    throw RuleRefusal.corrupt();
  }

  private static ByteBuffer take(ByteBuffer in, int length) {
    if (length < 0 || length > in.remaining()) {
      throw RuleRefusal.corrupt();
    }
    ByteBuffer taken = in.slice(in.position(), length);
    in.position(in.position() + length);
    return taken;
  }
}
