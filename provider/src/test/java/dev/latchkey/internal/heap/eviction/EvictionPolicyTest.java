package dev.latchkey.internal.heap.eviction;

import static dev.latchkey.internal.heap.eviction.ResidentQueue.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class EvictionPolicyTest {
  private final Entries rows = new Entries(40_000);
  private final EvictionPolicy policy = new EvictionPolicy(rows);

  @Test
  void evictsTheNewestOnlyWhenItIsAlone() {
    int used = 1;
    int newest = 2;
    policy.add(used);
    rows.markUsed(used);
    policy.add(newest);

    assertThat(policy.evict()).isEqualTo(used);
    assertThat(policy.evict()).isEqualTo(newest);
    assertThat(policy.evict()).isEqualTo(NONE);
  }

  @Test
  void entriesThatMoveToOtherRowsLeaveInTheSameOrder() {
    var moving = new SimulatedCache(100);
    var staying = new SimulatedCache(100);
    for (var cache : List.of(moving, staying)) {
      var random = new Random(1);
      cache.replay(5000, i -> random.nextInt(300));
    }
    var shuffled = new ArrayList<>(IntStream.range(0, moving.rows.capacity()).boxed().toList());
    Collections.shuffle(shuffled, new Random(1));
    int[] newRows = shuffled.stream().mapToInt(row -> row).toArray();

    moving.policy.moveTo(moving.rows.moved(newRows), newRows);

    assertThat(evictAll(moving.policy))
        .hasSize(100)
        .isEqualTo(evictAll(staying.policy).stream().map(row -> newRows[row]).toList());
  }

  @Test
  void anAdoptedEntryKeepsItsUses() {
    List<Integer> entries = fill(10);
    rows.markUsed(entries.get(0));
    var heir = new EvictionPolicy(rows);
    entries.forEach(heir::adopt);

    assertThat(heir.size()).isEqualTo(10);
    assertThat(heir.evict()).isEqualTo(entries.get(1));
  }

  @Test
  void aKeyThatWasRemovedComesBackWithItsFrequency() {
    int popular = fill(100).get(50);
    policy.evict();
    rows.markUsed(popular);
    policy.remove(popular);

    int reloaded = rows.begin(100, /* hash= */ popular);
    policy.add(reloaded);

    assertThat(rows.frequency(reloaded, 0)).as("two writes and a hit").isEqualTo(3);
  }

  @Test
  void sweepsOnlyAFewEntriesEvenWhenAllAreUsed() {
    List<Integer> entries = fill(10_000);
    entries.remove(Integer.valueOf(policy.evict()));
    entries.forEach(rows::markUsed);

    policy.evict();

    assertThat(entries.stream().filter(entry -> rows.collectUses(entry, 0) == 0).count())
        .isBetween(1L, 8L);
  }

  @Test
  void hashesNoKeyUntilFullAndThenOnlyThoseThatComeOrGo() {
    rows.watchingHashes = true;
    fill(1000).forEach(rows::markUsed);
    assertThat(rows.hashed).isEmpty();

    int victim = policy.evict();

    assertThat(rows.hashed).containsOnly(victim);
  }

  @Test
  void holdsTablesOfAFewBytesPerEntryOnlyWhileFull() {
    int size = 20_000;
    List<Integer> entries = fill(size);
    assertThat(bytesBesideEntries()).isLessThan(256);

    for (int key = size; key < 2 * size; key++) {
      entries.add(key);
      policy.add(key);
      policy.evict();
    }
    assertThat(bytesBesideEntries()).isBetween(7L * size, 10L * size);

    entries.forEach(policy::remove);
    assertThat(bytesBesideEntries()).isLessThan(256);
  }

  @Property(tries = 50, seed = "3")
  void entriesThatNobodyReadLeaveInTheOrderOfTheirArrival(
      @ForAll long seed, @ForAll @IntRange(max = 52) int bitsBetweenArrivals) {
    List<Integer> entries = new ArrayList<>(IntStream.range(0, 1000).boxed().toList());
    Collections.shuffle(entries, new Random(seed));
    for (int i = 0; i < entries.size(); i++) {
      int row = rows.begin(entries.get(i), /* hash= */ i);
      policy.add(rows.arrive(row, (i + 1L) << bitsBetweenArrivals));
    }
    entries.subList(300, 400).forEach(policy::remove);
    entries.subList(300, 400).clear();

    assertThat(evictAll(policy)).isEqualTo(entries);
  }

  @Test
  void theFirstEvictionSparesTheOldEntriesThatWereRead() {
    List<Integer> entries = fill(1000);
    entries.subList(0, 600).forEach(rows::markUsed);

    assertThat(Stream.generate(policy::evict).limit(350)).isEqualTo(entries.subList(600, 950));
  }

  @Test
  void anEntryOfUnknownAgeCountsAsOldAndLeavesTheOrderOfTheOthers() {
    long recently = 1L << 61;
    List.of(3, 2, 1).forEach(row -> policy.add(rows.arrive(row, recently - row)));
    policy.add(rows.arrive(0, /* time= */ 0));

    assertThat(evictAll(policy)).containsExactly(0, 3, 2, 1);
  }

  @Test
  void evictsWithNoMemoryAndInOrderOnceThereIsSome() {
    List<Integer> entries = IntStream.range(0, 1000).map(age -> 999 - age).boxed().toList();
    entries.forEach(row -> policy.add(rows.begin(row, /* hash= */ row)));

    rows.outOfMemory = true;
    List<Integer> evicted = new ArrayList<>(Stream.generate(policy::evict).limit(300).toList());
    assertThat(bytesBesideEntries()).isLessThan(256);
    rows.outOfMemory = false;
    evicted.addAll(evictAll(policy));

    assertThat(evicted).containsExactlyInAnyOrderElementsOf(entries);
    assertThat(evicted.subList(500, 1000)).isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void givesUpItsRoomWhenTheCacheShrinks() {
    fill(20_000).forEach(rows::markUsed);

    while (policy.size() > 100) {
      policy.evict();
    }

    assertThat(bytesBesideEntries()).isLessThan(8000);
  }

  @Test
  void adoptsEntriesWhateverTheirPositions() {
    var cache = new SimulatedCache(100);
    var random = new Random(1);
    cache.replay(5000, i -> random.nextInt(300));
    List<Integer> entries = List.copyOf(cache.entries.values());
    List<Integer> frequencies = entries.stream().map(cache.rows::lastFrequency).toList();
    var heir = new EvictionPolicy(cache.rows);
    for (int entry : entries) {
      cache.rows.setPlace(entry, cache.rows.place(entry), (char) random.nextInt());
      heir.adopt(entry);
    }

    assertThat(entries).map(entry -> cache.rows.frequency(entry, 0)).isEqualTo(frequencies);
    assertThat(evictAll(heir)).containsExactlyInAnyOrderElementsOf(entries);
  }

  @Test
  void learnsFromMissesOnOtherThreadsWhileItGrowsAndShrinks() {
    var cache = new SimulatedCache(1);
    var writer =
        CompletableFuture.runAsync(
            () -> {
              var random = new Random(1);
              for (int round = 0; round < 30; round++) {
                cache.capacity = 1 + random.nextInt(1 << random.nextInt(12));
                cache.replay(10_000, i -> random.nextInt(4096));
              }
            });
    for (int key = 0; !writer.isDone(); key++) {
      cache.policy.missed(key % 4096);
    }
    writer.join();

    assertThat(evictAll(cache.policy)).containsExactlyInAnyOrderElementsOf(cache.entries.values());
  }

  @Property(tries = 200, seed = "1")
  void holdsExactlyWhatWasAddedAndNotTakenOut(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 500) int hashes) {
    var random = new Random(seed);
    var rows = new Entries(2001);
    var policy = new EvictionPolicy(rows);
    List<Integer> known = new ArrayList<>(List.of(2000));
    Set<Integer> inside = new HashSet<>();
    int newest = NONE;
    for (int step = 0; step < 2000; step++) {
      int some = known.get(known.size() - 1 - random.nextInt(Math.min(known.size(), 100)));
      int fresh = rows.begin(step, random.nextInt(hashes));
      boolean growing = step / 300 % 2 == 0;
      switch (random.nextInt(growing ? 8 : 5)) {
        case 0 -> rows.markUsed(some);
        case 1 -> {
          policy.remove(some);
          inside.remove(some);
        }
        case 2, 3 -> {
          int victim = policy.evict();
          assertThat(victim == NONE ? inside.isEmpty() : inside.remove(victim)).isTrue();
          assertThat(victim != newest || inside.isEmpty()).isTrue();
        }
        default -> {
          newest = inside.contains(some) ? fresh : some;
          policy.missed(random.nextBoolean() ? rows.keyHash(newest) : step);
          policy.add(rows.arrive(newest, 10_000 + step));
          inside.add(newest);
          known.add(newest);
        }
      }
      assertThat(policy.size()).isEqualTo(inside.size());
    }
    assertThat(evictAll(policy)).containsExactlyInAnyOrderElementsOf(inside);
    assertThat(known).noneMatch(rows::isInPolicy);
  }

  @Property(tries = 200, seed = "2")
  void soonOffersTheOneEntryThatIsNotPinned(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 200) int size) {
    var random = new Random(seed);
    var cache = new SimulatedCache(size);
    cache.replay(50 * size, i -> random.nextInt(2 * size));
    List<Integer> entries = List.copyOf(cache.entries.values());
    int free = entries.get(random.nextInt(entries.size()));
    cache.rows.markUsed(free);

    int offers = 1;
    for (int victim = cache.policy.evict(); victim != free; victim = cache.policy.evict()) {
      cache.policy.add(victim);
      assertThat(++offers).isLessThanOrEqualTo(3 * size);
    }
  }

  private List<Integer> fill(int count) {
    IntStream.range(0, count).forEach(policy::add);
    return new ArrayList<>(IntStream.range(0, count).boxed().toList());
  }

  private static List<Integer> evictAll(EvictionPolicy policy) {
    return Stream.generate(policy::evict).takeWhile(row -> row != NONE).toList();
  }

  private long bytesBesideEntries() {
    return rows.bytesBeside(policy);
  }
}
