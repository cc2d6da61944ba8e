package dev.latchkey.store;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NearClockTest {
  private static final long NIGHT = HOURS.toNanos(8);

  private long monotonic = -12_345;
  private long wall = HOURS.toNanos(500_000);
  private long wallTickMillis = 1;
  private long pauseWhileReadingTheWallClock;
  private int monotonicReadings;

  private final NearClock clock = new NearClock(this::readMonotonic, this::readWall);
  private final long start = clock.now();

  @Test
  void theFirstHitAfterASuspensionFindsItsLeaseOver() {
    var lease = new NearLease(start + SECONDS.toNanos(2));
    assertThat(lease.covers(clock.nowOrSoon())).isTrue();

    wall += SECONDS.toNanos(3);

    assertThat(lease.covers(clock.nowOrSoon())).isFalse();
    assertThat(clock.now() - start).isEqualTo(SECONDS.toNanos(3));
  }

  @Test
  void aWallClockThatIsSetBackProlongsNothingAndHidesNoSuspension() {
    wall -= 3 * NIGHT;
    pass(SECONDS.toNanos(5));
    assertThat(clock.nowOrSoon() - start).isEqualTo(SECONDS.toNanos(5));

    wall += NIGHT;

    assertThat(clock.now() - start).isEqualTo(SECONDS.toNanos(5) + NIGHT);
  }

  @Test
  void aWallClockThatWasFoundStandingStillIsNotTrusted() {
    monotonic += SECONDS.toNanos(1);
    clock.now();

    monotonic += SECONDS.toNanos(1);

    assertThat(clock.nowOrSoon() - start).isEqualTo(SECONDS.toNanos(2));
  }

  @Test
  void aPauseBetweenTheReadingsIsNoSuspension() {
    for (int seconds : new int[] {5, 0, 3, 0}) {
      pauseWhileReadingTheWallClock = SECONDS.toNanos(seconds);
      clock.now();
    }

    assertThat(clock.now()).isEqualTo(monotonic);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16})
  void theQuickReadingIsNeverBehindAndSeldomTakesTheSecondClock(int tickMillis) {
    wallTickMillis = tickMillis;
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      pass(random.nextInt(20_000));
      assertThat(clock.nowOrSoon() - monotonic).isBetween(0L, NearClock.TICK_NANOS);
    }

    assertThat(monotonicReadings).isLessThan(4_000);
  }

  private void pass(long nanos) {
    monotonic += nanos;
    wall += nanos;
  }

  private long readMonotonic() {
    monotonicReadings++;
    return monotonic;
  }

  private long readWall() {
    pass(pauseWhileReadingTheWallClock);
    long millis = NANOSECONDS.toMillis(wall);
    pass(pauseWhileReadingTheWallClock);
    return millis - millis % wallTickMillis;
  }
}
