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
 * of its length, so a version and {@link Node#blockBits} tell where it ends. A lock that begins in
 * place takes the block's next number for its token.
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

  /** Gives a latched node its next version. An error between the steps only wastes numbers. */
  void advance(Node<?, ?> node) {
    long successor = node.version() + 1;
    if ((successor & ((1 << node.blockBits) - 1)) != 0) {
      node.setVersion(successor);
    } else {
      int bits =
          Math.max(FIRST_BLOCK_BITS, Math.min(node.blockBits + BITS_OF_GROWTH, LONGEST_BLOCK_BITS));
      node.setVersion(take(1 << bits));
      node.blockBits = (byte) bits;
    }
  }

  /** Returns a token for a latched node, and ends its block, so that its next version is higher. */
  long token(Node<?, ?> node) {
    node.blockBits = 0;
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
