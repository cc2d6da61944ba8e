package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import dev.latchkey.internal.redis.codec.Containers.Container;
import dev.latchkey.internal.redis.codec.DecodeBudget.HashCost;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses what {@link ValueWriter} wrote into leaves and the headers of objects, and checks classes,
 * lengths and memory as it goes. A subclass puts them together: {@link DirectReader} if it can, and
 * otherwise {@link TwoStepReader}.
 */
abstract class ValueReader {
  // How an entry in a stream's list of classes is given.
  static final int STAND_IN = 0;
  static final int SUPERCLASS = 1;
  static final int NAMED = 2;

  private static final int MOST_REPLACEMENTS = 64;

  /** An object with parts, from its header on. */
  static final class Node {
    final PendingObject pending;
    final Hashing hashing;
    final int number;
    final int parts;
    int @Nullable [] order;
    boolean isJdkContainer;
    boolean ownsParts;

    /** Whether its parts may go to a {@code readObject} method, which may copy an array. */
    boolean feedsHook;

    boolean isReplaced;

    /** The object that a replaced one stands for. */
    @Nullable Object replacement;

    LibraryForm.@Nullable Counter census;

    /** Whether a reader has begun with its parts, so that meeting it now is meeting it again. */
    boolean started;

    // For DirectReader.
    @Nullable Object made;
    boolean complete;

    // For TwoStepReader.
    @Nullable HashCost cost;
    int next;

    Node(PendingObject pending, Hashing hashing, int number, int parts) {
      this.pending = pending;
      this.hashing = hashing;
      this.number = number;
      this.parts = parts;
    }

    void set(int position, @Nullable Object part) {
      pending.set(order == null ? position : order[position], part);
    }
  }

  final DecodeBudget budget = new DecodeBudget();
  final ByteInput in;

  private final List<String> names = new ArrayList<>();
  private final List<ClassSchema> schemas = new ArrayList<>();
  private final ClassAllowList classes;

  /** The nodes and numbered scalars of the current graph. */
  private List<Object> numbered = List.of();

  /** The parts that open objects still expect. Each takes at least a byte. */
  private long expectedParts;

  ValueReader(ClassAllowList classes, byte[] bytes) {
    this.classes = classes;
    in = new ByteInput(bytes);
  }

  static @Nullable Object decode(ClassAllowList classes, byte[] bytes) throws Exception {
    try {
      return new DirectReader(classes, bytes).readValue();
    } catch (DirectReader.NeedsTwoSteps | StackOverflowError e) {
      return new TwoStepReader(classes, bytes).readValue();
    }
  }

  /** Reads all the parts of a graph's root, which is a leaf or a node. */
  abstract @Nullable Object readGraph(@Nullable Object root) throws Exception;

  /** Returns the object that the result of {@link #readGraph} stands for. */
  abstract @Nullable Object finish(@Nullable Object graph) throws Exception;

  final @Nullable Object readValue() throws Exception {
    return finish(readToEnd());
  }

  final @Nullable Object readToEnd() throws Exception {
    Object graph = readGraph();
    if (in.remaining() > 0) {
      throw ByteInput.corrupt();
    }
    return graph;
  }

  /** Returns the next part of an open object: a leaf, or a node. */
  final @Nullable Object readPart(Node parent) throws Exception {
    expectedParts--;
    int tag = in.tag();
    Object part = read(tag);
    if (parent.ownsParts) {
      checkOwnPart(parent, tag, part);
    } else if (parent.feedsHook) {
      parent.replacement = parent.isReplaced ? part : null;
      if (tag == TypeTag.BACK_REFERENCE) {
        budget.chargeCopy(elementsOf(part));
      }
    }
    return part;
  }

  /** Returns how many elements a part has, if it is an array or stands for one. */
  private static int elementsOf(@Nullable Object part) {
    Object actual = part;
    for (int steps = 0; actual instanceof Node node; steps++) {
      if (node.replacement == null) {
        return node.isJdkContainer ? node.parts : 0;
      } else if (steps == MOST_REPLACEMENTS) {
        throw ByteInput.corrupt();
      }
      actual = node.replacement;
    }
    return actual != null && actual.getClass().isArray() ? Array.getLength(actual) : 0;
  }

  private void checkOwnPart(Node parent, int tag, @Nullable Object part) throws Exception {
    if (tag == TypeTag.BACK_REFERENCE || part instanceof Node) {
      throw ByteInput.corrupt();
    } else if (parent.census != null
        && part instanceof byte[] bytes
        && DecodeBudget.countsParsing(in.position() + in.remaining())) {
      budget.chargeParsed(parent.census.count(parent.pending.parts, bytes));
    }
  }

