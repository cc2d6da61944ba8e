package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.concurrent.Spares;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the fields of a JDK wrapper, which shows them only to a stream that serializes it. */
final class WrapperProbe extends ObjectOutputStream {
  /** A new stream allocates buffers of 2 KB. */
  private static final Spares<WrapperProbe> SPARES = new Spares<>();

  /** The wrapper, and then its members. */
  private final List<Object> met = new ArrayList<>(4);

  private WrapperProbe() throws IOException {
    super(OutputStream.nullOutputStream());
    enableReplaceObject(true);
  }

  /** Returns what the wrapper wraps. */
  static Object contentsOf(Object wrapper) throws IOException {
    return selfAndMembers(wrapper)[1];
  }

  /**
   * What a synchronized wrapper locks: itself, or if it is a view of another, that one. Its fields
   * are the collection and then the mutex, and a stream does not meet the wrapper a second time.
   */
  static Object mutexOf(Object wrapper) throws IOException {
    Object[] met = selfAndMembers(wrapper);
    return met.length > 2 ? met[2] : wrapper;
  }

  private static Object[] selfAndMembers(Object wrapper) throws IOException {
    WrapperProbe spare = SPARES.borrow();
    WrapperProbe probe = spare != null ? spare : new WrapperProbe();
    probe.writeObject(wrapper);
    Object[] met = probe.met.toArray();
    probe.met.clear();
    probe.reset();
    SPARES.giveBack(probe);
    return met;
  }

  @Override
  protected @Nullable Object replaceObject(Object object) {
    met.add(object);
    return met.size() == 1 ? object : null;
  }

  @Override
  protected void writeClassDescriptor(ObjectStreamClass descriptor) {}
}
