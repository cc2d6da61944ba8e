package dev.latchkey.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.LongSupplier;

/**
 * The clock by which near caches time their leases and their copies, in nanoseconds from an
 * arbitrary origin.
 *
 * <p>Neither of the JVM's clocks will do alone. The wall clock can be set back, and the monotonic
 * one stands still while the machine is suspended, when the lease runs on at the store. So this is
 * the monotonic clock plus every leap that the wall clock has made ahead of it. A wall clock that
 * is set forward only costs the copies.
 *
 * <p>Reading a clock is a third of a hit, so a hit reads one. While the wall clock shows the very
 * millisecond that it showed when the two were last compared, less than one of its ticks has
 * passed, unless it was set back by just the time for which no thread has read this clock. A time
 * that a background thread keeps would not do: after a pause, a reader can run first.
 */
public final class NearClock {
  /** The clock of this JVM. */
  public static final NearClock SYSTEM = new NearClock(System::nanoTime, System::currentTimeMillis);

  /** More than a tick of the coarsest wall clock, which is that of Windows. */
  static final long TICK_NANOS = MILLISECONDS.toNanos(20);

  private static final AtomicReferenceFieldUpdater<NearClock, Comparison> LATEST =
      AtomicReferenceFieldUpdater.newUpdater(NearClock.class, Comparison.class, "latest");

  /**
   * Both clocks at one time.
   *
   * @param ticking false if the wall clock has shown that millisecond for longer than a tick
   * @param lead the most by which it can have been ahead of the monotonic clock
   * @param leaps the sum of its leaps so far
   */
  private record Comparison(long wallMillis, boolean ticking, long lead, long leaps, long moment) {}

  private final LongSupplier monotonic;
  private final LongSupplier wall;
  private volatile Comparison latest;

  NearClock(LongSupplier monotonic, LongSupplier wallMillis) {
    this.monotonic = monotonic;
    this.wall = wallMillis;
    long start = monotonic.getAsLong();
    long millis = wallMillis.getAsLong();
    long lead = MILLISECONDS.toNanos(millis) - start;
    latest =
        new Comparison(millis, /* ticking= */ true, lead, /* leaps= */ 0, monotonic.getAsLong());
  }

  /** Returns the present moment. */
  public long now() {
    Comparison last = latest;
    long moment = monotonic.getAsLong() + last.leaps;
    boolean sameTick = wall.getAsLong() == last.wallMillis && moment - last.moment < TICK_NANOS;
    return sameTick ? moment : compare();
  }

  /** Returns a moment no earlier than the present one and at most 20 ms later, at half the cost. */
  public long nowOrSoon() {
    Comparison last = latest;
    return wall.getAsLong() == last.wallMillis && last.ticking ? last.moment + TICK_NANOS : now();
  }

  /**
   * Reads the monotonic clock on both sides, so that a pause in between is not taken for a leap.
   */
  private long compare() {
    while (true) {
      Comparison last = latest;
      long start = monotonic.getAsLong();
      long millis = wall.getAsLong();
      long end = monotonic.getAsLong();
      long wallNanos = MILLISECONDS.toNanos(millis);
      long leap = wallNanos - end - last.lead;
      long leaps = last.leaps + (leap >= TICK_NANOS ? leap : 0);
      long moment = end + leaps;
      boolean ticking =
          millis != last.wallMillis || (last.ticking && moment - last.moment < TICK_NANOS);
      var next = new Comparison(millis, ticking, wallNanos - start, leaps, moment);
      if (LATEST.compareAndSet(this, last, next)) {
        return moment;
      }
    }
  }
}
