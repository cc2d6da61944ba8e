package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WallClockLeapsTest {
  private static final Duration NIGHT = Duration.ofHours(8);

  private final AtomicLong monotonic = new AtomicLong(-12_345);
  private final MovedClock wall = new MovedClock();
  private Duration pauseWhileReadingTheWallClock = Duration.ZERO;

  private final WallClockLeaps offset =
      new WallClockLeaps(
          monotonic::get,
          () -> {
            pass(pauseWhileReadingTheWallClock);
            Instant time = wall.instant();
            pass(pauseWhileReadingTheWallClock);
            return time;
          });

  @Test
  void theTimeOfASuspensionIsAddedOnce() {
    pass(Duration.ofMinutes(1));
    wall.advance(NIGHT);

    offset.compareClocks();
    offset.compareClocks();

    assertThat(now()).isEqualTo(wall.instant());
  }

  @Test
  void aWallClockThatIsSetBackProlongsNothingAndHidesNoSuspension() {
    Instant start = now();
    wall.advance(Duration.ofDays(-1));
    offset.compareClocks();
    assertThat(now()).isEqualTo(start);

    wall.advance(NIGHT);
    offset.compareClocks();

    assertThat(now()).isEqualTo(start.plus(NIGHT));
  }

  @Test
  void aPauseBetweenTheReadingsIsNoSuspension() {
    for (int seconds : new int[] {5, 0, 3, 0}) {
      pauseWhileReadingTheWallClock = Duration.ofSeconds(seconds);
      offset.compareClocks();
    }

    assertThat(now()).isEqualTo(wall.instant());
  }

  private void pass(Duration time) {
    monotonic.addAndGet(time.toNanos());
    wall.advance(time);
  }

  private Instant now() {
    return Instant.EPOCH.plusNanos(monotonic.get() + offset.origin + offset.leaps());
  }
}
