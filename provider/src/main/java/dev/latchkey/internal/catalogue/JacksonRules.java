package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.RuleTable.named;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/**
 * The trees of Jackson 2 and 3. Their serialized form is JSON text, which rounds decimals and
 * changes the classes of nodes, so they go by their fields.
 */
final class JacksonRules {
  private static final String SCALARS =
      "BigIntegerNode BinaryNode BooleanNode DecimalNode DoubleNode FloatNode IntNode LongNode"
          + " MissingNode NullNode ShortNode";

  private JacksonRules() {}

  static void addTo(RuleTable table) {
    addVersion(table, "jackson2", "com.fasterxml.jackson.databind.node.", "TextNode");
    addVersion(table, "jackson3", "tools.jackson.databind.node.", "StringNode");
  }

  private static void addVersion(RuleTable table, String version, String node, String text) {
    table.allowAsStructuralKeys(named(node, SCALARS + " " + text));
    table.allow(named(node, "ArrayNode JsonNodeFactory ObjectNode POJONode"));
    table.serializationProxies(node + "NodeSerialization");
    table.subtypesOf(node + "BaseJsonNode").ignoreHooks();
    table.classes(node + "JsonNodeFactory").share();
    table.classes(node + "DecimalNode").ignoreHooks().representKeysBy(JacksonRules::withoutZeros);
    table
        .classes(node + "ArrayNode")
        .ignoreHooks()
        .abbreviateAs(
            new LibraryForm(
                version + ".array",
                library -> new JacksonNodes(library, node, text, /* isMap= */ false).bound()))
        .keyAs(containerKey(version + ".array", node, "ArrayNode", List.class));
    table
        .classes(node + "ObjectNode")
        .ignoreHooks()
        .abbreviateAs(
            new LibraryForm(
                version + ".object",
                /* keyStride= */ 2,
                /* immutable= */ false,
                library -> new JacksonNodes(library, node, text, /* isMap= */ true).bound()))
        .keyAs(containerKey(version + ".object", node, "ObjectNode", Map.class));
  }

  private static LibraryForm containerKey(String name, String node, String type, Class<?> kind) {
    return new LibraryForm(
        name,
        library -> {
          Field children = library.field(node + type, "_children");
          Field factory = library.field(node + "JsonNodeFactory", "instance");
          Constructor<?> constructor = library.constructor(node + type, factory.getType(), kind);
          return new LibraryForm.Bound(
              container -> new Object[] {children.get(container)},
              parts -> constructor.newInstance(factory.get(null), parts[0]));
        });
  }

  /** Some versions find 1.0 and 1.00 equal, and others do not. */
  private static Object withoutZeros(Object node) throws ReflectiveOperationException {
    var number = (BigDecimal) Library.call(node, "decimalValue");
    Object stripped =
        node.getClass().getConstructor(BigDecimal.class).newInstance(number.stripTrailingZeros());
    return stripped.equals(node) ? stripped : node;
  }
}
