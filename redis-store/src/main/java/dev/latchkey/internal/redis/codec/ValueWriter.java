package dev.latchkey.internal.redis.codec;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.catalogue.TypeRule;
import dev.latchkey.internal.classmodel.ClassModel;
import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.redis.codec.Containers.Container;
import dev.latchkey.internal.redis.codec.StoredForms.StoredForm;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes any value: each object's header and then its parts, depth first, with the stack on the
 * heap. {@link DirectWriter} gives the same bytes sooner, and comes here for what it does not know.
 */
final class ValueWriter {
  private static final int MAX_PATH_STEPS = 12;

  /** An object whose parts are being written. */
  static final class Frame {
    final Object[] parts;
    final Hashing hashing;
    @Nullable Frame parent;
    @Nullable ClassSchema schema;

    /** What a path shows in place of a part's position, if that would mean nothing to a user. */
    @Nullable String step;

    /** What to hold while reading the parts of its parts, if it is in a synchronized wrapper. */
    @Nullable Object monitor;

    int keyDepth;
    int next;

    Frame(Object[] parts, Hashing hashing) {
      this.parts = parts;
      this.hashing = hashing;
    }

    Frame(Object[] parts, Hashing hashing, String step) {
      this(parts, hashing);
      this.step = step;
    }

    String pathStep() {
      if (step != null) {
        return step;
      }
      int index = index(next - 1);
      return schema == null ? "[" + index + "]" : "." + schema.fields.get(index).getName();
    }

    int index(int position) {
      return schema == null ? position : schema.order[position];
    }
  }

  final ValueOutput output;

  private final ByteOutput out;
  private final ClassAllowList classes;
  private final boolean abbreviating;
  private @Nullable Frame top;
  private boolean needsAccount;
  private boolean sharesAbbreviation;
  private boolean hasMutableForm;
  private boolean hasParsedForm;

  ValueWriter(ClassAllowList classes) {
    this(classes, /* abbreviating= */ true);
  }

  private ValueWriter(ClassAllowList classes, boolean abbreviating) {
    this.classes = classes;
    this.abbreviating = abbreviating;
    output = new ValueOutput(classes);
    out = output.out;
  }

  byte[] encode(Object value) throws Exception {
    writeWhole(value, /* keyDepth= */ 0);
    return finish(value);
  }

  /** Returns the bytes of the value, which has been written, unless they could not be read. */
  byte[] finish(Object value) throws Exception {
    if (sharesAbbreviation) { // It may hold itself, which only an object with fields can.
      return new ValueWriter(classes, /* abbreviating= */ false).encode(value);
    }
    byte[] bytes = out.finish();
    if (needsAccount
        || (hasMutableForm && output.repeatsBuiltObject)
        || (hasParsedForm && DecodeBudget.countsParsing(bytes.length))) {
      new TwoStepReader(classes, bytes).check();
    }
    return bytes;
  }

  /** The way to the part at which writing stopped, such as {@code .lines[2].owner}. */
  String path() {
    var path = new StringBuilder();
    int steps = 0;
    for (Frame frame = top; frame != null; frame = frame.parent) {
      if (steps++ == MAX_PATH_STEPS) {
        return ".(...)" + path;
      }
      path.insert(0, frame.pathStep());
    }
    return path.toString();
  }

  /** Writes an object and all its parts. */
  void writeWhole(@Nullable Object object, int keyDepth) throws Exception {
    if (object == null) {
      out.tag(TypeTag.NULL);
    } else if (!output.tryCommonLeaf(object)) {
      Frame frame = begin(classes.valueClass(object.getClass()), object, keyDepth);
      if (frame != null) {
        writeParts(frame);
      }
    }
  }

  /** Writes all that follows a header. */
  void writeParts(Frame first) throws Exception {
    Frame base = top;
    push(first);
    for (Frame frame = first; frame != null && frame != base; frame = top) {
      if (frame.next == frame.parts.length) {
        top = frame.parent;
        continue;
      }
      int position = frame.next++;
      Object part = frame.parts[frame.index(position)];
      if (!(frame.hashing.isMapKey(position)
          ? output.tryCommonKey(part)
          : output.tryCommonLeaf(part))) {
        int keyDepth = frame.hashing.keyDepthOfPart(frame.keyDepth, position);
        Frame child = begin(classes.valueClass(part.getClass()), part, keyDepth);
        if (child != null) {
          push(child);
        }
      }
    }
  }

  /** Writes an object's header, or returns null if it has written the whole. */
  @Nullable Frame begin(ValueClass type, Object object, int keyDepth) throws Exception {
    if (output.tryLeaf(type, object)) {
      needsAccount |= Hashing.leafNeedsAccount(keyDepth, object);
      return null;
    } else if (output.tryBackReference(type, object)) {
      needsAccount |= keyDepth > 0 && type.mayHashDeeply();
      metAgain(type);
      return null;
    }
    Frame frame = openGuarded(type, object);
    output.opened(frame.hashing, frame.parts.length);
    needsAccount |= frame.hashing.needsAccount(keyDepth, /* metBefore= */ false);
    frame.keyDepth = keyDepth;
    return frame;
  }

