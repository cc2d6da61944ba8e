package dev.latchkey.internal.redis.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads what {@link ByteOutput} wrote, and refuses any length beyond the bytes that are left. */
final class ByteInput {
  private final byte[] bytes;
  private int position;

  ByteInput(byte[] bytes) {
    this.bytes = bytes;
  }

  static UnsupportedValueException corrupt() {
    return new UnsupportedValueException(
        "the bytes are corrupt, or were not written by this version of Latchkey");
  }

  int position() {
    return position;
  }

  int remaining() {
    return bytes.length - position;
  }

  int tag() {
    return bytes[advance(1)] & 0xff;
  }

  boolean flag() {
    return below(2) == 1;
  }

  long unsigned() {
    int first = tag();
    return first < 0x80 ? first : restOfUnsigned(first & 0x7f);
  }

  private long restOfUnsigned(long number) {
    for (int shift = 7; shift < Long.SIZE; shift += 7) {
      int next = tag();
      number |= (next & 0x7fL) << shift;
      if (next < 0x80) {
        return number;
      }
    }
    throw corrupt();
  }

  /** An unsigned number that is less than the bound. */
  int below(long bound) {
    long number = unsigned();
    if (number < 0 || number >= bound) {
      throw corrupt();
    }
    return (int) number;
  }

  /** A number of things that follow, each of at least one byte. */
  int count() {
    return below(remaining());
  }

  long signed() {
    long number = unsigned();
    return (number >>> 1) ^ -(number & 1);
  }

  int integer() {
    return Math.toIntExact(signed());
  }

  long fixed() {
    return (long) ByteOutput.LONGS.get(bytes, advance(Long.BYTES));
  }

  /** Looks ahead at the number that follows the next text. */
  long peekFixedAfterText() {
    int start = position;
    advance(below(2L * remaining()) / 2);
    long number = fixed();
    position = start;
    return number;
  }

  /** Reads past these bytes, if they come next. */
  boolean trySkip(byte[] expected) {
    int length = expected.length;
    boolean found =
        length <= remaining()
            && Arrays.equals(expected, 0, length, bytes, position, position + length);
    position += found ? length : 0;
    return found;
  }

  byte[] raw(int length) {
    int at = advance(length);
    return Arrays.copyOfRange(bytes, at, at + length);
  }

  byte[] bytes() {
    return raw(count());
  }

  String text() {
    int header = below(2L * remaining());
    return header % 2 == 0 ? utf8(header / 2) : take(header - 1).asCharBuffer().toString();
  }

  @SuppressWarnings("deprecation") // That constructor is right for ASCII, and the JIT inlines it.
  String utf8(int length) {
    int at = advance(length);
    return isShortAscii(at, length) ? new String(bytes, 0, at, length) : anyUtf8(at, length);
  }

  /** Looks at eight bytes at a time, so it passes over a text at the very end of the input. */
  private boolean isShortAscii(int at, int length) {
    if (length > ByteOutput.MAX_SHORT_TEXT_LENGTH || at + length + Long.BYTES > bytes.length) {
      return false;
    }
    long allBits = 0;
    for (; length >= Long.BYTES; at += Long.BYTES, length -= Long.BYTES) {
      allBits |= (long) ByteOutput.LONGS.get(bytes, at);
    }
    allBits |= (long) ByteOutput.LONGS.get(bytes, at) & ~(-1L >>> (Byte.SIZE * length));
    return (allBits & 0x8080808080808080L) == 0;
  }

  private String anyUtf8(int at, int length) {
    String text = new String(bytes, at, length, UTF_8);
    if (text.indexOf('\uFFFD') >= 0) { // Either the text has it, or it stands for a bad byte.
      byte[] again = text.getBytes(UTF_8);
      if (!Arrays.equals(again, 0, again.length, bytes, at, at + length)) {
        throw corrupt();
      }
    }
    return text;
  }

  ByteBuffer array(int elementBytes) {
    return take((long) count() * elementBytes);
  }

  ByteBuffer take(long length) {
    return ByteBuffer.wrap(bytes, advance(length), (int) length);
  }

  private int advance(long length) {
    if (length > remaining()) {
      throw corrupt();
    }
    int at = position;
    position += (int) length;
    return at;
  }
}
