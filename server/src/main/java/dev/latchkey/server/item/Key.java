package dev.latchkey.server.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A memcached key: 1 to 250 bytes. It is immutable, and comparable so that a hash table stays fast
 * when clients choose keys that collide.
 */
public final class Key implements Comparable<Key> {
  /** The most bytes that a key can have. */
  public static final int MAX_SIZE = 250;

  private static final int HEAD_BYTES = 2 * Long.BYTES;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  // The first 16 bytes are fields, so a shorter key is one small object. Such a key is padded with
  // zeros, has its size as its last byte, and has no rest.
  private final long first;
  private final long second;
  private final byte @Nullable [] rest;

  private Key(byte[] bytes, int from, int to) {
    int size = to - from;
    first = word(bytes, from, to);
    second = word(bytes, from + Long.BYTES, to) | (size < HEAD_BYTES ? size : 0);
    rest = size < HEAD_BYTES ? null : Arrays.copyOfRange(bytes, from + HEAD_BYTES, to);
  }

  /** Returns the key that is this text in UTF-8. */
  public static Key of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /**
   * Returns the key with these bytes. Clients reach one that has a space or a line break only
   * through the binary protocol, or the meta commands' base64 flag.
   *
   * @throws IllegalArgumentException if there are none, or more than {@link #MAX_SIZE}
   */
  public static Key of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  /** As {@link #of(byte[])}, for that part of the array. */
  public static Key of(byte[] bytes, int offset, int length) {
    if (length == 0 || length > MAX_SIZE) {
      throw new IllegalArgumentException(
          "A key must have 1 to " + MAX_SIZE + " bytes, but has " + length + ".");
    }
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return new Key(bytes, offset, offset + length);
  }

  /** Returns a copy of the bytes. */
  public byte[] bytes() {
    byte[] bytes = new byte[HEAD_BYTES + (rest == null ? 0 : rest.length)];
    LONGS.set(bytes, 0, first);
    LONGS.set(bytes, Long.BYTES, second);
    if (rest == null) {
      return Arrays.copyOf(bytes, (byte) second);
    }
    System.arraycopy(rest, 0, bytes, HEAD_BYTES, rest.length);
    return bytes;
  }

  /** Returns the bytes read as UTF-8. */
  public String text() {
    return new String(bytes(), UTF_8);
  }

  /** Orders keys by their unsigned bytes. */
  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes(), other.bytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that
        && first == that.first
        && second == that.second
        && Arrays.equals(rest, that.rest);
  }

  /** Takes eight bytes at a step, which is quick enough that a key need not remember it. */
  @Override
  public int hashCode() {
    long hash = mix(mix(first) ^ second);
    if (rest != null) {
      for (int i = 0; i < rest.length; i += Long.BYTES) {
        hash = mix(hash ^ word(rest, i, rest.length));
      }
    }
    return (int) mix(hash);
  }

  /** Returns the text with each control character as {@code ?}, so that it is safe to log. */
  @Override
  public String toString() {
    return text().replaceAll("\\p{Cc}", "?");
  }

  /** Returns the eight bytes at {@code from}, with zeros for those at {@code end} and beyond. */
  private static long word(byte[] bytes, int from, int end) {
    if (end - from >= Long.BYTES) {
      return (long) LONGS.get(bytes, from);
    }
    long word = 0;
    for (int i = 0; i < end - from; i++) {
      word |= (bytes[from + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return word;
  }

  private static long mix(long bits) {
    long product = (bits ^ (bits >>> Integer.SIZE)) * GOLDEN_RATIO;
    return product ^ (product >>> Integer.SIZE);
  }
}