  private @Nullable Object readGraph() throws Exception {
    budget.beginGraph();
    List<Object> outer = numbered;
    numbered = new ArrayList<>();
    Object graph = readGraph(read(in.tag()));
    numbered = outer;
    budget.endGraph();
    return graph;
  }

  private @Nullable Object read(int tag) throws Exception {
    if (tag == TypeTag.NULL) {
      return null;
    }
    return tag < Scalars.END_OF_TAGS ? Scalars.read(tag, in) : readOther(tag);
  }

  private Object readOther(int tag) throws Exception {
    return switch (tag) {
      case TypeTag.ENUM -> ClassAllowList.enumConstant(classes.find(name()), in.text());
      case TypeTag.CLASS -> classes.findMentioned(name());
      case TypeTag.CONSTANT -> classes.constant(name(), in.text());
      case TypeTag.BACK_REFERENCE -> numbered.get(in.below(numbered.size()));
      case TypeTag.NUMBERED -> readNumberedScalar();
      case TypeTag.REPLACED -> openReplaced();
      case TypeTag.ARRAY -> openParts(emptyArray(classes.findMentioned(name())), Hashing.DEEP);
      case TypeTag.FIELDS -> openFields(schema());
      case TypeTag.FORM -> openForm(classes.forms.ofValue(name()));
      case TypeTag.STREAM -> openStream(schema());
      default -> openContainer(Containers.tagged(tag));
    };
  }

  private Object readNumberedScalar() {
    Object scalar = Scalars.read(in.tag(), in);
    numbered.add(scalar);
    return scalar;
  }

  private static Object[] emptyArray(Class<?> component) {
    return (Object[]) Array.newInstance(component, 0);
  }

  @SuppressWarnings("unchecked")
  private Node openContainer(@Nullable Container container) throws Exception {
    if (container == null) {
      throw ByteInput.corrupt();
    }
    var ordered = container.ordered();
    return openParts(
        ordered == null
            ? container.sample()
            : ordered.apply((Comparator<Object>) finish(readGraph())),
        container.hashing());
  }

  private Node openReplaced() {
    Node node = open(expect(1), PendingObject.replaced(), Hashing.DEEP);
    node.feedsHook = true;
    node.isReplaced = true;
    return node;
  }

  private Node openParts(Object sample, Hashing hashing) {
    int parts = expect(in.count());
    Node node = open(parts, PendingObject.like(sample, parts), hashing);
    node.isJdkContainer = true;
    return node;
  }

  private Node openForm(StoredForms.StoredForm form) {
    int parts = expect(in.count());
    Node node = open(parts, form.pending().apply(parts), form.hashing());
    node.ownsParts = form.form().ownsParts();
    node.census = form.bound().census();
    return node;
  }

  private Node openFields(ClassSchema schema) {
    if (schema.model.isStreamed()) {
      throw new UnsupportedValueException(
          schema.type.getName() + " has gained a serialized form since it was stored");
    }
    int parts = expect(schema.order.length);
    Node node = open(parts, schema.model.pending(new Object[parts]), schema.hashing);
    node.order = schema.order;
    return node;
  }

  private Node openStream(ClassSchema schema) {
    List<@Nullable Class<?>> types = new ArrayList<>();
    Class<?> type = null;
    for (int left = budget.chargeReferences(in.count()); left > 0; left--) {
      type =
          switch (in.tag()) {
            case STAND_IN -> null;
            case SUPERCLASS -> type == null ? null : type.getSuperclass();
            case NAMED -> classes.find(name());
            default -> throw ByteInput.corrupt();
          };
      types.add(type);
    }
    if (types.isEmpty() || types.get(0) != schema.type) {
      throw ByteInput.corrupt();
    }
    byte[] bytes = in.bytes();
    int members = expect(in.count());
    Node node =
        open(members, schema.model.pending(bytes, types, members), Hashing.ofStream(schema, types));
    node.feedsHook = true;
    return node;
  }

  private Node open(int parts, PendingObject pending, Hashing hashing) {
    var node = new Node(pending, hashing, numbered.size(), parts);
    numbered.add(node);
    return node;
  }

  /**
   * Charges for an object before it is allocated, and keeps nested objects from each claiming all
   * the bytes that are left.
   */
  private int expect(int parts) {
    expectedParts += parts;
    if (expectedParts > in.remaining()) {
      throw ByteInput.corrupt();
    }
    budget.chargeObject(parts);
    return parts;
  }

  private String name() {
    int index = in.below(names.size() + 1L);
    if (index == names.size()) {
      names.add(in.text());
    }
    return names.get(index);
  }

  private ClassSchema schema() {
    int index = in.below(schemas.size() + 1L);
    if (index == schemas.size()) {
      schemas.add(classes.readSchema(in));
    }
    return schemas.get(index);
  }
}
