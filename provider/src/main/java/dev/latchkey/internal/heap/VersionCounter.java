package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One segment's versions and fencing tokens. No two in a JVM are equal, and those of one key rise,
 * since a key stays in its segment until a newer one replaces that.
 *
 * <p>A counter that every write touched would bounce between the cores. So a segment takes a range
 * of numbers at a time and hands it out in blocks, and an entry's updates use up its block before
 * they come back for a longer one: 16 numbers, then 128, then 1,024. A block starts at a multiple
 * of its length, so a version and {@link LatchedRows#blockBits} tell where it ends. A lock that
 * begins in place takes the block's next number for its token.
 *
 * <p>No range starts below the wall clock's nanoseconds. A write costs at most about 16 numbers on
 * average, and no JVM makes one every 16 ns, so after a restart they start above where they ended.
 */
final class VersionCounter {
  private static final int FIRST_BLOCK_BITS = 4;
  private static final int BITS_OF_GROWTH = 3;
  private static final int LONGEST_BLOCK_BITS = 10;
  private static final int RANGE = 4 << LONGEST_BLOCK_BITS;
  private static final AtomicLong END_OF_RANGES = new AtomicLong();

  private long next;
  private long end;

  /** Gives a latched row its next version. An error between the steps only wastes numbers. */
  void advance(LatchedRows rows, int row) {
    long successor = rows.version(row) + 1;
    if (rows.blockReaches(row, successor)) {
      rows.setVersion(row, successor);
    } else {
      int grown = Math.min(rows.blockBits(row) + BITS_OF_GROWTH, LONGEST_BLOCK_BITS);
      int bits = Math.max(FIRST_BLOCK_BITS, grown);
      rows.setVersion(row, take(1 << bits));
      rows.setBlockBits(row, bits);
    }
  }

  /** Returns a token for a latched row, and ends its block, so that its next version is higher. */
  long token(LatchedRows rows, int row) {
    rows.setBlockBits(row, 0);
    return take(1);
  }

  /** Returns the start of a block that is above all of this segment's numbers so far. */
  private long take(int length) {
    long start = (next + length - 1) & -length;
    if (start == end) {
      long now = MILLISECONDS.toNanos(System.currentTimeMillis());
      end = END_OF_RANGES.updateAndGet(last -> Math.max(last, (now + RANGE) & -RANGE) + RANGE);
      start = end - RANGE;
    }
    next = start + length;
    return start;
  }
}
