package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import java.util.Arrays;

/**
 * When the sweeper has to look at each <b>span</b> of a shard's rows. It is a tournament tree
 * (Knuth, volume 3, section 5.2.3), in which every cell has the earlier of its two children's
 * times. The segment's lock guards it.
 *
 * <p>An alarm is never late, and is often <i>early</i>: the sweeper looks at the span's real times,
 * and sets it again. So removing an entry, or pushing its deadline back as most writes and reads
 * do, needs no call at all. A new entry seldom ends before all its neighbours, and then only reads.
 */
final class Alarms {
  static final int ROWS_PER_SPAN = 32;

  private static final int ROOT = 1;

  /** The children of cell {@code i} are {@code 2i} and {@code 2i + 1}. The spans come last. */
  private final long[] times;

  private final int spans;

  Alarms(int rows) {
    spans = (rows + ROWS_PER_SPAN - 1) / ROWS_PER_SPAN;
    times = new long[2 * spans];
    Arrays.fill(times, Expiry.NEVER);
  }

  /** Makes the row's span fall due no later than that time. */
  void set(int row, long time) {
    for (int cell = spans + row / ROWS_PER_SPAN; cell >= ROOT && time < times[cell]; cell /= 2) {
      times[cell] = time;
    }
  }

  /** Turns off the earliest alarm if it is due, and returns the first row of its span, or -1. */
  int poll(long now) {
    if (times[ROOT] > now) {
      return -1;
    }
    int leaf = ROOT;
    while (leaf < spans) {
      leaf = times[2 * leaf] <= times[2 * leaf + 1] ? 2 * leaf : 2 * leaf + 1;
    }
    times[leaf] = Expiry.NEVER;
    for (int cell = leaf / 2; cell >= ROOT; cell /= 2) {
      times[cell] = Math.min(times[2 * cell], times[2 * cell + 1]);
    }
    return (leaf - spans) * ROWS_PER_SPAN;
  }
}
