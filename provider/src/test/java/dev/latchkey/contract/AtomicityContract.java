package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;

/** Calls from many threads lose nothing, and a call that fails leaves nothing. */
abstract class AtomicityContract extends Topic {
  private static final int ROUNDS = 150;

  @OnEveryRoute
  void noIncrementIsLostWhicheverWayItIsMade(Route route) {
    LockingCache<String, Integer> cache = cache(settings(route));
    cache.put("n", 0);
    List<BooleanSupplier> increments =
        List.of(
            () ->
                cache.invoke(
                    "n",
                    (entry, arguments) -> {
                      int seen = entry.getValue();
                      giveWay();
                      entry.setValue(seen + 1);
                      return true;
                    }),
            () -> {
              int seen = cache.get("n");
              return cache.replace("n", seen, seen + 1);
            },
            () -> {
              Versioned<Integer> seen = cache.getVersioned("n");
              return cache.replaceIfVersion("n", seen.version(), seen.value() + 1).isPresent();
            },
            () -> {
              var locked = cache.getAndLock("n", LONG);
              return cache.putAndUnlock("n", locked.value() + 1, locked.handle()) > 0;
            });

    Call.race(
        increments.size(),
        thread -> {
          for (int done = 0; done < ROUNDS; ) {
            try {
              done += increments.get((thread + done) % increments.size()).getAsBoolean() ? 1 : 0;
            } catch (EntryLockedException e) {
              giveWay();
            }
          }
        });

    assertThat(cache.get("n")).isEqualTo(increments.size() * ROUNDS);
  }

  @OnEveryRoute
  void putIfAbsentAndGetAndRemoveEachHaveOneWinner(Route route) {
    var cache = cache(route);
    Queue<String> stored = new ConcurrentLinkedQueue<>();
    Queue<String> taken = new ConcurrentLinkedQueue<>();

    Call.race(
        4,
        thread -> {
          for (int i = 0; i < ROUNDS; i++) {
            String value = thread + "/" + i;
            if (cache.putIfAbsent("k", value)) {
              stored.add(value);
            }
            Stream.ofNullable(cache.getAndRemove("k")).forEach(taken::add);
          }
        });

    assertThat(taken).isNotEmpty().containsExactlyInAnyOrderElementsOf(stored);
  }

  /** The keys share a hash code, so sorting by it cannot give the calls one order. */
  @Test
  void overlappingBulkCallsFinishAndLeaveCacheAndWriterAgreeing() {
    Database<String> database = new Database<>();
    var cache = cache(writingTo(database));
    List<String> keys = List.of("AaAa", "AaBB", "BBAa", "BBBB");
    AtomicInteger disagreements = new AtomicInteger();
    CyclicBarrier round =
        new CyclicBarrier(
            3, () -> disagreements.addAndGet(contents(cache).equals(database.rows) ? 0 : 1));

    Call.race(
        3,
        thread -> {
          Random random = new Random(thread);
          List<String> order = new ArrayList<>(keys);
          for (int i = 0; i < 40; i++) {
            Collections.shuffle(order, random);
            Map<String, String> values = new LinkedHashMap<>();
            order.forEach(key -> values.put(key, thread + "/" + random.nextInt()));
            if (random.nextInt(4) == 0) {
              cache.removeAll(values.keySet());
            } else {
              cache.putAll(values);
            }
            round.await();
          }
        });

    assertThat(disagreements).hasValue(0);
  }

  @Test
  void aFailingWriterLeavesTheEntryAsItWas() {
    AtomicBoolean down = new AtomicBoolean();
    CacheWriter<String, String> writer =
        mock(
            call -> {
              if (down.get()) {
                throw new IllegalStateException("down");
              }
              return null;
            });
    var cache = cache(writingTo(writer));
    cache.put("k", "v");
    Versioned<String> before = cache.getVersioned("k");
    var heard = heard(cache);
    down.set(true);

    for (Mutation mutation : Mutation.values()) {
      assertThatThrownBy(() -> mutation.apply(cache, "k", "w"), "%s", mutation)
          .isInstanceOf(CacheWriterException.class)
          .hasRootCauseMessage("down");
    }

    assertThat(cache.getVersioned("k")).isEqualTo(before);
    assertThat(heard).isEmpty();
  }

