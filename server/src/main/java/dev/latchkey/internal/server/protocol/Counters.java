package dev.latchkey.internal.server.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.server.protocol.ServerStats.Counter;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A server's totals. A get counts four things, and four atomic updates would be a good part of its
 * cost. So each session counts for itself, and {@code stats} adds the sessions up.
 */
final class Counters {
  private static final Counter[] ALL = Counter.values();

  @GuardedBy("this")
  private final Set<Tally> open = new HashSet<>();

  /** What is in no open tally, less what there was at the last reset. */
  @GuardedBy("this")
  private final long[] rest = new long[ALL.length];

  /** One session's counts. One thread at a time adds to it, and any may read it. */
  final class Tally {
    private final AtomicLongArray counts = new AtomicLongArray(ALL.length);

    void add(Counter counter, long amount) {
      counts.setOpaque(slot(counter), counts.getPlain(slot(counter)) + amount);
    }

    void close() {
      synchronized (Counters.this) {
        if (open.remove(this)) {
          for (int i = 0; i < rest.length; i++) {
            rest[i] += counts.get(i);
          }
        }
      }
    }
  }

  synchronized Tally openTally() {
    Tally tally = new Tally();
    open.add(tally);
    return tally;
  }

  synchronized void count(Counter counter) {
    rest[slot(counter)]++;
  }

  synchronized long total(Counter counter) {
    int slot = slot(counter);
    return rest[slot] + open.stream().mapToLong(tally -> tally.counts.get(slot)).sum();
  }

  synchronized void reset() {
    for (Counter counter : ALL) {
      rest[slot(counter)] -= total(counter);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The slots never leave this process.
  private static int slot(Counter counter) {
    return counter.ordinal();
  }
}