  /** Takes note of a back reference. */
  void metAgain(ValueClass type) {
    sharesAbbreviation |= abbreviating && type.isAbbreviated();
  }

  private void push(Frame frame) {
    frame.parent = top;
    top = frame;
  }

  private Frame openGuarded(ValueClass type, Object object) throws Exception {
    Object monitor = top == null ? null : top.monitor;
    if (monitor == null) {
      return open(type, object);
    }
    synchronized (monitor) {
      Frame frame = open(type, object);
      if (frame.monitor == null && (object instanceof Collection || object instanceof Map)) {
        frame.monitor = monitor;
      }
      return frame;
    }
  }

  private Frame open(ValueClass type, Object object) throws Exception {
    if (type.kind == ValueClass.Kind.CONTAINER) {
      return openContainer(type.containerOf(object), object);
    } else if (type.kind == ValueClass.Kind.ARRAY) {
      output.name(TypeTag.ARRAY, type.name());
      return counted(PendingObject.partsOf(object), Hashing.DEEP);
    }
    Object detached = type.isJdk ? Containers.detach(object) : null;
    return detached == null
        ? openObject(type, object)
        : open(classes.valueClass(detached.getClass()), detached);
  }

  private Frame openContainer(Container container, Object object) throws Exception {
    out.tag(container.tag());
    if (container.ordered() != null) {
      writeComparator(Containers.comparatorOf(object));
    }
    Frame frame = counted(container.partsOf(object), container.hashing());
    if (container.isSynchronized()) {
      frame.monitor = PendingObject.monitorOf(object);
    }
    return frame;
  }

  /** A comparator is a graph of its own, since it has to exist before its container can. */
  private void writeComparator(@Nullable Object comparator) throws Exception {
    var frame = new Frame(ClassShape.NO_PARTS, Hashing.SHALLOW, ".comparator()");
    push(frame);
    output.writeApart(() -> writeWhole(comparator, /* keyDepth= */ 0));
    top = frame.parent;
  }

  private Frame openObject(ValueClass type, Object object) throws Exception {
    ValueClass.Rules rules = type.rules();
    StoredForm form = rules.form();
    ClassModel model = rules.model();
    if (form != null && (abbreviating || model == null)) {
      form.bound().storable().check(object);
      Object[] parts = form.bound().parts().of(object);
      if (parts.length > 0 || model == null) {
        hasParsedForm |= form.bound().census() != null;
        hasMutableForm |= model == null && !form.form().immutable() && !form.form().ownsParts();
        output.name(TypeTag.FORM, form.form().name());
        return counted(parts, form.hashing());
      }
    }
    return openByModel(type, requireNonNull(model), object);
  }

  private Frame openByModel(ValueClass type, ClassModel own, Object object) throws Exception {
    TypeRule rule = type.rules().rule();
    Object subject = rule.ignoresHooks() ? object : own.replacement(object);
    if (subject == null || subject.getClass() != type.type) {
      out.tag(TypeTag.REPLACED);
      return new Frame(new Object[] {subject}, Hashing.DEEP, "");
    }
    ClassModel model = rule.changesFields() ? type.schema().forValues.model : own;
    if (model.isStreamed()) {
      Frame frame = openStream(type.schema(), model.serialize(subject));
      frame.monitor = PendingObject.monitorOf(subject);
      return frame;
    }
    Object[] values = model.values(subject);
    ClassSchema schema = type.schema().forValues;
    output.schema(TypeTag.FIELDS, schema);
    var frame = new Frame(values, schema.hashing);
    frame.schema = schema;
    return frame;
  }

  private Frame openStream(ClassSchema schema, ClassModel.SerializedObject stream) {
    output.schema(TypeTag.STREAM, schema);
    List<@Nullable Class<?>> types = stream.classes();
    out.unsigned(output.budget.chargeReferences(types.size()));
    for (int i = 0; i < types.size(); i++) {
      Class<?> type = types.get(i);
      Class<?> before = i == 0 ? null : types.get(i - 1);
      if (type == null) {
        out.tag(ValueReader.STAND_IN);
      } else if (before != null && before.getSuperclass() == type) {
        out.tag(ValueReader.SUPERCLASS);
      } else {
        output.name(ValueReader.NAMED, classes.checkedName(type));
      }
    }
    out.bytes(stream.bytes());
    return counted(stream.members(), Hashing.ofStream(schema, types));
  }

  private Frame counted(Object[] parts, Hashing hashing) {
    out.unsigned(parts.length);
    return new Frame(parts, hashing);
  }
}