  @Test
  void aWriterThatFailsHalfwayLeavesTheCacheWithWhatItWrote() {
    Database<String> database =
        new Database<>() {
          @Override
          public void write(Cache.Entry<? extends String, ? extends String> entry) {
            if (rows.size() == 2) {
              throw new IllegalStateException("full");
            }
            super.write(entry);
          }
        };
    var cache = cache(writingTo(database));

    assertThatThrownBy(() -> cache.putAll(Map.of("a", "v", "b", "v", "c", "v", "d", "v")))
        .isInstanceOf(CacheWriterException.class);

    assertThat(contents(cache)).hasSize(2).isEqualTo(database.rows);
  }

  @Test
  void aProcessorThatMutatesAndThenThrowsLeavesNothing() {
    LockingCache<String, List<String>> cache = cache(settings());
    cache.put("k", new ArrayList<>(List.of("v")));
    var before = cache.getVersioned("k");
    var failure = new IllegalStateException("halfway");

    assertThatThrownBy(
            () ->
                cache.invoke(
                    "k",
                    editing(
                        entry -> {
                          entry.getValue().add("w");
                          entry.setValue(entry.getValue());
                          throw failure;
                        })))
        .isInstanceOf(EntryProcessorException.class)
        .cause()
        .isSameAs(failure);

    assertThat(cache.getVersioned("k")).isEqualTo(before);
    assertThat(cache.remove("k")).isTrue();
  }

  @Test
  void aProcessorChangesAValueOnlyBySettingItEvenIfItWasJustLoaded() {
    Database<List<String>> database = new Database<>();
    database.rows.put("loaded", new ArrayList<>(List.of("v")));
    var cache =
        cache(
            this.<List<String>>settings()
                .setReadThrough(true)
                .setCacheLoaderFactory(() -> database));
    cache.put("cached", new ArrayList<>(List.of("v")));

    cache.invokeAll(Set.of("cached", "loaded"), editing(entry -> entry.getValue().add("scribble")));

    assertThat(contents(cache)).isEqualTo(Map.of("cached", List.of("v"), "loaded", List.of("v")));
  }

  @Test
  void aProcessorsRemovalReachesTheWriterWhateverItSetInBetween() {
    Database<String> database = new Database<>();
    database.rows.put("uncached", "v");
    var cache = cache(writingTo(database));

    cache.invoke(
        "uncached",
        editing(
            entry -> {
              entry.remove();
              entry.setValue("w");
              entry.remove();
            }));

    assertThat(database.rows).isEmpty();
  }

  @Test
  void iterationUnderChangeMeetsEachLastingKeyOnce() {
    var cache = cache();
    Map<String, String> lasting = numbered("lasting", 200);
    cache.putAll(lasting);
    AtomicBoolean over = new AtomicBoolean();
    var churn =
        Call.run(
            () -> {
              for (int i = 0; !over.get(); i++) {
                cache.put("passing" + i % 1000, "v");
                cache.remove("passing" + (i + 300) % 1000);
                cache.withTimeToLive(LONG).put("lasting" + i % 200, "w");
              }
            });

    try {
      for (int pass = 0; pass < 5; pass++) {
        List<String> met = new ArrayList<>();
        for (Cache.Entry<String, String> entry : cache) {
          assertThat(entry.getValue()).isNotNull();
          met.add(entry.getKey());
          cache.put("added" + pass + "/" + met.size() % 50, "v");
        }
        assertThat(met)
            .filteredOn(lasting::containsKey)
            .containsExactlyInAnyOrderElementsOf(lasting.keySet());
      }
    } finally {
      over.set(true);
      churn.result();
    }
  }
}
