package dev.latchkey.internal.heap;

import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Lets other calls overtake one that has just read the time on the thread that made this clock. */
final class OvertakingClock implements InstantSource {
  private final Thread caller = Thread.currentThread();
  private final MovedClock time = new MovedClock();
  private Runnable overtaking = () -> {};

  /** How often that thread has read the time. */
  int readings;

  @Override
  public Instant instant() {
    Instant now = time.instant();
    if (Thread.currentThread().equals(caller)) {
      readings++;
      Runnable calls = overtaking;
      overtaking = () -> {};
      calls.run();
    }
    return now;
  }

  void advance(Duration span) {
    time.advance(span);
  }

  void afterNextReading(Runnable calls) {
    overtaking = calls;
  }
}
