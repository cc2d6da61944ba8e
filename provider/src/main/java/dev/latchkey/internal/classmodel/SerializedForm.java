package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.catalogue.Catalogue;
import dev.latchkey.internal.classmodel.StreamedShape.Members;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One object in Java's serialized form, with a numbered stand-in for each object that it refers to.
 *
 * <p>The members are copied like any others, so they need not be {@code Serializable}, and a long
 * chain never nests in one stream. Classes are numbered too, not named: the copy has the very same
 * class whichever loader defined it.
 */
final class SerializedForm {

  /** Its two fields are part of the bytes that stores keep, and must never change. */
  private static final class StandIn implements Serializable {
    private static final long serialVersionUID = 1;

    final int index;

    @SuppressWarnings("serial")
    final @Nullable Object owner;

    StandIn(int index, Object owner) {
      this.index = index;
      this.owner = owner;
    }
  }

  /** A genuine form nests no objects, but each superclass counts as a level. */
  private static final int MAX_UNTRUSTED_DEPTH = 64;

  private final List<Object> members = new ArrayList<>();
  private final List<ObjectStreamClass> classes = new ArrayList<>();
  private final byte[] bytes;
  private final boolean collection;
  private final boolean untrusted;

  SerializedForm(Object source) throws IOException {
    var buffer = new ByteArrayOutputStream(128);
    try (var out = new FormOutputStream(buffer)) {
      out.writeObject(source);
    }
    HooklessMembers.restore(source, members);
    bytes = buffer.toByteArray();
    collection = source instanceof Collection || source instanceof Map;
    untrusted = false;
  }

  /** Takes back what {@link #export} gave out, from a place where it may have been forged. */
  SerializedForm(byte[] bytes, List<@Nullable Class<?>> types) {
    types.forEach(
        type -> classes.add(ObjectStreamClass.lookupAny(type == null ? StandIn.class : type)));
    this.bytes = bytes;
    collection = false;
    untrusted = true;
  }

  /**
   * Members have been through {@code writeReplace}. This undoes that for the proxies that are
   * known, so that a list or a date is stored in one way wherever it stands.
   */
  static Object[] unproxied(Object[] members) throws ReflectiveOperationException {
    for (int i = 0; i < members.length; i++) {
      Class<?> type = members[i].getClass();
      if (Catalogue.isSerializationProxy(type)) {
        members[i] = ClassModel.of(type).resolved(members[i]);
      }
    }
    return members;
  }

  ClassModel.SerializedObject export() throws ReflectiveOperationException {
    List<@Nullable Class<?>> types = new ArrayList<>();
    classes.forEach(c -> types.add(c.forClass() == StandIn.class ? null : c.forClass()));
    return new ClassModel.SerializedObject(bytes, types, unproxied(members.toArray()));
  }

  List<Object> members() {
    return members;
  }

  /** Estimates what the object holds besides its fields and members: its data, and its nodes. */
  long weight() {
    return bytes.length + (collection ? HeapLayout.object(3, 4) * members.size() : 0);
  }

  @Nullable Object deserialize(Members copies) throws IOException, ClassNotFoundException {
    FormInputStream in = new FormInputStream(copies);
    Object copy = in.readObject();
    if (untrusted && copy != in.root) {
      throw new UnsupportedValueException("the stream of one object holds another");
    }
    return copy;
  }

  private final class FormOutputStream extends ObjectOutputStream {
    private @Nullable Object root;

    FormOutputStream(OutputStream buffer) throws IOException {
      super(buffer);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (root == null) {
        root = object;
        return object;
      }
      members.add(object instanceof HooklessMembers.Shield shield ? shield.member() : object);
      return new StandIn(members.size() - 1, root);
    }

    @Override
    public void defaultWriteObject() throws IOException {
      if (root == null || !HooklessMembers.tryWriteFields(root, this)) {
        super.defaultWriteObject();
      }
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
      writeInt(classes.size());
      classes.add(descriptor);
    }

    @Override
    protected void annotateProxyClass(Class<?> proxy) throws IOException {
      writeClassDescriptor(ObjectStreamClass.lookupAny(proxy));
    }
  }

  private final class FormInputStream extends ObjectInputStream {
    private final Members copies;
    private final BitSet resolved = new BitSet();
    private long arrayElementsLeft = 1024 + 2L * bytes.length;
    private @Nullable Object root;

    FormInputStream(Members copies) throws IOException {
      super(new ByteArrayInputStream(bytes));
      this.copies = copies;
      enableResolveObject(true);
      if (untrusted) {
        setObjectInputFilter(this::checkLimits);
      } else if (getObjectInputFilter() != null) {
        // The JVM-wide filter is for bytes from outside. These were just made from a live object.
        setObjectInputFilter(info -> Status.ALLOWED);
      }
    }

    /** Keeps a forged stream from nesting, or from allocating more than its bytes can fill. */
    private Status checkLimits(ObjectInputFilter.FilterInfo info) {
      arrayElementsLeft -= Math.max(0, info.arrayLength());
      boolean exceeded = arrayElementsLeft < 0 || info.depth() > MAX_UNTRUSTED_DEPTH;
      return exceeded ? Status.REJECTED : Status.ALLOWED;
    }

    @Override
    protected @Nullable Object resolveObject(@Nullable Object object) {
      if (untrusted && !(object instanceof StandIn)) {
        if (root != null) {
          throw new UnsupportedValueException("the stream of one object holds another");
        }
        root = object;
      }
      try {
        return object instanceof StandIn in ? member(in) : object;
      } catch (Exception e) {
        throw UnsupportedValueException.of(e);
      }
    }

    /** The filter is also shown an array that is a member, though these bytes did not make it. */
    private @Nullable Object member(StandIn in) throws Exception {
      Object member = copies.copyOf(in.index, in.owner);
      if (member != null && member.getClass().isArray() && !resolved.get(in.index)) {
        resolved.set(in.index);
        arrayElementsLeft += Array.getLength(member);
      }
      return member;
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException {
      return classes.get(readInt());
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) {
      return descriptor.forClass();
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) throws IOException {
      return readClassDescriptor().forClass();
    }
  }
}
