package dev.latchkey.internal.catalogue;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The short forms of Jackson's arrays and objects. The parts are the elements, or the names and
 * values in turn, and then the node factory unless it is the standard one. A text, number, boolean
 * or null stands there without its node.
 */
final class JacksonNodes {
  private static final Object[] DOES_NOT_FIT = {};

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType CONVERSION = MethodType.genericMethodType(1);

  private final Library library;
  private final String prefix;
  private final Class<?> factoryType;
  private final Object standardFactory;
  private final MethodHandle factoryOf;

  // Each tests for every class of leaf in one call. What is neither leaf nor node fails a cast.
  private final MethodHandle partOfNode;
  private final MethodHandle nodeOfPart;
  private final Object nullNode;

  JacksonNodes(Library library, String prefix, String textNode)
      throws ReflectiveOperationException {
    this.library = library;
    this.prefix = prefix;
    factoryType = library.type(prefix + "JsonNodeFactory");
    standardFactory = library.field(prefix + "JsonNodeFactory", "instance").get(null);
    factoryOf = getter("ContainerNode", "_nodeFactory");
    nullNode = library.field(prefix + "NullNode", "instance").get(null);
    MethodHandle isOfClass =
        LOOKUP.findStatic(
            JacksonNodes.class,
            "isOfClass",
            MethodType.methodType(boolean.class, Class.class, Object.class));
    MethodHandle toPart =
        MethodHandles.identity(library.type(prefix + "BaseJsonNode").getSuperclass())
            .asType(CONVERSION);
    MethodHandle toNode = toPart;
    for (String leaf :
        List.of("DecimalNode", "LongNode", "DoubleNode", "BooleanNode", "IntNode", textNode)) {
      Class<?> valueType = library.field(prefix + leaf, "_value").getType();
      MethodHandle valueOf = LOOKUP.unreflect(library.method(prefix + leaf, "valueOf", valueType));
      toPart =
          MethodHandles.guardWithTest(
              isOfClass.bindTo(library.type(prefix + leaf)), getter(leaf, "_value"), toPart);
      toNode =
          MethodHandles.guardWithTest(
              isOfClass.bindTo(valueOf.type().wrap().parameterType(0)),
              valueOf.asType(CONVERSION),
              toNode);
    }
    partOfNode = toPart;
    nodeOfPart = toNode;
  }

  LibraryForm.Bound arrayForm() throws ReflectiveOperationException {
    MethodHandle children = getter("ArrayNode", "_children");
    Constructor<?> constructor = library.constructor(prefix + "ArrayNode", factoryType, List.class);
    return new LibraryForm.Bound(
        array -> arrayParts(array, apply(children, array)),
        parts -> {
          List<Object> elements = new ArrayList<>(parts.length - 1);
          for (int i = 0; i < parts.length - 1; i++) {
            elements.add(node(parts[i]));
          }
          return constructor.newInstance(factoryIn(parts), elements);
        });
  }

  LibraryForm.Bound objectForm() throws ReflectiveOperationException {
    MethodHandle children = getter("ObjectNode", "_children");
    Constructor<?> constructor = library.constructor(prefix + "ObjectNode", factoryType, Map.class);
    return new LibraryForm.Bound(
        object -> objectParts(object, apply(children, object)),
        parts -> {
          Map<String, Object> members = new LinkedHashMap<>(parts.length);
          for (int i = 0; i < parts.length - 1; i += 2) {
            members.put((String) parts[i], node(parts[i + 1]));
          }
          return constructor.newInstance(
              factoryIn(parts), FormParts.ofSize(members, (parts.length - 1) / 2));
        });
  }

  private Object[] arrayParts(Object array, Object children) {
    if (children == null || children.getClass() != ArrayList.class) {
      return DOES_NOT_FIT;
    }
    var elements = (ArrayList<?>) children;
    Object[] parts = new Object[elements.size() + 1];
    for (int i = 0; i < parts.length - 1; i++) {
      if (!trySet(parts, i, elements.get(i))) {
        return DOES_NOT_FIT;
      }
    }
    return withFactory(parts, array);
  }

  private Object[] objectParts(Object object, Object children) {
    if (children == null || children.getClass() != LinkedHashMap.class) {
      return DOES_NOT_FIT;
    }
    var members = (LinkedHashMap<?, ?>) children;
    Object[] parts = new Object[2 * members.size() + 1];
    int next = 0;
    for (Map.Entry<?, ?> member : members.entrySet()) {
      parts[next++] = member.getKey();
      if (!trySet(parts, next++, member.getValue())) {
        return DOES_NOT_FIT;
      }
    }
    return withFactory(parts, object);
  }

  /** Sets a part to a node's bare value, or else to the node. Fails if a null would be lost. */
  private boolean trySet(Object[] parts, int index, @Nullable Object node) {
    if (node == null || node == nullNode) {
      return node != null;
    }
    Object part = apply(partOfNode, node);
    parts[index] = part;
    return part != null;
  }

  private Object node(@Nullable Object part) {
    return part == null ? nullNode : apply(nodeOfPart, part);
  }

  private Object[] withFactory(Object[] parts, Object container) {
    Object own = apply(factoryOf, container);
    if (own != standardFactory) {
      parts[parts.length - 1] = own;
    }
    return own == null ? DOES_NOT_FIT : parts;
  }

  private Object factoryIn(Object[] parts) {
    return Objects.requireNonNullElse(FormParts.last(parts), standardFactory);
  }

  private MethodHandle getter(String node, String field) throws ReflectiveOperationException {
    return LOOKUP.unreflectGetter(library.field(prefix + node, field)).asType(CONVERSION);
  }

  private static Object apply(MethodHandle conversion, Object object) {
    try {
      return (Object) conversion.invokeExact(object);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new AssertionError("Reading a field or making a node throws no checked exception.", e);
    }
  }

  @SuppressWarnings("UnusedMethod") // It is looked up by name.
  private static boolean isOfClass(Class<?> type, Object object) {
    return object.getClass() == type;
  }
}
