package dev.latchkey.internal.heap;

/**
 * The word in which a {@link Shard} has a byte for each of a <b>group</b> of eight rows. A mark is
 * zero if its row is not in use, and otherwise seven bits of the key's hash. The eighth says
 * whether the key is a {@code Long}, since any other key's {@link KeyBits} are also some Long's.
 *
 * <p>A <b>set</b> of a group's rows has the top bits of their bytes.
 */
final class Marks {
  static final int ROWS_PER_GROUP = Long.BYTES;

  private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
  private static final long LOW_SEVEN_BITS = 0x7F * EACH_BYTE;

  private Marks() {}

  static int of(boolean isLong, long mixedBits) {
    int sevenBits = (int) mixedBits >>> (Integer.SIZE - 7);
    return isLong ? 0x80 | sevenBits : Math.max(1, sevenBits);
  }

  /** Returns the set of rows with that mark (Warren, Hacker's Delight, section 6-1). */
  static long matching(long marks, int mark) {
    long differences = marks ^ (mark * EACH_BYTE);
    return ~(((differences & LOW_SEVEN_BITS) + LOW_SEVEN_BITS) | differences | LOW_SEVEN_BITS);
  }

  static long unused(long marks) {
    return matching(marks, 0);
  }

  static long inUse(long marks) {
    return ~(unused(marks) | LOW_SEVEN_BITS);
  }

  static int firstRow(int group, long set) {
    return group * ROWS_PER_GROUP + (Long.numberOfTrailingZeros(set) >>> 3);
  }

  static long withoutFirst(long set) {
    return set & (set - 1);
  }

  static int groupOf(int row) {
    return row >>> 3;
  }

  static boolean isInUse(long marks, int row) {
    return (marks & byteOf(row)) != 0;
  }

  static boolean isLong(long marks, int row) {
    return (marks & byteOf(row) & ~LOW_SEVEN_BITS) != 0;
  }

  static long with(long marks, int row, int mark) {
    return (marks & ~byteOf(row)) | (mark * EACH_BYTE & byteOf(row));
  }

  private static long byteOf(int row) {
    return 0xFFL << (row * Byte.SIZE); // A shift counts modulo 64.
  }
}
