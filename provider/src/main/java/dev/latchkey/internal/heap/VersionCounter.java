package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One segment's versions and fencing tokens. No two in a JVM are equal, and those of one key rise,
 * since a key stays in its segment until a newer one replaces that.
 *
 * <p>A counter that every write touched would bounce between the cores. So a segment takes a range
 * of numbers at a time and hands it out in blocks of 16, and an entry's updates use up its block
 * before they come back for another.
 *
 * <p>No range starts below the wall clock's nanoseconds. No JVM takes a block every 16 ns, so after
 * a restart the numbers start above where they ended.
 */
final class VersionCounter {
  private static final int BLOCK = 16;
  private static final int RANGE = 256 * BLOCK;
  private static final AtomicLong END_OF_RANGES = new AtomicLong();

  private long next;
  private long end;

  /** Returns whether the key that took that number last may take the one after it. */
  static boolean hasSuccessor(long last) {
    return (last + 1) % BLOCK != 0;
  }

  /** Returns a number above all of this segment's so far, which starts a block. */
  long fresh() {
    if (next == end) {
      long now = MILLISECONDS.toNanos(System.currentTimeMillis());
      end = END_OF_RANGES.updateAndGet(last -> Math.max(last, now - now % BLOCK) + RANGE);
      next = end - RANGE;
    }
    next += BLOCK;
    return next - BLOCK;
  }

  /** Returns a higher number, given the last one that a key took. */
  long after(long last) {
    return hasSuccessor(last) ? last + 1 : fresh();
  }
}
