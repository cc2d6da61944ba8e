package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.eventually;
import static dev.latchkey.support.Fixtures.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Caches that are large enough to have many segments. */
class SegmentsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final int SIZE = 40_000;

  private final MovedClock clock = new MovedClock();
  @AutoClose private final CacheManager manager = Fixtures.manager();

  @Test
  void aLargeCacheFillsUpBeforeItEvictsAndNeverPassesItsLimit() {
    var cache = cache(c -> c.setMaximumSize(SIZE));

    fill(cache, 0, SIZE);
    assertThat(cache.estimatedSize()).isBetween(SIZE - 40L, (long) SIZE);

    inParallel(4, thread -> fill(cache, (thread + 1) * SIZE, (thread + 2) * SIZE));
    assertThat(cache.estimatedSize()).isBetween(SIZE * 99L / 100, (long) SIZE);
    assertThat(cache).hasSize((int) cache.estimatedSize());
  }

  @Test
  void locksHoldsLifetimesAndRisingVersionsSurviveSplits() {
    var cache = cache(c -> c.setMaximumSize(SIZE));
    fill(cache.withTimeToLive(MINUTE), 0, 200);
    List<LockedEntry<Integer, byte[]>> locks =
        IntStream.range(0, 100).mapToObj(key -> cache.getAndLock(key, MINUTE)).toList();

    cache.invoke(
        100,
        (entry, arguments) -> {
          fill(cache, 200, SIZE / 2);
          entry.setValue(new byte[7]);
          return null;
        });

    assertThat(cache.get(100)).hasSize(7);
    assertThat(Fixtures.figures(cache).getLocksHeld()).isEqualTo(100);
    assertThat(cache.putAndUnlock(0, new byte[1], locks.get(0).handle()))
        .isGreaterThan(locks.get(0).handle().fencingToken());
    clock.advance(MINUTE);
    eventually("the sweeper frees them", () -> cache.estimatedSize() == SIZE / 2 - 200);
    assertThat(Fixtures.figures(cache).getLocksLapsed()).isEqualTo(99);
  }

  @Test
  void roomForALargeValueIsMadeAcrossTheCache() {
    var cache = cache(c -> c.setMaximumMemory(4 << 20));
    fill(cache, 0, SIZE);
    long before = cache.estimatedSize();

    cache.put(-1, new byte[1 << 20]);

    assertThat(cache.containsKey(-1)).isTrue();
    assertThat(Fixtures.figures(cache).getEstimatedMemory()).isBetween(4_100_000L, 4L << 20);
    assertThat(cache.estimatedSize()).isBetween(before * 72 / 100, before * 76 / 100);
  }

  @Test
  void aCacheThatOnceHadManySmallValuesKeepsNewLargeOnes() {
    var cache = cache(c -> c.setMaximumMemory(16 << 20));
    fill(cache, 0, 120_000);
    cache.clear();

    int kept = 0;
    for (int key = 0; key < 400; key++) {
      cache.put(key, new byte[300_000]);
      kept += cache.containsKey(key) ? 1 : 0;
    }

    assertThat(kept).isGreaterThan(360);
  }

  @Test
  void aSmallCacheIsExactlyFullAfterThreadsHaveFilledIt() {
    var cache = cache(c -> c.setMaximumSize(2048));

    inParallel(4, thread -> fill(cache, thread * SIZE, (thread + 1) * SIZE));
    fill(cache, -4, 0); // In case the threads' last evictions overlapped.

    assertThat(cache.estimatedSize()).isEqualTo(2048);
  }

  @Test
  void keysThatAllFallInOneSegmentCanUseTheWholeLimit() {
    var cache =
        LockingCache.of(
            manager.createCache(
                "skewed", new LatchkeyConfiguration<Long, Long>().setMaximumSize(10_000)));
    LongStream.range(1, 10_000).forEach(key -> cache.put(key, key));
    LongStream.range(1, 10_000).forEach(cache::remove);

    LongStream.range(1, 9_000).forEach(n -> cache.put(n << 32 | n, n)); // Their hash codes are 0.

    assertThat(cache.estimatedSize()).isEqualTo(8_999);
  }

  private LockingCache<Integer, byte[]> cache(
      UnaryOperator<LatchkeyConfiguration<Integer, byte[]>> settings) {
    var base = new LatchkeyConfiguration<Integer, byte[]>().setClock(clock);
    return LockingCache.of(manager.createCache("large", settings.apply(base)));
  }

  private static void fill(LockingCache<Integer, byte[]> cache, int from, int to) {
    IntStream.range(from, to).forEach(key -> cache.put(key, new byte[16]));
  }
}
