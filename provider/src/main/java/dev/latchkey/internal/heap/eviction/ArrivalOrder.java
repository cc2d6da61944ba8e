package dev.latchkey.internal.heap.eviction;

import java.util.Arrays;

/** Finds the order of a policy's entries from their rows, for a policy that has kept none. */
final class ArrivalOrder {
  private ArrivalOrder() {}

  /** Returns the rows of all that many entries, oldest first. One of unknown age counts as old. */
  static int[] of(Residents rows, int count) {
    int[] entries = new int[count];
    long[] times = new long[count];
    long first = Long.MAX_VALUE;
    long last = 0;
    for (int row = 0, found = 0; found < count; row++) {
      if (rows.isInPolicy(row)) {
        long time = rows.arrival(row);
        first = time == 0 ? first : Math.min(first, time);
        last = Math.max(last, time);
        entries[found] = row;
        times[found++] = time;
      }
    }
    // Each time shares a long with its row. If they lie far apart, they lose their last bits.
    int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(rows.capacity());
    int lostBits = Math.max(0, rowBits + 1 - Long.numberOfLeadingZeros(Math.max(0, last - first)));
    for (int i = 0; i < count; i++) {
      times[i] = Math.max(0, times[i] - first) >> lostBits << rowBits | entries[i];
    }
    Arrays.sort(times);
    for (int i = 0; i < count; i++) {
      entries[i] = (int) (times[i] & ((1L << rowBits) - 1));
    }
    return entries;
  }
}
