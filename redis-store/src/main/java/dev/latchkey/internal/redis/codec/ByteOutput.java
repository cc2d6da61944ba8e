package dev.latchkey.internal.redis.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.classmodel.UnsupportedValueException;
import dev.latchkey.internal.concurrent.Spares;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing buffer that refuses to pass its limit. {@link ByteInput} reads what it writes. */
final class ByteOutput {
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Twice this fits in one byte. Longer texts are faster through the JDK's vectorized encoder. */
  static final int MAX_SHORT_TEXT_LENGTH = 63;

  private static final int NEW_BYTES = 1 << 10;
  private static final int MAX_SPARE_BYTES = 1 << 16;

  /** Growing a new buffer for each value would allocate several times its size. */
  private static final Spares<byte[]> SPARES = new Spares<>();

  private final int limit;
  private byte[] bytes;
  private int size;

  ByteOutput(int limit) {
    this(limit, new byte[64]);
  }

  private ByteOutput(int limit, byte[] bytes) {
    this.limit = limit;
    this.bytes = bytes;
  }

  /** An output that is to end with {@link #finish}. */
  static ByteOutput borrowing(int limit) {
    byte[] spare = SPARES.borrow();
    return new ByteOutput(limit, spare != null ? spare : new byte[NEW_BYTES]);
  }

  static void requireWithin(long size, int limit) {
    if (size > limit) {
      throw new UnsupportedValueException("it takes more than the limit of " + limit + " bytes");
    }
  }

  /** Whether UTF-8 can hold the text, which it cannot if a surrogate lacks its other half. */
  static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isSurrogate(c)
          && (++i == text.length() || !Character.isSurrogatePair(c, text.charAt(i)))) {
        return false;
      }
    }
    return true;
  }

  ByteOutput tag(int tag) {
    if (size == bytes.length) {
      grow(size + 1L);
    }
    bytes[size++] = (byte) tag;
    return this;
  }

  /** The same as {@link #tag} and {@link #unsigned}, and faster for a small number. */
  ByteOutput tag(int tag, long number) {
    int at = size;
    byte[] to = bytes;
    if ((number & ~0x7fL) != 0 || at + 1 >= to.length) {
      return tag(tag).longUnsigned(number);
    }
    to[at] = (byte) tag;
    to[at + 1] = (byte) number;
    size = at + 2;
    return this;
  }

  ByteOutput flag(boolean flag) {
    return tag(flag ? 1 : 0);
  }

  /** Seven bits a byte, lowest first. */
  ByteOutput unsigned(long number) {
    return (number & ~0x7fL) == 0 ? tag((int) number) : longUnsigned(number);
  }

  private ByteOutput longUnsigned(long number) {
    for (; (number & ~0x7fL) != 0; number >>>= 7) {
      tag((int) number | 0x80);
    }
    return tag((int) number);
  }

  /** The sign goes in the lowest bit, so that small negative numbers are short too. */
  ByteOutput signed(long number) {
    return unsigned(zigzag(number));
  }

  static long zigzag(long number) {
    return (number << 1) ^ (number >> 63);
  }

  ByteOutput fixed(long number) {
    int at = advance(Long.BYTES);
    LONGS.set(bytes, at, number);
    return this;
  }

  ByteOutput raw(byte[] data) {
    int at = advance(data.length);
    System.arraycopy(data, 0, bytes, at, data.length);
    return this;
  }

  ByteOutput bytes(byte[] data) {
    return unsigned(data.length).raw(data);
  }

  /** Twice the length and UTF-8, or twice the length plus one and UTF-16 code units. */
  ByteOutput text(String text) {
    return text.length() <= MAX_SHORT_TEXT_LENGTH && tryShortAscii(text) ? this : anyText(text);
  }

  private boolean tryShortAscii(String text) {
    int length = text.length();
    int at = advance(1 + length);
    byte[] to = bytes;
    int allBits = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      allBits |= c;
      to[at + 1 + i] = (byte) c;
    }
    to[at] = (byte) (2 * length);
    if (allBits >= 0x80) {
      size = at;
    }
    return allBits < 0x80;
  }

  private ByteOutput anyText(String text) {
    requireWithin(text.length(), limit);
    if (isWellFormed(text)) {
      byte[] utf8 = text.getBytes(UTF_8);
      return unsigned(2L * utf8.length).raw(utf8);
    }
    unsigned(2L * text.length() + 1).room(2L * text.length()).asCharBuffer().put(text);
    return this;
  }

  /** Writes an array's length, and returns the room for its elements. */
  ByteBuffer array(int length, int elementBytes) {
    return unsigned(length).room((long) length * elementBytes);
  }

  ByteBuffer room(long length) {
    int at = advance(length);
    return ByteBuffer.wrap(bytes, at, (int) length);
  }

  int size() {
    return size;
  }

  /** Removes and returns the bytes from a position on. */
  byte[] cut(int from) {
    byte[] tail = Arrays.copyOfRange(bytes, from, size);
    size = from;
    return tail;
  }

  /** Returns all the bytes. Nothing may be written afterwards. */
  byte[] finish() {
    byte[] all = cut(0);
    if (bytes.length <= MAX_SPARE_BYTES) {
      SPARES.giveBack(bytes);
    }
    return all;
  }

  private int advance(long length) {
    int at = size;
    if (length > bytes.length - at) {
      grow(at + length);
    }
    size = at + (int) length;
    return at;
  }

  private void grow(long needed) {
    requireWithin(needed, limit);
    bytes = Arrays.copyOf(bytes, (int) Math.min(limit, Math.max(needed, 2L * bytes.length)));
  }
}
