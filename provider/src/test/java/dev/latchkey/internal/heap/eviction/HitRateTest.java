package dev.latchkey.internal.heap.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashSet;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Workloads whose best hit rate is known, each of which defeats some simpler policy. */
class HitRateTest {
  private static final int CAPACITY = 1000;
  private static final int PHASE = 60_000;

  private final Random random = new Random(1);
  private final SimulatedCache cache = new SimulatedCache(CAPACITY);
  private int lastNewKey = 10_000_000;

  @Test
  void keepsPartOfALoopThatDoesNotFit() {
    assertThat(settledHitRate(i -> i % (4 * CAPACITY))).isGreaterThan(0.22); // At best 0.25.
  }

  @Test
  void keepsPartOfALoopLongerThanAnEpoch() {
    assertThat(settledHitRate(i -> i % (12 * CAPACITY))).isGreaterThan(0.05); // At best 0.083.
  }

  @Test
  void keepsMostOfALoopThatNearlyFits() {
    assertThat(settledHitRate(i -> i % (CAPACITY * 6 / 5))).isGreaterThan(0.78); // At best 0.83.
  }

  @Test
  void aFewEvictionsDoNotCostALoopItsWholeNextPass() {
    cache.replay(3 * CAPACITY, i -> i % CAPACITY);
    cache.capacity = CAPACITY * 97 / 100;
    cache.replay(10, i -> ++lastNewKey);

    assertThat(cache.replay(CAPACITY, i -> i)).isGreaterThan(0.9);
  }

  @Test
  void hitsOnTheSecondPassOfALoop() {
    cache.replay(4 * CAPACITY, i -> i);

    assertThat(cache.replay(4 * CAPACITY, i -> i)).isGreaterThan(0.15); // At best 0.25.
  }

  @Test
  void keepsPartOfALongLoopInATinyCache() {
    cache.capacity = 50;

    assertThat(settledHitRate(i -> i % 800)).isGreaterThan(0.05); // At best 0.0625.
  }

  @Test
  void givesThePlacesOfForgottenKeysToALongLoop() {
    settledHitRate(this::popularAmongStrangers);

    assertThat(settledHitRate(i -> -1 - i % (12 * CAPACITY))).isGreaterThan(0.05);
  }

  @Test
  void forgetsALoopThatHasEnded() {
    settledHitRate(i -> i % (4 * CAPACITY));

    assertThat(settledHitRate(i -> -1 - i % (4 * CAPACITY))).isGreaterThan(0.2);
  }

  @Test
  void keepsPopularKeysThroughAScan() {
    cache.replay(10 * CAPACITY, i -> i % 900);
    cache.replay(5 * CAPACITY, i -> ++lastNewKey);

    assertThat(cache.replay(900, i -> i)).isEqualTo(1);
  }

  @Test
  void followsShiftsBetweenFrequencyAndRecency() {
    double lru = lruHitRate(this::recent); // LRU is at its best here, and a clock approximates it.
    for (int shift = 0; shift < 2; shift++) {
      assertThat(settledHitRate(this::popularAmongStrangers)).isGreaterThan(0.31); // At best 1/3.
      assertThat(settledHitRate(this::recent)).isGreaterThan(lru - 0.05);
    }
  }

  @Test
  void losesNothingByEvictingInBatches() {
    cache.batch = 50;

    assertThat(settledHitRate(this::popularAmongStrangers)).isGreaterThan(0.32);
    assertThat(settledHitRate(i -> -1 - i % (4 * CAPACITY))).isGreaterThan(0.19);
  }

  @Test
  void followsACapacityThatGrowsAndShrinks() {
    cache.capacity = CAPACITY / 10;
    settledHitRate(this::popularAmongStrangers);
    cache.capacity = 4 * CAPACITY;
    assertThat(settledHitRate(i -> i % (10 * CAPACITY))).isGreaterThan(0.33); // At best 0.4.
    cache.capacity = CAPACITY;
    assertThat(settledHitRate(this::popularAmongStrangers)).isGreaterThan(0.31);
  }

  @Test
  void keepsHotKeysAndAdmitsNewOnesWhenAllHashCodesAreEqual() {
    cache.hash = key -> 42;

    assertThat(settledHitRate(i -> i % 2 == 0 ? random.nextInt(100) : ++lastNewKey))
        .isGreaterThan(0.48);
    assertThat(settledHitRate(i -> 1000 + random.nextInt(800))).isGreaterThan(0.99);
  }

  /** A third of the requests go to 800 keys, and the rest to keys that never come again. */
  private int popularAmongStrangers(int index) {
    return index % 3 == 0 ? random.nextInt(800) : ++lastNewKey;
  }

  /** A third of the requests bring a new key, and the rest go to the latest 700. */
  private int recent(int index) {
    return index % 3 == 0 ? ++lastNewKey : lastNewKey - random.nextInt(700);
  }

  private static double lruHitRate(IntUnaryOperator keyAt) {
    var keys = new LinkedHashSet<Integer>();
    int hits = 0;
    for (int i = 0; i < PHASE; i++) {
      int key = keyAt.applyAsInt(i);
      hits += keys.remove(key) ? 1 : 0;
      keys.add(key);
      if (keys.size() > CAPACITY) {
        keys.remove(keys.iterator().next());
      }
    }
    return (double) hits / PHASE;
  }

  private double settledHitRate(IntUnaryOperator keyAt) {
    cache.replay(PHASE, keyAt);
    return cache.replay(PHASE, keyAt);
  }
}
