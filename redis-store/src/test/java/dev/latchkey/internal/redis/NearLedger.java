package dev.latchkey.internal.redis;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * What the JVMs of {@link NearHistoryTest} know of each other's calls. It is a file that all of
 * them map, so the order of events needs no clock, and a JVM can be killed at any point.
 *
 * <p>A write takes the next <b>ticket</b> before it begins, and a value is its write's ticket. A
 * value is known to be stored once its write has returned or anybody has read it. Any write with a
 * later ticket than there was by then is newer. So a read is stale if it finds that value although
 * such a write had returned before the read began.
 */
@SuppressWarnings("EnumOrdinal") // Every JVM has the same classes.
final class NearLedger {
  static final int KEYS = 12;
  static final int JVMS = 3;

  /** What is counted for each JVM. */
  enum Count {
    NEAR_HITS,
    WRITES
  }

  /**
   * The latest tickets of the writes to a key that have returned.
   *
   * @param byTag that of a removal by tag, which outdates only the values that were given the tag
   */
  record Returned(long any, long byTag) {}

  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int MOST_TICKETS = 4_000_000;

  private static final int LAST_TICKET = 0;
  private static final int WRITES_HELD = LAST_TICKET + 1;
  private static final int RETURNED = WRITES_HELD + 1;
  private static final int RETURNED_BY_TAG = RETURNED + KEYS;
  private static final int COUNTS = RETURNED_BY_TAG + KEYS;
  private static final int KINDS = COUNTS + JVMS * Count.values().length;
  private static final int STORED_BY = KINDS + NearWorkload.Kind.values().length;

  private final ByteBuffer memory;

  NearLedger(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, offset(STORED_BY + MOST_TICKETS));
    }
  }

  /** Starts or stops keeping the JVMs from beginning writes. */
  void holdWrites(boolean held) {
    LONGS.setVolatile(memory, offset(WRITES_HELD), held ? 1L : 0L);
  }

  boolean areWritesHeld() {
    return get(WRITES_HELD) != 0;
  }

  long nextTicket() {
    return add(LAST_TICKET, 1) + 1;
  }

  /** Notes that the value is or has been stored, and returns the last ticket when that was new. */
  long stored(long value) {
    int slot = STORED_BY + Math.toIntExact(value);
    LONGS.compareAndSet(memory, offset(slot), 0L, get(LAST_TICKET));
    return get(slot);
  }

  void returned(int key, long ticket, boolean byTag) {
    int slot = (byTag ? RETURNED_BY_TAG : RETURNED) + key;
    for (long known = get(slot); known < ticket; known = get(slot)) {
      LONGS.compareAndSet(memory, offset(slot), known, ticket);
    }
  }

  /** Call it before a read begins. */
  Returned returned(int key) {
    return new Returned(get(RETURNED + key), get(RETURNED_BY_TAG + key));
  }

  /** Notes that a read has found the value, and returns whether it should not have. */
  boolean noteRead(long value, boolean tagged, Returned before) {
    return stored(value) < Math.max(before.any(), tagged ? before.byTag() : 0);
  }

  void count(int jvm, Count count, long more) {
    add(slotOf(jvm, count), more);
  }

  void count(NearWorkload.Kind kind) {
    add(slotOf(kind), 1);
  }

  long total(int jvm, Count count) {
    return get(slotOf(jvm, count));
  }

  long total(NearWorkload.Kind kind) {
    return get(slotOf(kind));
  }

  private static int slotOf(int jvm, Count count) {
    return COUNTS + count.ordinal() * JVMS + jvm;
  }

  private static int slotOf(NearWorkload.Kind kind) {
    return KINDS + kind.ordinal();
  }

  private long get(int slot) {
    return (long) LONGS.getVolatile(memory, offset(slot));
  }

  private long add(int slot, long more) {
    return (long) LONGS.getAndAdd(memory, offset(slot), more);
  }

  private static int offset(int slot) {
    return slot * Long.BYTES;
  }
}
