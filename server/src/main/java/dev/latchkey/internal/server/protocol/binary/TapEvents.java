package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Writes the events of a TAP stream, and keeps count of what the client has acknowledged.
 *
 * <p>An event is a request from the server, whose opaque is its number in the stream. Its extras
 * begin with the length of a private part (2 bytes), the event's flags (2), and how many hops it
 * may travel (1, and 3 unused).
 *
 * <p>A client may queue without bound what it has not yet processed, as spymemcached does. So one
 * that acknowledges is asked to after every {@value #EVENTS_PER_ACK} events or megabyte, and the
 * stream waits while {@value #MAX_UNANSWERED} such requests are open.
 */
final class TapEvents {
  private static final int MUTATION = 0x41;
  private static final int DELETE = 0x42;
  private static final int OPAQUE = 0x44;

  private static final int ACK_WANTED = 1;
  private static final int NO_VALUE = 2;
  private static final int NETWORK_ORDER = 4;
  private static final int ANY_HOPS = 0xff << 24;

  /** The code of the opaque event that Couchbase calls "close backfill". */
  private static final int ITEMS_ENDED = 8;

  private static final int COMMON_EXTRAS = 8;
  private static final int EVENTS_PER_ACK = 1000;
  private static final int BYTES_PER_ACK = 1 << 20;
  private static final int MAX_UNANSWERED = 10;

  /** The numbers of the events whose acknowledgement is still to come, oldest first. */
  private final Queue<Integer> unanswered = new ArrayDeque<>();

  private final ReplyBuffer replies;
  private final boolean withAcks;
  private int number;
  private int eventsSinceAsking;
  private long bytesSinceAsking;

  TapEvents(ReplyBuffer replies, boolean withAcks) {
    this.replies = replies;
    this.withAcks = withAcks;
  }

  /** Reports a write, with its deadline as a Unix time, or 0 for none. */
  void mutation(Key key, Item item, long version, long deadline, boolean keysOnly) {
    byte[] name = key.bytes();
    int size = keysOnly ? 0 : item.size();
    int flags = NETWORK_ORDER | (keysOnly ? NO_VALUE : 0) | askIfDue(size);
    header(MUTATION, 2 * Integer.BYTES, name.length, size, version).addInt(flags).addInt(ANY_HOPS);
    replies.addInt(item.flags()).addInt((int) Math.min(deadline, 0xffff_ffffL));
    replies.add(name, 0, name.length);
    if (!keysOnly) {
      replies.value(item);
    }
  }

  void delete(Key key, long version) {
    byte[] name = key.bytes();
    int flags = askIfDue(0);
    header(DELETE, 0, name.length, 0, version).addInt(flags).addInt(ANY_HOPS);
    replies.add(name, 0, name.length);
  }

  /** Reports that every item of a dump or backfill has been sent. */
  void itemsEnded() {
    int privateLength = Integer.BYTES;
    int flags = ask();
    header(OPAQUE, 0, 0, privateLength, 0).addInt(privateLength << 16 | flags).addInt(ANY_HOPS);
    replies.addInt(ITEMS_ENDED);
  }

  /**
   * Marks the stream as broken, by an opaque event with no code. Nothing else makes spymemcached
   * cancel a stream: it takes an error for one more event, and a closed connection for success.
   */
  void abort() {
    header(OPAQUE, 0, 0, 0, 0).addInt(0).addInt(ANY_HOPS);
  }

  /** Notes that the client has processed that event, and so all before it. */
  void acknowledge(int event) {
    while (unanswered.contains(event)) {
      unanswered.remove();
    }
  }

  boolean isAcknowledged() {
    return unanswered.isEmpty();
  }

  boolean isTooFarAhead() {
    return unanswered.size() >= MAX_UNANSWERED;
  }

  private int askIfDue(int size) {
    bytesSinceAsking += size;
    return ++eventsSinceAsking >= EVENTS_PER_ACK || bytesSinceAsking >= BYTES_PER_ACK ? ask() : 0;
  }

  /** Returns the flag with which the next event asks to be acknowledged, if the client can. */
  private int ask() {
    eventsSinceAsking = 0;
    bytesSinceAsking = 0;
    if (withAcks) {
      unanswered.add(number + 1);
    }
    return withAcks ? ACK_WANTED : 0;
  }

  private ReplyBuffer header(int code, int ownExtras, int key, int value, long cas) {
    int extras = COMMON_EXTRAS + ownExtras;
    return Responses.beginHeader(replies, PacketHead.REQUEST_MAGIC, code, 0, extras, key, value)
        .addInt(++number)
        .addLong(cas);
  }
}
