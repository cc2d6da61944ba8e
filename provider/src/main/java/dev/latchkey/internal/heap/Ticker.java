package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * The time in nanoseconds since the epoch. The system's time is the monotonic clock, set against
 * the wall clock once, so that adjusting the wall clock prolongs no lease or lifetime.
 *
 * <p>Lifetimes also run while the machine is suspended. Leases do not: their holders are suspended
 * too, and a wall clock that is set forward must not give a lock a second holder.
 */
record Ticker(@Nullable InstantSource custom) {
  private static final WallClockLeaps OFFSET = new WallClockLeaps(System::nanoTime, Instant::now);

  long now() {
    return leaseTime() + leaps();
  }

  /** Returns the time without the suspensions so far. */
  long leaseTime() {
    return custom == null ? System.nanoTime() + OFFSET.origin : epochNanos(custom.instant());
  }

  /** Returns by how much {@link #now} is ahead of {@link #leaseTime}. */
  long leaps() {
    return custom == null ? OFFSET.leaps() : 0;
  }

  /** Adds the time for which the machine was suspended, if it was. */
  void noticeSuspension() {
    if (custom == null) {
      OFFSET.compareClocks();
    }
  }

  /** Returns how long to wait in real time for that span to pass. Another clock may jump. */
  long realWait(long span) {
    return custom == null ? span : Math.min(span, 10_000_000);
  }

  static long epochNanos(Instant instant) {
    long nanos = NANOSECONDS.convert(Duration.between(Instant.EPOCH, instant));
    return Math.max(0, Math.min(nanos, Long.MAX_VALUE - 1));
  }
}
