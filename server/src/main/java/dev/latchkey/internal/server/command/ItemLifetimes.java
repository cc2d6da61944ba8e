package dev.latchkey.internal.server.command;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Converts between memcached's exptime and the cache's lifetimes.
 *
 * @param clock the cache's clock
 */
public record ItemLifetimes(InstantSource clock) {
  /** The lifetime of exptime 0. */
  public static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();

  /** Expires an item before the next command. Removing it would also call the cache's writer. */
  public static final Duration AT_ONCE = Duration.ofNanos(1);

  /** A store's clock may be a little ahead of ours, which must not add a whole second. */
  private static final Duration CLOCK_SLACK = Duration.ofMillis(10);

  private static final long LONGEST_RELATIVE = Duration.ofDays(30).toSeconds();

  /** Returns the lifetime that an exptime stands for now. */
  public Duration of(long exptime) {
    if (exptime == 0) {
      return FOREVER;
    } else if (exptime <= LONGEST_RELATIVE) {
      return exptime < 0 ? AT_ONCE : Duration.ofSeconds(exptime);
    }
    Duration left = Duration.ofSeconds(exptime).minusMillis(clock.millis());
    return left.compareTo(AT_ONCE) < 0 ? AT_ONCE : left;
  }

  /** Returns the seconds of a lifetime just set, or else those until the old deadline, or -1. */
  public long secondsLeft(@Nullable Duration lifetime, @Nullable Instant deadline) {
    if (lifetime != null) {
      return seconds(lifetime);
    }
    return deadline == null ? -1 : seconds(Duration.between(clock.instant(), deadline));
  }

  /** Returns a deadline as an exptime: a Unix time, rounded up, or 0 for none. */
  public static long unixTime(@Nullable Instant deadline) {
    return deadline == null ? 0 : deadline.minus(CLOCK_SLACK).getEpochSecond() + 1;
  }

  /** Returns the seconds of a lifetime, rounded up, or -1 for forever. */
  public static long seconds(Duration lifetime) {

    return lifetime.equals(FOREVER) ? -1 : Math.max(0, lifetime.minus(CLOCK_SLACK).toSeconds() + 1);
  }
}
