package dev.latchkey.server;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that tests move. Like a real one, it never shows the same nanosecond twice. */
public final class MovedClock implements InstantSource {
  static final long START_SECONDS = 1_800_000_000;

  private final AtomicLong nanos = new AtomicLong();

  void pass(long seconds) {
    nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochSecond(START_SECONDS, nanos.incrementAndGet());
  }
}
