package dev.latchkey.internal.catalogue;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The short form of Jackson's arrays, or of its objects. A text, number, boolean or null stands
 * there without its node. The setting is the node factory, unless that is the standard one.
 */
final class JacksonNodes extends Abbreviation {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType CONVERSION = MethodType.genericMethodType(1);

  private final Library library;
  private final String prefix;
  private final Object standardFactory;
  private final MethodHandle factoryOf;
  private final MethodHandle childrenOf;
  private final MethodHandle constructor;

  private final Object nullNode;
  private final MethodHandle isOfClass;

  /** For each class of leaf, commonest last, {@code (Object node) T}, which gives its part. */
  private final Map<Class<?>, MethodHandle> leafParts = new LinkedHashMap<>();

  /** Gives the part for any other node. */
  private final MethodHandle otherPart;

  // Each tests for every class of leaf in one call. What is neither leaf nor node fails a cast.
  private final MethodHandle partOfNode;
  private final MethodHandle nodeOfPart;

  JacksonNodes(Library library, String prefix, String textNode, boolean isMap)
      throws ReflectiveOperationException {
    super(isMap);
    this.library = library;
    this.prefix = prefix;
    String container = isMap ? "ObjectNode" : "ArrayNode";
    Field factory = library.field(prefix + "JsonNodeFactory", "instance");
    standardFactory = factory.get(null);
    factoryOf = getter("ContainerNode", "_nodeFactory");
    childrenOf = getter(container, "_children");
    constructor =
        LOOKUP
            .unreflectConstructor(
                library.constructor(
                    prefix + container, factory.getType(), isMap ? Map.class : List.class))
            .asType(MethodType.genericMethodType(2));
    nullNode = library.field(prefix + "NullNode", "instance").get(null);
    isOfClass =
        LOOKUP.findStatic(
            JacksonNodes.class,
            "isOfClass",
            MethodType.methodType(boolean.class, Class.class, Object.class));
    MethodHandle asNode =
        MethodHandles.identity(library.type(prefix + "BaseJsonNode").getSuperclass())
            .asType(CONVERSION);
    otherPart =
        MethodHandles.filterReturnValue(
            asNode, LOOKUP.findVirtual(JacksonNodes.class, "partOfOther", CONVERSION).bindTo(this));
    MethodHandle fitting = LOOKUP.findStatic(JacksonNodes.class, "fitting", CONVERSION);
    MethodHandle toPart = otherPart;
    MethodHandle toNode = asNode;
    for (String leaf :
        List.of("DecimalNode", "LongNode", "DoubleNode", "BooleanNode", "IntNode", textNode)) {
      Field value = library.field(prefix + leaf, "_value");
      MethodHandle part =
          value.getType().isPrimitive()
              ? LOOKUP.unreflectGetter(value).asType(CONVERSION.changeReturnType(value.getType()))
              : MethodHandles.filterReturnValue(getter(leaf, "_value"), fitting);
      MethodHandle valueOf =
          LOOKUP.unreflect(library.method(prefix + leaf, "valueOf", value.getType()));
      leafParts.put(value.getDeclaringClass(), part);
      toPart = ifOfClass(value.getDeclaringClass(), part.asType(CONVERSION), toPart);
      toNode =
          ifOfClass(valueOf.type().wrap().parameterType(0), valueOf.asType(CONVERSION), toNode);
    }
    partOfNode = toPart;
    nodeOfPart = toNode;
  }

  @Override
  @Nullable Object childrenOf(Object container) {
    return apply(childrenOf, container);
  }

  @Override
  public @Nullable Object settingOf(Object container) {
    Object own = apply(factoryOf, container);
    return own == standardFactory ? null : fitting(own);
  }

  @Override
  @Nullable Object partOf(@Nullable Object node) {
    return apply(partOfNode, node);
  }

  @Override
  public MethodHandle partVisitor(Function<Class<?>, MethodHandle> acceptors) {
    MethodHandle visitor =
        MethodHandles.filterArguments(acceptors.apply(Object.class), 1, otherPart);
    for (var leaf : leafParts.entrySet()) {
      MethodHandle accept = acceptors.apply(leaf.getValue().type().returnType());
      visitor =
          ifOfClass(
              leaf.getKey(), MethodHandles.filterArguments(accept, 1, leaf.getValue()), visitor);
    }
    return visitor;
  }

  @Override
  public Object elementOf(@Nullable Object part) {
    return part == null ? nullNode : apply(nodeOfPart, part);
  }

  @Override
  public Object make(Object children, @Nullable Object factory) {
    try {
      return (Object)
          constructor.invokeExact(factory == null ? standardFactory : factory, children);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @SuppressWarnings("UnusedMethod") // It is looked up by name.
  private @Nullable Object partOfOther(@Nullable Object node) {
    return node == nullNode ? null : fitting(node);
  }

  /** A null part stands for the null node or the standard factory, so Java's own null is lost. */
  private static Object fitting(@Nullable Object part) {
    return part == null ? DOES_NOT_FIT : part;
  }

  /** Chooses between two handles by the class of their last argument. */
  private MethodHandle ifOfClass(Class<?> type, MethodHandle then, MethodHandle otherwise) {
    List<Class<?>> before =
        then.type().parameterList().subList(0, then.type().parameterCount() - 1);
    return MethodHandles.guardWithTest(
        MethodHandles.dropArguments(isOfClass.bindTo(type), 0, before), then, otherwise);
  }

  private MethodHandle getter(String node, String field) throws ReflectiveOperationException {
    return LOOKUP.unreflectGetter(library.field(prefix + node, field)).asType(CONVERSION);
  }

  private static Object apply(MethodHandle conversion, @Nullable Object object) {
    try {
      return (Object) conversion.invokeExact(object);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Reading a field or making a node throws no checked exception. */
  private static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return (RuntimeException) failure;
  }

  @SuppressWarnings("UnusedMethod") // It is looked up by name.
  private static boolean isOfClass(Class<?> type, @Nullable Object object) {
    return object != null && object.getClass() == type;
  }
}
