package dev.latchkey.heap;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One cache's rising sequence of versions and fencing tokens. It starts at the wall clock's
 * nanoseconds and no writer keeps up with those, so after a restart it starts above where it ended.
 */
final class Versions {
  /** Covers a cache that is closed and created again within one step of a coarse wall clock. */
  private static final AtomicLong HIGHEST_RETIRED = new AtomicLong();

  private final AtomicLong last =
      new AtomicLong(Math.max(Ticker.epochNanos(Instant.now()), HIGHEST_RETIRED.get()));

  long next() {
    return last.incrementAndGet();
  }

  void retire() {
    HIGHEST_RETIRED.accumulateAndGet(last.get(), Math::max);
  }
}
