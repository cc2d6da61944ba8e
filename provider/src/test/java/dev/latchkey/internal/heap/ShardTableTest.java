package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShardTableTest {
  @AutoClose
  private final HeapStore<Key, String> store =
      (HeapStore<Key, String>)
          new UnsweptBackend()
              .open(
                  "table",
                  new LatchkeyConfiguration<Key, String>()
                      .setStoreByValue(false)
                      .setEvictable(false),
                  mock(withSettings().stubOnly()));

  private final ShardTable<Key, String> index = store.table;
  private final AtomicLong comparisons = new AtomicLong();

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1000, Integer.MAX_VALUE})
  void agreesWithAMapWhileGrowingSplittingAndShrinking(int hashCodes) {
    Set<Key> model = new HashSet<>();
    Random random = new Random(hashCodes);
    for (int step = 0; step < 120_000; step++) {
      int id = random.nextInt(7000);
      Key key = new Key(id, id % hashCodes);
      assertThat(index.has(key, KeyBits.of(key))).isEqualTo(model.contains(key));
      boolean filling = step / 30_000 % 2 == 0;
      if (filling == (random.nextInt(20) > 0)) {
        assertThat(put(key)).isEqualTo(model.add(key));
      } else if (filling) {
        // This gives the shard its deadlines.
        assertThat(store.writes().touch(key, StoreWrites.ANY_VERSION, Long.MAX_VALUE / 4).isDone())
            .isEqualTo(model.contains(key));
      } else {
        assertThat(remove(key)).isEqualTo(model.remove(key));
      }
      if (step % 15_000 == 0) {
        assertThat(walk()).hasSize(model.size());
        assertThat(new HashSet<>(walk()).equals(model)).isTrue();
        assertThat(store.estimatedSize()).isEqualTo(model.size());
      }
    }
  }

  @Test
  void readersAndWalksNeverMissAKeyThatStays() {
    List<Key> staying = keys(0, 300);
    staying.forEach(this::put);
    CompletableFuture<Void> churn =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 1; round < 30; round++) {
                List<Key> passing = keys(300, 1000 * round);
                passing.forEach(this::put);
                passing.forEach(this::remove);
              }
            });

    do {
      assertThat(staying).allMatch(key -> index.has(key, KeyBits.of(key)));
      assertThat(walk().stream().map(key -> key.id).filter(id -> id < 300))
          .hasSize(300)
          .doesNotHaveDuplicates();
    } while (!churn.isDone());
    churn.join();
  }

  @ParameterizedTest
  @ValueSource(ints = {600, 1000, 1400, 2000})
  void replacingEntriesOneByOneNeverCopiesTheShard(int size) {
    IntStream.range(0, size).forEach(id -> put(new Key(id, id)));
    Shard<?, ?> shard = index.byPart[0];

    for (int id = size; id < 100 * size; id++) {
      assertThat(remove(new Key(id - size, id - size))).isTrue();
      put(new Key(id, id));
    }

    assertThat(index.byPart[0] == shard).isTrue();
  }

  @Test
  void aFloodOfEqualHashCodesCostsAFewComparisonsEach() {
    int flood = 20_000;
    for (int id = 0; id < flood; id++) {
      assertThat(put(new Key(id, 0))).isTrue();
    }

    assertThat(comparisons.get() / flood).isLessThan(200);
  }

  private List<Key> keys(int from, int to) {
    return IntStream.range(from, to).mapToObj(id -> new Key(id, id % 9001)).toList();
  }

  /** Returns whether the key was absent. */
  private boolean put(Key key) {
    Write<String> put = Write.put(store.writes().pack("value"), Expiry.ETERNAL);
    return !store.writes().write(key, put, store.observer).found();
  }

  private boolean remove(Key key) {
    return store.writes().write(key, Write.delete(), store.observer).found();
  }

  private List<Key> walk() {
    List<Key> met = new ArrayList<>();
    store.keys().forEachRemaining(stored -> met.add(stored.key()));
    return met;
  }

  private final class Key implements Comparable<Key> {
    final int id;
    final int hash;

    Key(int id, int hash) {
      this.id = id;
      this.hash = hash;
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      comparisons.incrementAndGet();
      return other instanceof Key key && key.id == id;
    }

    @Override
    public int compareTo(Key other) {
      comparisons.incrementAndGet();
      return Integer.compare(id, other.id);
    }
  }
}
