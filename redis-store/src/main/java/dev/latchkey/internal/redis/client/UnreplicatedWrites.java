package dev.latchkey.internal.redis.client;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * What makes up for the acknowledged writes that a replica may still lack, should the primary go.
 * Not thread-safe.
 */
final class UnreplicatedWrites {
  /** Beyond this, single writes are forgotten for what makes up for all writes of their kind. */
  static final long MOST_BYTES = 8 << 20;

  private static final int BYTES_PER_WRITE = 120;

  private record Write(long answeredAt, int bytes, Runnable makeUp, Runnable makeUpForAll) {}

  /** Nearly in order. One that is a little late is merely kept for longer. */
  private final Deque<Write> writes = new ArrayDeque<>();

  private final Set<Runnable> overflow = new HashSet<>();
  private long overflowedAt;
  private long bytes;

  void add(long answeredAt, int keyBytes, Runnable makeUp, Runnable makeUpForAll) {
    Write write = new Write(answeredAt, BYTES_PER_WRITE + keyBytes, makeUp, makeUpForAll);
    writes.add(write);
    bytes += write.bytes();
    while (bytes > MOST_BYTES) {
      Write oldest = removeOldest();
      if (overflow.isEmpty() || oldest.answeredAt() - overflowedAt > 0) {
        overflowedAt = oldest.answeredAt();
      }
      overflow.add(oldest.makeUpForAll());
    }
  }

  /** Forgets the writes that were answered before that time. */
  void replicatedUpTo(long time) {
    while (!writes.isEmpty() && writes.element().answeredAt() - time < 0) {
      removeOldest();
    }
    if (overflowedAt - time < 0) {
      overflow.clear();
    }
  }

  boolean isEmpty() {
    return writes.isEmpty() && overflow.isEmpty();
  }

  /** Makes up for all of them, and forgets them. */
  void lost() {
    overflow.forEach(Runnable::run);
    while (!writes.isEmpty()) {
      Write write = removeOldest();
      if (!overflow.contains(write.makeUpForAll())) {
        write.makeUp().run();
      }
    }
    overflow.clear();
  }

  private Write removeOldest() {
    Write oldest = writes.remove();
    bytes -= oldest.bytes();
    return oldest;
  }
}
