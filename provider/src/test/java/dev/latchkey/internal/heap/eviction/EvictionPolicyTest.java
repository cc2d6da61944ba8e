package dev.latchkey.internal.heap.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.openjdk.jol.info.ClassLayout;
import org.openjdk.jol.info.GraphLayout;

class EvictionPolicyTest {
  private final EvictionPolicy<Entry> policy = new EvictionPolicy<>(/* mayReserve= */ true);

  @Test
  void evictsTheNewestOnlyWhenItIsAlone() {
    Entry used = new Entry(1);
    Entry newest = new Entry(2);
    policy.add(used);
    used.markUsed();
    policy.add(newest);

    assertThat(policy.evict()).isSameAs(used);
    assertThat(policy.evict()).isSameAs(newest);
    assertThat(policy.evict()).isNull();
  }

  @Test
  void replacementKeepsThePlaceAndTheUses() {
    List<Entry> entries = fill(10);
    entries.get(0).markUsed();
    policy.replace(entries.get(0), new Entry(100));
    Entry unused = new Entry(101);
    policy.replace(entries.get(1), unused);

    assertThat(policy.evict()).isSameAs(unused);
  }

  @Test
  void anAdoptedEntryKeepsItsUses() {
    List<Entry> entries = fill(10);
    entries.get(0).markUsed();
    var heir = new EvictionPolicy<Entry>(/* mayReserve= */ true);
    entries.forEach(heir::adopt);

    assertThat(heir.size()).isEqualTo(10);
    assertThat(heir.evict()).isSameAs(entries.get(1));
  }

  @Test
  void aKeyThatWasRemovedComesBackWithItsFrequency() {
    Entry popular = fill(100).get(50);
    policy.evict();
    popular.markUsed();
    policy.remove(popular);

    Entry reloaded = new Entry(popular.key);
    policy.add(reloaded);

    assertThat(reloaded.frequency(0)).as("two writes and a hit").isEqualTo(3);
  }

  @Test
  void sweepsOnlyAFewEntriesEvenWhenAllAreUsed() {
    List<Entry> entries = fill(10_000);
    entries.forEach(Entry::markUsed);

    policy.evict();

    assertThat(entries.stream().filter(entry -> entry.collectUses(0) == 0).count())
        .isBetween(1L, 8L);
  }

  @Test
  void hashesNoKeyUntilFullAndThenOnlyThoseThatComeOrGo() {
    List<Entry> entries = fill(1000);
    entries.forEach(Entry::markUsed);
    assertThat(entries).allMatch(entry -> entry.timesHashed == 0);

    Entry victim = policy.evict();

    assertThat(entries).filteredOn(entry -> entry.timesHashed > 0).containsExactly(victim);
  }

  @Test
  void takesFourBytesOfAnEntry() {
    var fields = ClassLayout.parseClass(Resident.class).fields();

    assertThat(fields.stream().map(field -> field.typeClass()))
        .containsExactlyInAnyOrder("byte", "byte", "char");
  }

  @Test
  void holdsTablesOfAFewBytesPerEntryOnlyWhileFull() {
    int size = 20_000;
    List<Entry> entries = fill(size);
    long queues = bytesBesideEntries();
    assertThat(queues).isLessThan(8L * size);

    for (int key = size; key < 2 * size; key++) {
      entries.add(new Entry(key));
      policy.add(entries.get(key));
      policy.evict();
    }
    assertThat(bytesBesideEntries() - queues).isBetween(3L * size, 7L * size / 2);

    entries.forEach(policy::remove);
    assertThat(bytesBesideEntries()).isLessThan(256);
  }

  @Test
  void theFirstEvictionForLackOfMemoryTakesNoRoomForMain() {
    int size = 20_000;
    var frugal = new EvictionPolicy<Entry>(/* mayReserve= */ false);
    List<Entry> entries = IntStream.range(0, size).mapToObj(Entry::new).toList();
    entries.forEach(frugal::add);
    entries.forEach(Resident::markUsed);
    long before = GraphLayout.parseInstance(frugal).totalSize();

    frugal.evict();

    assertThat(GraphLayout.parseInstance(frugal).totalSize() - before).isLessThan(4L * size);
  }

