package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row goes to another key when its entry is removed, and entries move when a shard is full. */
class MovingRowsTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final OvertakingClock clock = new OvertakingClock();
  private final LockingCache<Object, Object> cache =
      open("timed", new LatchkeyConfiguration<>().setClock(clock).setExpireAfterWrite(HOUR));

  @Test
  void aPutThatHasFoundItsRowDoesNotOverwriteTheKeyThatGetsItNext() {
    cache.put("key", "old");
    clock.afterNextReading(
        () -> {
          cache.remove("key");
          cache.put("next", "its own");
        });

    cache.put("key", "new");

    assertThat(cache.get("next")).isEqualTo("its own");
    assertThat(cache.get("key")).isEqualTo("new");
  }

  @Test
  void aPutThatHasFoundItsRowFollowsTheEntryToALargerShard() {
    cache.put("key", "old");
    clock.afterNextReading(this::grow);

    cache.put("key", "new");

    assertThat(cache.get("key")).isEqualTo("new");
  }

  @Test
  void aProcessorAndALockCommitToEntriesThatHaveMoved() {
    cache.put("held", "old");
    cache.put("locked", "old");
    LockHandle handle = cache.getAndLock("locked").handle();

    cache.invoke(
        "held",
        (entry, arguments) -> {
          grow();
          entry.setValue("new");
          return null;
        });
    cache.putAndUnlock("locked", "new", handle);

    assertThat(List.of("held", "locked")).map(cache::get).containsOnly("new");
    assertThat(cache.locks(1)).isEmpty();
  }

  @Test
  void anIteratorWhoseShardWasReplacedShowsThePresentValues() {
    List<String> keys = List.of("a", "b", "c", "d");
    keys.forEach(key -> cache.put(key, "old"));
    var iterator = cache.iterator();
    List<Object> met = new ArrayList<>(List.of(iterator.next().getKey()));

    grow();
    keys.forEach(key -> cache.put(key, "new"));

    iterator.forEachRemaining(
        entry -> {
          assertThat(entry.getValue()).isEqualTo("new");
          met.add(entry.getKey());
        });
    assertThat(met).containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void keysThatShareAHashCodeAreEachLoadedOnce() {
    List<String> keys = List.of("AaAa", "AaBB", "BBAa", "BBBB");

    keys.forEach(key -> cache.get(key, unused -> key));

    assertThat(keys).map(cache::get).isEqualTo(keys);
  }

  @Test
  void numbersComeBackAsTheyWentInThoughNoObjectIsKeptForThem() {
    List<Object> keys =
        List.of(
            0, 0L, -1, -1L, 1L << 32, "", Integer.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 0.0);
    keys.forEach(key -> cache.put(key, key));
    grow();
    IntStream.range(0, 100).forEach(i -> cache.remove("filler " + i));

    assertThat(cache)
        .allMatch(entry -> entry.getKey().equals(entry.getValue()))
        .hasSameSizeAs(keys);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readersNeverSeeAnotherKeysValueNorMissOneThatStays(boolean numbers) {
    var plain = open("plain", new LatchkeyConfiguration<>());
    IntFunction<Object> keyOf = id -> numbers ? (Object) (long) id : "key " + id;
    Object staying = keyOf.apply(-1);
    plain.put(staying, staying);
    var churn =
        CompletableFuture.runAsync(
            () -> {
              var random = new Random(1);
              for (int step = 0; step < 300_000; step++) {
                Object key = keyOf.apply(random.nextInt(48));
                if ((step / 1000 % 2 == 0) == (random.nextInt(10) > 0)) {
                  plain.put(key, key);
                } else {
                  plain.remove(key);
                }
              }
            });

    do {
      for (int id = 0; id < 48; id++) {
        assertThat(plain.get(keyOf.apply(id))).isIn(keyOf.apply(id), null);
        assertThat(plain.get(staying)).isEqualTo(staying);
      }
      List<Object> met = new ArrayList<>();
      for (var entry : plain) {
        assertThat(entry.getValue()).isEqualTo(entry.getKey());
        met.add(entry.getKey());
      }
      assertThat(met).containsOnlyOnce(staying);
    } while (!churn.isDone());
    churn.join();
  }

  private void grow() {
    IntStream.range(0, 100).forEach(i -> cache.put("filler " + i, "value"));
  }

  private LockingCache<Object, Object> open(
      String name, LatchkeyConfiguration<Object, Object> settings) {
    return LockingCache.of(manager.createCache(name, settings.setStoreByValue(false)));
  }
}
