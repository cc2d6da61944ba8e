package dev.latchkey.internal.management;

import static dev.latchkey.internal.management.CacheStatistics.GET;
import static dev.latchkey.internal.management.CacheStatistics.PUT;
import static dev.latchkey.internal.management.CacheStatistics.REMOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CacheStatisticsTest {
  private long nanos;
  private int clockReadings;
  private final CacheStatistics statistics =
      new CacheStatistics(
          new ThreadCounters(),
          () -> {
            clockReadings++;
            return nanos;
          });

  @BeforeEach
  void enable() {
    statistics.setEnabled(true);
  }

  /** Each wave has more threads than slots, and takes over the slots of the one before. */
  @Test
  void countsExactlyWhileThreadsCollideAndEnd() throws InterruptedException {
    for (int wave = 1; wave <= 3; wave++) {
      List<Thread> threads = Stream.generate(() -> new Thread(this::count)).limit(150).toList();
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }

      assertThat(statistics.getCacheHits()).isEqualTo(wave * 150L * 1500);
      assertThat(statistics.getCacheMisses()).isEqualTo(wave * 150L * 500);
      assertThat(statistics.getCachePuts()).isEqualTo(wave * 150L * 4000);
      assertThat(statistics.getCacheEvictions()).isEqualTo(wave * 150L * 2000);
    }
  }

  @Test
  void countsAndTimesAfreshAfterClear() {
    get(10_000, 8000);

    statistics.clear();
    assertThat(statistics.getCacheGets()).isZero();
    assertThat(statistics.getAverageGetTime()).isZero();

    get(1, 2000);
    assertThat(statistics.getCacheGets()).isOne();
    assertThat(statistics.getAverageGetTime()).isEqualTo(2);
  }

  @Test
  void timesTheFirstRemovalAfterManyGets() {
    get(10_000, 8000);

    long start = statistics.start(REMOVE);
    nanos += 3000;
    statistics.changed(/* removed= */ true, 1, start);

    assertThat(statistics.getAverageRemoveTime()).isEqualTo(3);
  }

  /** The slow first calls are all timed, and a pattern repeats as often as samples are taken. */
  @Test
  void aSampleGivesTheTrueAverage() {
    get(64, 1_000_000);
    for (int round = 0; round < 20_000; round++) {
      get(32, 1000);
      get(32, 3000);
    }

    assertThat(statistics.getAverageGetTime()).isCloseTo(2.05f, withinPercentage(4));
    assertThat(clockReadings).isLessThan((int) statistics.getCacheGets() / 25);
  }

  @Test
  void neitherCountsNorReadsTheClockWhileOff() {
    statistics.setEnabled(false);

    count();

    assertThat(statistics.getCacheGets() + statistics.getCacheEvictions()).isZero();
    assertThat(clockReadings).isZero();
  }

  @Test
  @Timeout(60)
  void keepsTheCountsOfAnEndedThreadButNotTheThread() throws InterruptedException {
    WeakReference<Thread> ended = countOnAnotherThread();
    while (!ended.refersTo(null)) {
      System.gc();
      Thread.sleep(1);
    }

    assertThat(statistics.getCacheHits()).isEqualTo(1500);
  }

  private WeakReference<Thread> countOnAnotherThread() throws InterruptedException {
    Thread thread = new Thread(this::count);
    thread.start();
    thread.join();
    return new WeakReference<>(thread);
  }

  private void count() {
    for (int i = 0; i < 2000; i++) {
      statistics.lookedUp(i % 4 != 0, statistics.start(GET));
      statistics.changed(/* removed= */ false, 2, statistics.start(PUT));
      statistics.evicted();
    }
  }

  private void get(int times, long nanosEach) {
    for (int i = 0; i < times; i++) {
      long start = statistics.start(GET);
      nanos += nanosEach;
      statistics.lookedUp(/* found= */ true, start);
    }
  }
}