  @Test
  void givesUpTheRoomForMainWhenTheCacheShrinks() {
    fill(20_000).forEach(Resident::markUsed);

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
    List<Entry> entries = List.copyOf(cache.entries.values());
    List<Integer> frequencies = entries.stream().map(Entry::lastFrequency).toList();
    for (Entry entry : entries) {
      entry.position = (char) random.nextInt();
      policy.adopt(entry);
    }

    assertThat(entries).map(entry -> entry.frequency(0)).isEqualTo(frequencies);
    assertThat(Stream.generate(policy::evict).limit(100))
        .containsExactlyInAnyOrderElementsOf(entries);
    assertThat(policy.evict()).isNull();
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

    assertThat(Stream.generate(cache.policy::evict).takeWhile(Objects::nonNull))
        .containsExactlyInAnyOrderElementsOf(cache.entries.values());
  }

  @Property(tries = 200, seed = "1")
  void holdsExactlyWhatWasAddedAndNotTakenOut(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 500) int hashes) {
    var random = new Random(seed);
    var policy = new EvictionPolicy<Entry>(/* mayReserve= */ true);
    List<Entry> known = new ArrayList<>(List.of(new Entry(-1)));
    Set<Entry> inside = new HashSet<>();
    Entry newest = null;
    for (int step = 0; step < 2000; step++) {
      Entry some = known.get(known.size() - 1 - random.nextInt(Math.min(known.size(), 100)));
      Entry fresh = new Entry(step, random.nextInt(hashes));
      boolean growing = step / 300 % 2 == 0;
      switch (random.nextInt(growing ? 9 : 6)) {
        case 0 -> some.markUsed();
        case 1 -> {
          policy.remove(some);
          inside.remove(some);
        }
        case 2 -> {
          policy.replace(some, fresh);
          known.add(fresh);
          if (inside.remove(some)) {
            inside.add(fresh);
            newest = newest == some ? fresh : newest;
          }
        }
        case 3, 4 -> {
          Entry victim = policy.evict();
          assertThat(victim == null ? inside.isEmpty() : inside.remove(victim)).isTrue();
          assertThat(victim != newest || inside.isEmpty()).isTrue();
        }
        default -> {
          newest = inside.contains(some) ? fresh : some;
          policy.missed(random.nextBoolean() ? newest.keyHash() : step);
          policy.add(newest);
          inside.add(newest);
          known.add(newest);
        }
      }
      assertThat(policy.size()).isEqualTo(inside.size());
    }
    for (Entry victim = policy.evict(); victim != null; victim = policy.evict()) {
      assertThat(inside.remove(victim)).isTrue();
    }
    assertThat(inside).isEmpty();
    assertThat(known).noneMatch(Entry::isQueued);
  }

  @Property(tries = 200, seed = "2")
  void soonOffersTheOneEntryThatIsNotPinned(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 200) int size) {
    var random = new Random(seed);
    var cache = new SimulatedCache(size);
    cache.replay(50 * size, i -> random.nextInt(2 * size));
    List<Entry> entries = List.copyOf(cache.entries.values());
    Entry free = entries.get(random.nextInt(entries.size()));
    free.markUsed();

    int offers = 1;
    for (Entry victim = cache.policy.evict(); victim != free; victim = cache.policy.evict()) {
      cache.policy.add(victim);
      assertThat(++offers).isLessThanOrEqualTo(3 * size);
    }
  }

  private List<Entry> fill(int count) {
    List<Entry> entries = new ArrayList<>();
    for (int key = 0; key < count; key++) {
      entries.add(new Entry(key));
      policy.add(entries.get(key));
    }
    return entries;
  }

  private long bytesBesideEntries() {
    GraphLayout layout = GraphLayout.parseInstance(policy);
    return layout.totalSize() - layout.getClassSizes().count(Entry.class);
  }
}
