package dev.latchkey.internal.heap.timer;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A hierarchical timer wheel, after Varghese and Lauck, "Hashed and Hierarchical Timing Wheels"
 * (1987). Every operation takes constant time, however many timers fall due together. Not
 * thread-safe.
 *
 * <p>Time is counted in ticks of 134 ms, written as six digits in base 64. A timer waits in the
 * bucket named by the highest digit in which its tick differs from the present one. When the
 * present reaches a bucket, the whole ring moves to the due list.
 *
 * <p>So a timer is never late, and is often <i>early</i>: its owner looks at the real deadline and
 * schedules it again, which moves it down a level. The wheel therefore stores no times, and pushing
 * a deadline back, as most writes and reads do, needs no call to the wheel at all.
 */
public final class TimerWheel {
  private static final int TICK_BITS = 27;
  private static final int DIGIT_BITS = 6;
  private static final int RADIX = 1 << DIGIT_BITS;
  private static final int LEVELS = 6;

  private final @Nullable Timer[] buckets = new Timer[LEVELS * RADIX];
  private final Timer thisTick = emptyRing();
  private final Timer due = emptyRing();

  /** The tick of the last {@link #advance}. Times are nanoseconds, and not negative. */
  private long present;

  /** Makes the timer fall due no later than the first {@link #advance} to that time or beyond. */
  public void schedule(Timer timer, long time) {
    cancel(timer);
    append(timer, timer, bucketFor(time >> TICK_BITS));
  }

  /** Takes the timer off the wheel, if it is on it. */
  public void cancel(Timer timer) {
    Timer later = timer.later();
    if (later != null) {
      link(requireNonNull(timer.earlier()), later);
      timer.setEarlier(null);
      timer.setLater(null);
    }
  }

  /** Moves the present forward, and makes due every timer whose time may have come. */
  public void advance(long now) {
    long target = Math.max(present, now >> TICK_BITS);
    makeDue(thisTick);
    for (int level = 0; level < LEVELS; level++) {
      long from = present >> (level * DIGIT_BITS);
      long to = Math.min(target >> (level * DIGIT_BITS), from + RADIX);
      for (long digit = from + 1; digit <= to; digit++) {
        makeDue(buckets[index(level, digit)]);
      }
    }
    present = target;
  }

  /** Takes one due timer off the wheel, or returns null. */
  public @Nullable Timer poll() {
    Timer first = requireNonNull(due.later());
    if (first == due) {
      return null;
    }
    cancel(first);
    return first;
  }

  private Timer bucketFor(long tick) {
    if (tick <= present) {
      return thisTick;
    }
    int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros(tick ^ present)) / DIGIT_BITS;
    int index = index(level, tick >> (level * DIGIT_BITS));
    Timer bucket = buckets[index];
    if (bucket == null) {
      bucket = emptyRing();
      buckets[index] = bucket;
    }
    return bucket;
  }

  private void makeDue(@Nullable Timer bucket) {
    if (bucket != null && bucket.later() != bucket) {
      append(requireNonNull(bucket.later()), requireNonNull(bucket.earlier()), due);
      link(bucket, bucket);
    }
  }

  private static int index(int level, long digits) {
    return level * RADIX + (int) (digits & (RADIX - 1));
  }

  private static void append(Timer first, Timer last, Timer ring) {
    link(requireNonNull(ring.earlier()), first);
    link(last, ring);
  }

  private static void link(Timer earlier, Timer later) {
    earlier.setLater(later);
    later.setEarlier(earlier);
  }

  private static Timer emptyRing() {
    Timer head = new Timer.Links();
    link(head, head);
    return head;
  }
}
