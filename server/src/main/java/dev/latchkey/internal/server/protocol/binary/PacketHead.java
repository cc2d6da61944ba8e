package dev.latchkey.internal.server.protocol.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The packet that is being read, up to its value. One instance serves all of a session's packets.
 *
 * <pre>
 *  0 magic          1 opcode      2 key length
 *  4 extras length  5 data type   6 vbucket, or in a response the status
 *  8 body length, which counts extras, key and value
 * 12 opaque
 * 16 cas, 8 bytes
 * 24 extras, key, value
 * </pre>
 */
final class PacketHead {
  static final int REQUEST_MAGIC = 0x80;
  static final int RESPONSE_MAGIC = 0x81;

  private static final int HEADER_BYTES = 24;
  private static final int MAX_EXTRAS_BYTES = 255;

  private final byte[] bytes = new byte[HEADER_BYTES + MAX_EXTRAS_BYTES + Key.MAX_SIZE];
  private final ByteBuffer fields = ByteBuffer.wrap(bytes);
  private int received;

  /**
   * Returns whether the head is now complete; the next call then starts on another. Of a packet
   * that is not {@linkplain #isFramed framed}, only the header is read.
   */
  boolean tryRead(ByteBuf input) {
    if (!tryFill(input, HEADER_BYTES)
        || (isFramed() && !tryFill(input, keyOffset() + keyLength()))) {
      return false;
    }
    received = 0;
    return true;
  }

  /** Returns the next packet's key without reading it, or null. Call it only between requests. */
  @Nullable Key peekKey(ByteBuf input) {
    int start = input.readerIndex();
    boolean hasKey = tryRead(input) && isFramed() && keyLength() > 0;
    input.readerIndex(start);
    received = 0;
    return hasKey ? key() : null;
  }

  /** Returns whether some of a head has come, and not yet all. */
  boolean isPartial() {
    return received > 0;
  }

  /** Returns whether the header can be trusted to say where the next packet begins. */
  boolean isFramed() {
    return (magic() == REQUEST_MAGIC || magic() == RESPONSE_MAGIC)
        && keyLength() <= Key.MAX_SIZE
        && bodyLength() >= extrasLength() + keyLength();
  }

  int magic() {
    return Byte.toUnsignedInt(bytes[0]);
  }

  int code() {
    return Byte.toUnsignedInt(bytes[1]);
  }

  Opcode opcode() {
    return Opcode.of(code());
  }

  /** Returns whether the client wants no answer to a read that misses or a write that succeeds. */
  boolean isQuiet() {
    return opcode().isQuiet(code());
  }

  int keyLength() {
    return fields.getChar(2);
  }

  int extrasLength() {
    return Byte.toUnsignedInt(bytes[4]);
  }

  int status() {
    return fields.getChar(6);
  }

  int valueLength() {
    return bodyLength() - extrasLength() - keyLength();
  }

  int opaque() {
    return fields.getInt(12);
  }

  /** Returns the version or token that the request depends on, if any. */
  OptionalLong cas() {
    long cas = fields.getLong(16);
    return cas == 0 ? OptionalLong.empty() : OptionalLong.of(cas);
  }

  /** Returns the unsigned 32 bits at that place in the extras, or 0 if there are no extras. */
  long extraInt(int offset) {
    return extrasLength() == 0 ? 0 : Integer.toUnsignedLong(fields.getInt(HEADER_BYTES + offset));
  }

  long extraLong(int offset) {
    return fields.getLong(HEADER_BYTES + offset);
  }

  Key key() {
    return Key.of(bytes, keyOffset(), keyLength());
  }

  /** Returns a key that is a name, such as that of a group of statistics. It may be empty. */
  String name() {
    return new String(bytes, keyOffset(), keyLength(), ISO_8859_1);
  }

  void echoKey(ReplyBuffer replies) {
    replies.add(bytes, keyOffset(), keyLength());
  }

  /** Is negative from 2 GiB on, which no value can have. */
  private int bodyLength() {
    return fields.getInt(8);
  }

  private int keyOffset() {
    return HEADER_BYTES + extrasLength();
  }

  private boolean tryFill(ByteBuf input, int wanted) {
    int count = Math.min(wanted - received, input.readableBytes());
    if (count > 0) {
      input.readBytes(bytes, received, count);
      received += count;
    }
    return received >= wanted;
  }
}
