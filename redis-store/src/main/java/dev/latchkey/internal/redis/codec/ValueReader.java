package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.redis.codec.Blueprint.Kind;
import dev.latchkey.internal.redis.codec.Containers.Container;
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

  /** A name that the value has spelled out, and what has been looked up by it. */
  private static final class Name {
    final String text;
    @Nullable Blueprint ofArray;
    @Nullable Blueprint ofForm;

    Name(String text) {
      this.text = text;
    }
  }

  final DecodeBudget budget = new DecodeBudget();
  final ByteInput in;

  private final List<Name> names = new ArrayList<>();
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

  /** Returns the next part of an open object that has no checks of its own: a leaf, or a node. */
  final @Nullable Object readPart() throws Exception {
    return read(tagOfPart());
  }

  /** Does the same for any open object. */
  final @Nullable Object readPart(ValueNode parent) throws Exception {
    int tag = tagOfPart();
    Object part = read(tag);
    Blueprint blueprint = parent.blueprint;
    if (blueprint.kind() == Kind.OWNING_FORM) {
      checkOwnPart(parent, tag, part);
    } else if (blueprint.feedsHook()) {
      parent.replacement = blueprint.kind() == Kind.REPLACED ? part : null;
      if (tag == TypeTag.BACK_REFERENCE) {
        budget.chargeCopy(elementsOf(part));
      }
    }
    return part;
  }

  private int tagOfPart() {
    expectedParts--;
    return in.tag();
  }

  /** Returns how many elements a part has, if it is an array or stands for one. */
  private static int elementsOf(@Nullable Object part) {
    Object actual = part;
    for (int steps = 0; actual instanceof ValueNode node; steps++) {
      if (node.replacement == null) {
        return node.blueprint.kind() == Kind.CONTAINER ? node.parts : 0;
      } else if (steps == MOST_REPLACEMENTS) {
        throw ByteInput.corrupt();
      }
      actual = node.replacement;
    }
    return actual != null && actual.getClass().isArray() ? Array.getLength(actual) : 0;
  }

  private void checkOwnPart(ValueNode parent, int tag, @Nullable Object part) throws Exception {
    LibraryForm.Counter census = parent.blueprint.census();
    if (tag == TypeTag.BACK_REFERENCE || part instanceof ValueNode) {
      throw ByteInput.corrupt();
    } else if (census != null
        && part instanceof byte[] bytes
        && DecodeBudget.countsParsing(in.position() + in.remaining())) {
      budget.chargeParsed(census.count(parent.pending().parts, bytes));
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
      case TypeTag.ENUM -> ClassAllowList.enumConstant(classes.find(name().text), in.text());
      case TypeTag.CLASS -> classes.findMentioned(name().text);
      case TypeTag.CONSTANT -> classes.constant(name().text, in.text());
      case TypeTag.BACK_REFERENCE -> numbered.get(in.below(numbered.size()));
      case TypeTag.NUMBERED -> readNumberedScalar();
      case TypeTag.REPLACED -> open(Blueprint.REPLACED, 1);
      case TypeTag.ARRAY -> openArray(name());
      case TypeTag.FIELDS -> openFields(schema());
      case TypeTag.FORM -> openForm(name());
      case TypeTag.STREAM -> openStream(schema());
      default -> openContainer(Containers.tagged(tag));
    };
  }

  private Object readNumberedScalar() {
    Object scalar = Scalars.read(in.tag(), in);
    numbered.add(scalar);
    return scalar;
  }

  private ValueNode openArray(Name component) {
    if (component.ofArray == null) {
      component.ofArray = Blueprint.ofArray(classes.findMentioned(component.text));
    }
    return open(component.ofArray, in.count());
  }

  @SuppressWarnings("unchecked")
  private ValueNode openContainer(@Nullable Container container) throws Exception {
    if (container == null) {
      throw ByteInput.corrupt();
    }
    Blueprint blueprint = container.blueprint();
    if (container.ordered() != null) {
      Object sample = container.ordered().apply((Comparator<Object>) finish(readGraph()));
      blueprint = Blueprint.ofContainer(sample, container.hashing(), /* inPlace= */ null);
    }
    return open(blueprint, in.count());
  }

  private ValueNode openForm(Name form) {
    if (form.ofForm == null) {
      form.ofForm = classes.forms.ofValue(form.text).blueprint();
    }
    return open(form.ofForm, in.count());
  }

  private ValueNode openFields(ClassSchema schema) throws ReflectiveOperationException {
    return open(schema.blueprint(), schema.order.length);
  }

  private ValueNode openStream(ClassSchema schema) {
    List<@Nullable Class<?>> types = new ArrayList<>();
    Class<?> type = null;
    for (int left = budget.chargeReferences(in.count()); left > 0; left--) {
      type =
          switch (in.tag()) {
            case STAND_IN -> null;
            case SUPERCLASS -> type == null ? null : type.getSuperclass();
            case NAMED -> classes.find(name().text);
            default -> throw ByteInput.corrupt();
          };
      types.add(type);
    }
    if (types.isEmpty() || types.get(0) != schema.type) {
      throw ByteInput.corrupt();
    }
    byte[] bytes = in.bytes();
    return open(
        new Blueprint(
            Kind.STREAM,
            Hashing.ofStream(schema, types),
            members -> schema.model.pending(bytes, types, members),
            /* inPlace= */ null),
        in.count());
  }

  /**
   * Charges for an object before it is allocated, and keeps nested objects from each claiming all
   * the bytes that are left.
   */
  private ValueNode open(Blueprint blueprint, int parts) {
    expectedParts += parts;
    if (expectedParts > in.remaining()) {
      throw ByteInput.corrupt();
    }
    budget.chargeObject(parts);
    var node = new ValueNode(blueprint, numbered.size(), parts);
    numbered.add(node);
    return node;
  }

  private Name name() {
    int index = in.below(names.size() + 1L);
    if (index == names.size()) {
      names.add(new Name(in.text()));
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
