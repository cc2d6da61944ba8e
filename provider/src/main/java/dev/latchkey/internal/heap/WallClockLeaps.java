package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * What turns the monotonic clock into the time since the epoch. That clock stands still while the
 * machine is suspended, so the offset grows by any <b>leap</b> that the wall clock makes ahead of
 * it. A wall clock that is set forward looks the same, and too short a lifetime is the lesser evil.
 */
final class WallClockLeaps {
  /** Less than this between two comparisons is drift, or a coarse wall clock. */
  private static final long LEAST_LEAP_NANOS = MILLISECONDS.toNanos(250);

  /** The offset before any leap. */
  final long origin;

  private final LongSupplier monotonic;
  private final InstantSource wall;
  private volatile long leaps;

  /** The most by which the wall clock can have led at the last comparison. */
  @GuardedBy("this")
  private long lastLead;

  WallClockLeaps(LongSupplier monotonic, InstantSource wall) {
    this.monotonic = monotonic;
    this.wall = wall;
    long before = monotonic.getAsLong();
    lastLead = Ticker.epochNanos(wall.instant()) - before;
    origin = lastLead;
  }

  /** Returns the sum of the leaps so far. */
  long leaps() {
    return leaps;
  }

  /**
   * Reads the monotonic clock on both sides, so that a pause in between is not taken for a leap.
   */
  synchronized void compareClocks() {
    long before = monotonic.getAsLong();
    long time = Ticker.epochNanos(wall.instant());
    long leap = time - monotonic.getAsLong() - lastLead;
    if (leap >= LEAST_LEAP_NANOS) {
      long earlier = leaps;
      leaps = earlier + leap;
    }
    lastLead = time - before;
  }
}
