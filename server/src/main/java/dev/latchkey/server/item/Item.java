package dev.latchkey.server.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A memcached value: bytes that the server never interprets, and the client's flags. Immutable. */
public final class Item {
  private static final int STALE = 1;
  private static final int CLAIMED = 2;
  private static final int NO_FLAGS = 4;
  private static final int MARKS = STALE | CLAIMED;

  /**
   * One byte of the bits above, four of flags unless they are 0, and then the value. Every store
   * keeps just this array, so an item is a view that lasts for one request.
   */
  private final byte[] stored;

  private Item(byte[] stored) {
    this.stored = stored;
  }

  /** Returns an item that is this text in UTF-8, with flags 0. */
  public static Item of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /** Returns an item with these bytes, and flags 0. */
  public static Item of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  /** Returns an item with that part of the array, and flags 0. */
  public static Item of(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    Item item = blank(length, 0);
    System.arraycopy(bytes, offset, item.stored, item.start(), length);
    return item;
  }

  /** Returns a copy of the bytes. */
  public byte[] bytes() {
    return Arrays.copyOfRange(stored, start(), stored.length);
  }

  /** Returns the bytes read as UTF-8. */
  public String text() {
    return new String(stored, start(), size(), UTF_8);
  }

  /** Returns the number of bytes. */
  public int size() {
    return stored.length - start();
  }

  /** Copies {@code length} bytes, starting with the one at {@code from}, into the array. */
  public void copyTo(int from, byte[] target, int offset, int length) {
    Objects.checkFromIndexSize(from, length, size());
    System.arraycopy(stored, start() + from, target, offset, length);
  }

  /** Returns the 32 bits that clients see as an unsigned number, and use to name an encoding. */
  public int flags() {
    return has(NO_FLAGS) ? 0 : ByteBuffer.wrap(stored).getInt(1);
  }

  /** Returns this item with other flags. */
  public Item withFlags(int flags) {
    return with(flags, marks());
  }

  /** Returns whether the item was invalidated, and is only served until someone replaces it. */
  public boolean isStale() {
    return has(STALE);
  }

  /** Returns whether a meta get has told some client that it is the one to replace this item. */
  public boolean isClaimed() {
    return has(CLAIMED);
  }

  /** Returns this item with those answers to {@link #isStale} and {@link #isClaimed}. */
  public Item withMarks(boolean stale, boolean claimed) {
    return with(flags(), (stale ? STALE : 0) | (claimed ? CLAIMED : 0));
  }

  /** Returns an item with this one's bytes and then the other's, and flags 0. */
  public Item concat(Item other) {
    Item both = blank(Math.addExact(size(), other.size()), 0);
    copyTo(0, both.stored, both.start(), size());
    other.copyTo(0, both.stored, both.start() + size(), other.size());
    return both;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Item that
        && flags() == that.flags()
        && marks() == that.marks()
        && value().equals(that.value());
  }

  @Override
  public int hashCode() {
    return Objects.hash(value(), flags(), marks());
  }

  @Override
  public String toString() {
    return "Item[" + size() + " bytes, flags " + Integer.toUnsignedString(flags()) + "]";
  }

  /** Returns an item of zeros, for the caller to fill before anyone else sees it. */
  static Item blank(int size, int flags) {
    byte[] stored = new byte[Math.addExact(size, flags == 0 ? 1 : 1 + Integer.BYTES)];
    if (flags == 0) {
      stored[0] = NO_FLAGS;
    } else {
      ByteBuffer.wrap(stored).putInt(1, flags);
    }
    return new Item(stored);
  }

  /** Returns a view of the array, or null if that is not the stored form of an item. */
  static @Nullable Item viewOf(byte[] stored) {
    Item item = new Item(stored);
    boolean known = stored.length > 0 && (stored[0] & ~(MARKS | NO_FLAGS)) == 0;
    return known && item.size() >= 0 ? item : null;
  }

  private Item with(int flags, int marks) {
    if (flags == flags() && marks == marks()) {
      return this;
    }
    Item copy = blank(size(), flags);
    copy.stored[0] |= (byte) marks;
    copyTo(0, copy.stored, copy.start(), size());
    return copy;
  }

  private ByteBuffer value() {
    return ByteBuffer.wrap(stored, start(), size());
  }

  private int start() {
    return has(NO_FLAGS) ? 1 : 1 + Integer.BYTES;
  }

  private int marks() {
    return stored[0] & MARKS;
  }

  private boolean has(int bit) {
    return (stored[0] & bit) != 0;
  }
}
