package dev.latchkey.internal.redis.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.ServerMemory;
import dev.latchkey.internal.redis.script.Shed;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a namespace within its {@link MemoryShare} on one server, by evicting from whichever
 * partition is the largest. Caches that all want more therefore end up with equal shares, and a
 * small one loses nothing.
 *
 * <p>Writers do the work, so that it keeps up with any rate: the one that uses up the credit looks
 * at the server's memory, and evicts. The others go on meanwhile, up to a limit.
 */
final class ServerRoom {
  private static final long MOST_DEBT = 8 * MemoryShare.LEAST_CREDIT;

  /** What a turn frees at most, unless a writer has added more. */
  private static final long BYTES_PER_TURN = 256 << 10;

  /** After a refusal, this part of what is evictable goes, so that the next is not refused too. */
  private static final int PART_AFTER_REFUSAL = 16;

  /** Weighing every partition takes a script each, so the more there are, the rarer it is. */
  private static final long SURVEY_NANOS_EACH = MILLISECONDS.toNanos(20);

  private static final long LEAST_SURVEY_NANOS = SECONDS.toNanos(1);

  private final AtomicLong credit = new AtomicLong(MemoryShare.LEAST_CREDIT);
  private final Lock evicting = new ReentrantLock();
  private final Supplier<ServerMemory> memory;
  private final Supplier<List<Share>> shares;

  /** About how many bytes each partition could give up. */
  @GuardedBy("evicting")
  private final Map<Share, Long> weights = new HashMap<>();

  @GuardedBy("evicting")
  private long surveyedAt;

  @GuardedBy("evicting")
  private long freedAt = System.nanoTime();

  /** What was free when there last was no excess. Until that has shrunk, there is none. */
  @GuardedBy("evicting")
  private long settledFree = Long.MAX_VALUE;

  private volatile boolean limited = true;

  ServerRoom(Supplier<ServerMemory> memory, Supplier<List<Share>> shares) {
    this.memory = memory;
    this.shares = shares;
  }

  /** Returns whether the server had a limit at the last look. */
  boolean isLimited() {
    return limited;
  }

  /** Takes the bytes of a write from the credit, and returns whether to call {@link #settle}. */
  boolean overdraws(long bytes) {
    return credit.addAndGet(-bytes) < 0;
  }

  /** Makes up for what was written. The write has succeeded, so a failure here does not count. */
  void settle(@Nullable Share written) {
    if (credit.get() < -MOST_DEBT) {
      evicting.lock();
    } else if (!evicting.tryLock()) {
      return;
    }
    try {
      long debt = -credit.get();
      if (debt > 0) {
        credit.set(MemoryShare.LEAST_CREDIT);
        ServerMemory now = look();
        long most = Math.max(BYTES_PER_TURN, 2 * (debt + MemoryShare.LEAST_CREDIT));
        if (MemoryShare.isCrowded(now)) {
          shed(Math.min(most, MemoryShare.excess(now, weigh(written, /* urgency= */ 1))));
        }
      }
    } catch (CacheException reportedByTheNextCall) {
      // The next look comes soon, since the credit is small.
    } finally {
      evicting.unlock();
    }
  }

  /** Frees memory for a write that was refused, and returns whether any has been since it left. */
  boolean make(@Nullable Share written, long bytes, long sentAt) {
    evicting.lock();
    try {
      if (freedAt - sentAt < 0) {
        ServerMemory now = look();
        long evictable = weigh(written, /* urgency= */ 10);
        long wanted = Math.max(MemoryShare.excess(now, evictable), evictable / PART_AFTER_REFUSAL);
        shed(Math.min(wanted, 4 * BYTES_PER_TURN) + bytes);
      }
      return freedAt - sentAt >= 0;
    } finally {
      evicting.unlock();
    }
  }

  /** Gives way to what others have written. Returns whether there is more to do. */
  boolean giveWay() {
    if (!evicting.tryLock()) {
      return false;
    }
    try {
      ServerMemory now = look();
      long free = now.limit() - now.used();
      if (!MemoryShare.isCrowded(now) || free >= settledFree - Math.abs(settledFree) / 16) {
        return false;
      }
      long excess = MemoryShare.excess(now, weigh(/* written= */ null, /* urgency= */ 1));
      boolean more = shed(Math.min(excess, BYTES_PER_TURN)) && excess > BYTES_PER_TURN;
      settledFree = more ? Long.MAX_VALUE : free + excess;
      return more;
    } finally {
      evicting.unlock();
    }
  }

  @GuardedBy("evicting")
  private ServerMemory look() {
    ServerMemory now = memory.get();
    limited = now.limit() != 0;
    credit.set(MemoryShare.credit(now));
    settledFree = Math.max(settledFree, now.limit() - now.used());
    return now;
  }

  /** Brings the weights up to date, as far as is worth the cost, and returns their sum. */
  @GuardedBy("evicting")
  private long weigh(@Nullable Share written, int urgency) {
    long lifetime = Math.max(LEAST_SURVEY_NANOS, SURVEY_NANOS_EACH * weights.size()) / urgency;
    boolean survey = weights.isEmpty() || System.nanoTime() - surveyedAt > lifetime;
    List<Share> stale = survey ? shares.get() : written == null ? List.of() : List.of(written);
    List<Shed> replies = PendingReply.awaitAll(stale.stream().map(each -> each.shed(0)).toList());
    if (survey) {
      weights.clear();
      surveyedAt = System.nanoTime();
    }
    for (int i = 0; i < stale.size(); i++) {
      weights.put(stale.get(i), replies.get(i).left());
    }
    return weights.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns whether that many bytes could be freed. */
  @GuardedBy("evicting")
  private boolean shed(long bytes) {
    for (long left = bytes; left > 0; ) {
      var largest =
          weights.isEmpty()
              ? null
              : Collections.max(weights.entrySet(), Map.Entry.comparingByValue());
      if (largest == null || largest.getValue() == 0) {
        return false;
      }
      Shed shed = largest.getKey().shed(left).await();
      largest.setValue(shed.left());
      freedAt = shed.freed() > 0 ? System.nanoTime() : freedAt;
      // A batch that only passed locked entries counts for something, so that a turn ends.
      left -= Math.max(shed.freed(), Math.min(shed.left(), 1 << 10));
    }
    return true;
  }
}
