package dev.latchkey.internal.heap.eviction;

import static java.util.stream.IntStream.range;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A full cache must keep an entry until its first reader comes, if it has nothing better. */
class NewEntriesTest {
  private static final int CAPACITY = 2000;

  private final Random random = new Random(1);
  private final SimulatedCache cache = new SimulatedCache(CAPACITY);

  @ParameterizedTest
  @CsvSource({"100, 45", "100, 90", "2000, 10", "2000, 45", "2000, 90", "20000, 45", "20000, 90"})
  void aKeyThatIsReadOnceAfterALagHits(int capacity, int lagPercent) {
    cache.capacity = capacity;

    assertThat(hitRateAfterLag(lagPercent, key -> {})).isGreaterThan(0.95);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 45, 90})
  void itHitsWhenEachWriteFollowsAMiss(int lagPercent) {
    assertThat(hitRateAfterLag(lagPercent, cache::get)).isGreaterThan(0.95);
  }

  @Test
  void itHitsBesideAHotSetWhichStays() {
    int hotKeys = CAPACITY * 40 / 100;

    assertThat(hitRateAfterLag(45, key -> cache.request(-1 - random.nextInt(hotKeys))))
        .isGreaterThan(0.95);
    assertThat(cache.replay(hotKeys, i -> -1 - i)).isGreaterThan(0.9);
  }

  @Test
  void itHitsAfterAWorkloadThatRewardedFrequency() {
    cache.replay(30 * CAPACITY, i -> -(int) Math.pow(50.0 * CAPACITY, random.nextDouble()));

    assertThat(hitRateAfterLag(70, key -> {})).isGreaterThan(0.95);
  }

  @Test
  void entriesThatNobodyReadsLeaveInTheirOrderOfArrival() {
    range(0, 3 * CAPACITY).forEach(cache::put);

    assertThat(range(2 * CAPACITY, 3 * CAPACITY)).allMatch(cache.entries::containsKey);
  }

  @Test
  void missesOnOtherKeysDoNotProtectThem() {
    for (int key = 0; key < 2 * CAPACITY; key++) {
      cache.get(-1 - key);
      cache.put(key);
    }

    assertThat(range(CAPACITY, 2 * CAPACITY)).allMatch(cache.entries::containsKey);
  }

  @Test
  void theyMakeWayForNewEntriesAndForAHotSetThatCameBeforeThem() {
    int hotKeys = CAPACITY / 2;
    range(0, CAPACITY).forEach(cache::put);
    cache.replay(2 * hotKeys, i -> i % hotKeys);
    range(CAPACITY, 2 * CAPACITY - hotKeys).forEach(cache::put);

    assertThat(range(0, hotKeys)).allMatch(cache.entries::containsKey);
    assertThat(range(CAPACITY, 2 * CAPACITY - hotKeys)).allMatch(cache.entries::containsKey);
  }

  @Test
  void entriesThatWereReadLongAgoMakeWayTooInTheEnd() {
    cache.replay(5 * CAPACITY, i -> -1 - i % CAPACITY);
    range(0, 60 * CAPACITY).forEach(cache::put);

    assertThat(cache.entries.keySet()).allMatch(key -> key >= 0);
  }

  /** Writes each key once and reads it once. Returns the share of hits once that has settled. */
  private double hitRateAfterLag(int lagPercent, IntConsumer beforeWrite) {
    int lag = cache.capacity * lagPercent / 100;
    int hits = 0;
    for (int key = 0; key < 5 * cache.capacity; key++) {
      beforeWrite.accept(key);
      cache.put(key);
      hits += key >= lag && cache.get(key - lag) && key >= 4 * cache.capacity ? 1 : 0;
    }
    return (double) hits / cache.capacity;
  }
}
