package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.client.ReplicationInfo.Replica;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * How many replicas must have a write to one primary. Not thread-safe.
 *
 * <p>The primary's own count will not do, since one that has been replaced has lost the very
 * replica that took over. The sentinels or the cluster know better. But {@code WAIT} only counts,
 * so a replica of which they know nothing could answer for one that lacks the write. The number is
 * therefore the greater of theirs and that of the replicas which the primary has lately heard from.
 *
 * <p>Behind a single address, the second number is all there is. It falls only once a replica has
 * been silent for {@code replica-down-after}, and a connection made since then has shown that the
 * address still leads to this primary.
 */
final class ExpectedReplicas {
  /** Covers the time that it takes to hear from the sentinels or the cluster of a new replica. */
  private static final long BRIEF_MEMORY_NANOS = SECONDS.toNanos(2);

  private static final long MISSING_NANOS = SECONDS.toNanos(3);
  private static final long ADDRESS_CHECK_NANOS = SECONDS.toNanos(1);

  /** Element i is the last time at which more than i replicas were following. */
  private final List<Long> heardAt = new ArrayList<>();

  private final long downAfterNanos;
  private int copying;
  private long addressCheckedAt;

  ExpectedReplicas(Duration downAfter) {
    this.downAfterNanos = downAfter.toNanos();
  }

  /**
   * Notes what the primary has said.
   *
   * @param connectedAt when the connection was made on which it did
   */
  void observe(ReplicationInfo info, long connectedAt, long now) {
    if (heardAt.isEmpty() || connectedAt - addressCheckedAt > 0) {
      addressCheckedAt = connectedAt;
    }
    copying = info.copying();
    long[] silences = info.online().stream().mapToLong(Replica::silentSeconds).sorted().toArray();
    for (int i = 0; i < silences.length; i++) {
      long heard = now - SECONDS.toNanos(Math.max(0, silences[i] - 1)); // They report each second.
      if (i == heardAt.size()) {
        heardAt.add(heard);
      } else if (heard - heardAt.get(i) > 0) {
        heardAt.set(i, heard);
      }
    }
  }

  /** Forgets the replicas, since they were those of another history. */
  void reset() {
    heardAt.clear();
  }

  /**
   * Returns the number. A replica that is taking a full copy is left out, since that can last for
   * minutes, and it lacks earlier writes anyway.
   *
   * @param promotable the number that the sentinels or the cluster give, if they do
   */
  int count(OptionalInt promotable, long now) {
    return promotable.isPresent()
        ? Math.max(promotable.getAsInt() - copying, heardSince(now - BRIEF_MEMORY_NANOS))
        : heardSince(addressCheckedAt - downAfterNanos);
  }

  /**
   * Returns whether to ask where the address leads, by making a new connection. That is done each
   * second while a replica is missing, since it may have been promoted.
   */
  boolean awaitsAddressCheck(OptionalInt promotable, long now) {
    return promotable.isEmpty()
        && now - addressCheckedAt > ADDRESS_CHECK_NANOS
        && heardSince(now - Math.min(downAfterNanos, MISSING_NANOS)) < count(promotable, now);
  }

  private int heardSince(long time) {
    int count = 0;
    while (count < heardAt.size() && heardAt.get(count) - time > 0) {
      count++;
    }
    return count;
  }
}
