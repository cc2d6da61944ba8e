package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.RuleTable.named;

import java.lang.reflect.Method;

/**
 * Protocol buffers. Messages are immutable, but cache their sizes and hash codes in fields, and
 * know their schemas by identity. So they are shared, and stored in their own wire format.
 */
final class ProtobufRules {
  private static final String PACKAGE = "com.google.protobuf.";

  private ProtobufRules() {}

  static void addTo(RuleTable table) {
    table.allow(
        named(
            PACKAGE,
            "Any BoolValue BytesValue DoubleValue Duration Empty FieldMask FloatValue Int32Value"
                + " Int64Value ListValue NullValue StringValue Struct Timestamp UInt32Value"
                + " UInt64Value Value"));
    table.serializationProxies(PACKAGE + "GeneratedMessageLite$SerializedForm");
    var message = LibraryForm.ofBytes("protobuf.message", ProtobufRules::message);
    table
        .subtypesOf(named(PACKAGE, "GeneratedMessage GeneratedMessageLite GeneratedMessageV3"))
        .share(ProtobufRules::heapBytes)
        .storeAs(message)
        .keyAs(message);
    var bytes = LibraryForm.ofBytes("protobuf.bytes", ProtobufRules::byteString);
    table
        .subtypesOf(PACKAGE + "ByteString")
        .share(string -> 40L + (Integer) Library.call(string, "size"))
        .storeAs(bytes)
        .keyAs(bytes);
    String remedy =
        ", which no other JVM has. Use a generated message, or set a codec for this cache";
    table
        .classes(PACKAGE + "DynamicMessage")
        .share(ProtobufRules::heapBytes)
        .refuseToStore("belongs to one instance of its schema" + remedy);
    table
        .subtypesOf(PACKAGE + "Descriptors$GenericDescriptor")
        .share()
        .refuseToStore("is part of one instance of a schema" + remedy);
    table.classes(PACKAGE + "UnknownFieldSet").share(ProtobufRules::heapBytes);
  }

  /** A rough figure: on the heap, numbers are wider and each string has two headers. */
  private static long heapBytes(Object message) throws ReflectiveOperationException {
    return 64 + 3L * (Integer) Library.call(message, "getSerializedSize");
  }

  private static LibraryForm.Bound message(Library library) throws ReflectiveOperationException {
    String stream = PACKAGE + "CodedOutputStream";
    Class<?> messageType = library.type(PACKAGE + "MessageLite");
    Method size = messageType.getMethod("getSerializedSize");
    Method writeTo = messageType.getMethod("writeTo", library.type(stream));
    Method parser = messageType.getMethod("getParserForType");
    Method newStream = library.method(stream, "newInstance", byte[].class);
    Method sortMaps = library.method(stream, "useDeterministicSerialization");
    Method parse = library.method(PACKAGE + "Parser", "parsePartialFrom", byte[].class);
    return new LibraryForm.Bound(
            message -> {
              byte[] bytes = new byte[(Integer) size.invoke(message)];
              Object out = newStream.invoke(null, bytes);
              sortMaps.invoke(out);
              writeTo.invoke(message, out);
              if (message.getClass().getSuperclass().getName().endsWith("$ExtendableMessage")
                  && !message.equals(parse.invoke(parser.invoke(message), bytes))) {
                throw new RuleRefusal(
                    "it has extensions, which cannot be read without their registry. Set a codec for"
                        + " this cache");
              }
              return new Object[] {message.getClass(), bytes};
            },
            parts -> parse.invoke(parser.invoke(empty(parts, messageType)), parts[1]))
        .countedBy((parts, bytes) -> ProtobufCensus.of(empty(parts, messageType), bytes));
  }

  private static Object empty(Object[] parts, Class<?> messageType)
      throws ReflectiveOperationException {
    Class<?> type = ((Class<?>) parts[0]).asSubclass(messageType);
    return type.getMethod("getDefaultInstance").invoke(null);
  }

  private static LibraryForm.Bound byteString(Library library) throws ReflectiveOperationException {
    Method toBytes = library.method(PACKAGE + "ByteString", "toByteArray");
    Method copyFrom = library.method(PACKAGE + "ByteString", "copyFrom", byte[].class);
    return new LibraryForm.Bound(
        string -> new Object[] {toBytes.invoke(string)}, parts -> copyFrom.invoke(null, parts[0]));
  }
}
