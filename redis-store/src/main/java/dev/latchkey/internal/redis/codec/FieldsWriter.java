package dev.latchkey.internal.redis.codec;

import static java.lang.invoke.MethodType.methodType;

import dev.latchkey.internal.classmodel.FieldVisitor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Code that is composed for one class, and writes its fields in their stored order. */
final class FieldsWriter {
  /** Each is {@code (DirectWriter, T) void}. */
  private static final Map<Class<?>, MethodHandle> OF_PRIMITIVES = new HashMap<>();

  private static final MethodHandle OF_OTHERS;

  static {
    var lookup = MethodHandles.lookup();
    try {
      MethodHandle out = lookup.findGetter(DirectWriter.class, "out", ByteOutput.class);
      for (var writer :
          Map.<Class<?>, String>of(
                  int.class, "writeInt",
                  long.class, "writeLong",
                  boolean.class, "writeBoolean",
                  double.class, "writeDouble")
              .entrySet()) {
        var signature = methodType(void.class, ByteOutput.class, writer.getKey());
        MethodHandle write = lookup.findStatic(Scalars.class, writer.getValue(), signature);
        OF_PRIMITIVES.put(writer.getKey(), MethodHandles.filterArguments(write, 0, out));
      }
      OF_OTHERS =
          lookup.findVirtual(DirectWriter.class, "write", methodType(void.class, Object.class));
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  final ClassSchema schema;
  private final FieldVisitor visitor;

  private FieldsWriter(ClassSchema schema) throws IllegalAccessException {
    this.schema = schema;
    visitor = new FieldVisitor(schema.storedFields(), FieldsWriter::writerOf);
  }

  /** Returns {@code (DirectWriter, T) void}, where T is the type or else {@code Object}. */
  static MethodHandle writerOf(Class<?> type) {
    return OF_PRIMITIVES.getOrDefault(type, OF_OTHERS);
  }

  /** Returns null unless every instance is stored by fields that can be read directly. */
  static @Nullable FieldsWriter of(ClassSchema schema) {
    if (schema.model.fields() == null || schema.model.isStreamed() || schema.model.replaces()) {
      return null;
    }
    try {
      return new FieldsWriter(schema);
    } catch (IllegalAccessException onlyThroughAccessors) {
      return null;
    }
  }

  void write(Object object, DirectWriter writer) throws Throwable {
    visitor.visit(object, writer);
  }
}
