package dev.latchkey.server.item;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * A memcached key: 1 to 250 bytes. It is immutable, and comparable so that a hash table stays fast
 * when clients choose keys that collide.
 */
public final class Key implements Comparable<Key> {
  /** The most bytes that a key can have. */
  public static final int MAX_SIZE = 250;

  /** One byte in each character. The heap store shares a string, where it would copy an array. */
  private final String bytes;

  private Key(String bytes) {
    this.bytes = bytes;
  }

  /** Returns the key that is this text in UTF-8. */
  public static Key of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /**
   * Returns the key with these bytes. Clients reach one that has a space or a line break only
   * through the meta commands' base64 flag.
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
    return new Key(new String(bytes, offset, length, ISO_8859_1));
  }

  /** Returns a copy of the bytes. */
  public byte[] bytes() {
    return bytes.getBytes(ISO_8859_1);
  }

  /** Returns the bytes read as UTF-8. */
  public String text() {
    return new String(bytes(), UTF_8);
  }

  @Override
  public int compareTo(Key other) {
    return bytes.compareTo(other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that && bytes.equals(that.bytes);
  }

  @Override
  public int hashCode() {
    return bytes.hashCode();
  }

  /** Returns the text with each control character as {@code ?}, so that it is safe to log. */
  @Override
  public String toString() {
    return text().replaceAll("\\p{Cc}", "?");
  }
}
