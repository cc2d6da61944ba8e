package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.eventually;
import static dev.latchkey.support.Fixtures.figures;
import static dev.latchkey.support.Fixtures.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import dev.latchkey.support.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictorTest {
  private static final long BUDGET = 1 << 20;
  private static final Duration LEASE = Duration.ofMinutes(1);

  private final MovedClock clock = new MovedClock();
  @AutoClose private final Warnings warnings = new Warnings();
  @AutoClose private final CacheManager manager = Fixtures.manager("memory-budget=1024KB");

  @Test
  void maximumSizeIsKeptExactlyAndEvictionsAreCountedApart() {
    var cache = cache("sized", c -> c.setMaximumSize(100));

    fill(cache, 0, 3000);

    assertThat(cache).hasSize(100);
    assertThat(cache.estimatedSize()).isEqualTo(100);
    assertThat(statistics(cache).getCacheEvictions()).isEqualTo(2900);
    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getEvictions()).isEqualTo(2900);
    assertThat(statistics(cache).getCacheRemovals()).isZero();
    assertThat(warnings.messages()).isEmpty();
  }

  @Test
  void theFirstEvictionsTakeTheOldestEntriesThoughTheirRowsHaveMovedAndBeenReused() {
    var cache = cache("sized", c -> c.setMaximumSize(1000));
    fill(cache, 0, 900);
    IntStream.range(100, 800).forEach(cache::remove);

    fill(cache, 900, 1850);

    assertThat(IntStream.range(0, 1850).filter(cache::containsKey))
        .isEqualTo(IntStream.range(850, 1850).boxed().toList());
  }

  @Test
  void anEntryThatIsCreatedInTheRowOfAnExpiredOneIsNew() {
    var cache = cache("sized", c -> c.setMaximumSize(3));
    fill(cache.withTimeToLive(LEASE), 0, 1);
    fill(cache, 1, 3);
    clock.advance(LEASE);

    fill(cache, 0, 1);
    fill(cache, 3, 4);

    assertThat(IntStream.range(0, 4).filter(cache::containsKey)).containsExactly(0, 2, 3);
  }

  @Test
  void theFirstEvictionsOfALargeCacheTakeOldEntriesThoughItsSegmentsHaveSplit() {
    var cache = cache("large", c -> c.setMaximumSize(20_000));

    fill(cache, 0, 22_000);

    assertThat(IntStream.range(4000, 22_000)).allMatch(cache::containsKey);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void maximumMemoryIsKeptAndUsed(boolean byValue) {
    var cache = cache("weighed", c -> c.setMaximumMemory(100_000).setStoreByValue(byValue));

    fill(cache, 0, 1000);

    assertThat(memory(cache)).isBetween(90_000L, 100_000L);
    assertThat(cache.estimatedSize()).isBetween(75L, 100L);
    assertThat(warnings.messages()).isEmpty();
  }

  @Test
  void anUpdateThatGrowsAValueEvicts() {
    var cache = cache("growing", c -> c.setMaximumMemory(100_000));
    fill(cache, 0, 50);

    cache.put(0, new byte[80_000]);

    assertThat(memory(cache)).isLessThanOrEqualTo(100_000);
    assertThat(statistics(cache).getCacheEvictions()).isPositive();
  }

  @Test
  void theLargestCacheGivesWayInTheSharedBudgetWithOneWarning() {
    var large = cache("large", c -> c);
    var small = cache("small", c -> c);
    fill(large, 0, 3000);

    fill(small, 0, 200);

    assertThat(small).hasSize(200);
    assertThat(memory(large) + memory(small)).isBetween(BUDGET * 9 / 10, BUDGET);
    assertThat(warnings.messages())
        .singleElement()
        .asString()
        .contains("'large'", "memory-budget", "maximum-size", "evictable");

    large.close();
    fill(small, 0, 800);
    assertThat(small).hasSize(800);
  }

  @Test
  void aCacheThatIsNotEvictableOrHasItsOwnLimitIsOutsideTheBudget() {
    var kept = cache("kept", c -> c.setEvictable(false));
    var sized = cache("sized", c -> c.setMaximumSize(2000));
    var shared = cache("shared", c -> c);

    fill(kept, 0, 2000);
    fill(sized, 0, 2000);
    fill(shared, 0, 2000);

    assertThat(kept).hasSize(2000);
    assertThat(sized).hasSize(2000);
    assertThat(memory(shared)).isBetween(BUDGET * 9 / 10, BUDGET);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lockedEntriesAreNotEvictedUntilTheirLocksEnd(boolean lapse) {
    var cache = cache("locked", c -> c.setMaximumSize(10));
    fill(cache, 0, 10);
    List<LockedEntry<Integer, byte[]>> locks =
        IntStream.range(0, 10).mapToObj(key -> cache.getAndLock(key, LEASE)).toList();

    fill(cache, 100, 300);
    assertThat(locks).allMatch(lock -> cache.containsKey(lock.key()));
    assertThat(cache.estimatedSize()).isEqualTo(10);

    if (lapse) {
      clock.advance(LEASE);
      eventually("the leases lapse", () -> figures(cache).getLocksLapsed() == 10);
    } else {
      locks.forEach(LockedEntry::close);
    }
    for (int round = 0; round < 20; round++) {
      fill(cache, 500, 505);
    }
    assertThat(locks).anyMatch(lock -> !cache.containsKey(lock.key()));
    assertThat(cache).hasSize(10);
  }

  @Test
  void aValueLargerThanTheLimitGoesAloneAndTakesTheOldValueWithIt() {
    var cache = cache("small", c -> c.setMaximumMemory(100_000));
    fill(cache, 0, 50);

    cache.put(0, new byte[200_000]);

    assertThat(cache.get(0)).isNull();
    assertThat(cache).hasSize(49);
    assertThat(statistics(cache).getCacheEvictions()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void retainedChangesCountAgainstTheLimitOrTheBudget(boolean ownLimit) {
    long limit = ownLimit ? 200_000 : BUDGET;
    var cache = cache("recorded", c -> ownLimit ? c.setMaximumMemory(limit) : c);
    try (var stalled = cache.changes(FeedStart.now())) {
      for (int i = 0; i < 2000; i++) {
        fill(cache, i % 20, i % 20 + 1);
      }

      assertThat(cache).hasSize(20);
      assertThat(memory(cache)).isBetween(limit * 9 / 10, limit);
      assertThatThrownBy(() -> stalled.poll(1, Duration.ZERO)).isInstanceOf(FeedGapException.class);
    }
  }

  @Test
  void theAccountsStayTrueUnderThreads() {
    var cache = cache("busy", c -> c.setMaximumSize(20).setMaximumMemory(15_000));

    inParallel(
        4,
        thread -> {
          var random = new Random(thread);
          for (int i = 0; i < 15_000; i++) {
            try {
              disturb(cache, random.nextInt(40), random);
            } catch (EntryLockedException expected) {
              // Other threads leave their locks to lapse.
            }
          }
        });

    clock.advance(LEASE);
    eventually("every lease lapses", () -> figures(cache).getLocksHeld() == 0);
    eventually(
        "the size is that of the entries, within the limits",
        () ->
            cache.estimatedSize() == IntStream.range(0, 40).filter(cache::containsKey).count()
                && cache.estimatedSize() <= 20
                && memory(cache) <= 15_000);
    cache.removeAll();
    eventually("nothing is counted", () -> cache.estimatedSize() == 0 && memory(cache) == 0);
  }

  private void disturb(LockingCache<Integer, byte[]> cache, int key, Random random) {
    byte[] value = new byte[random.nextInt(1500)];
    Duration span = Duration.ofMillis(1 + random.nextInt(50));
    switch (random.nextInt(8)) {
      case 0 -> cache.remove(key);
      case 1 -> cache.touch(key, span);
      case 2 -> cache.withTimeToLive(span).put(key, value);
      case 3 -> cache.getAndLock(key, span);
      case 4 -> clock.advance(Duration.ofMillis(1));
      case 5 ->
          cache.invoke(
              key,
              (entry, arguments) -> {
                entry.setValue(value);
                return null;
              });
      default -> cache.put(key, value);
    }
  }

  private LockingCache<Integer, byte[]> cache(
      String name, UnaryOperator<LatchkeyConfiguration<Integer, byte[]>> settings) {
    var base = new LatchkeyConfiguration<Integer, byte[]>().setClock(clock);
    return LockingCache.of(
        manager.createCache(name, settings.apply(base.setStatisticsEnabled(true))));
  }

  private static void fill(LockingCache<Integer, byte[]> cache, int from, int to) {
    for (int key = from; key < to; key++) {
      cache.put(key, new byte[1000]);
    }
  }

  private static long memory(LockingCache<?, ?> cache) {
    return figures(cache).getEstimatedMemory();
  }

  private static CacheStatisticsMXBean statistics(LockingCache<?, ?> cache) {
    return cache.unwrap(CacheStatisticsMXBean.class);
  }
}
