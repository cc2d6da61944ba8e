package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries such as sessions are written once, read for a while, and not put back after a miss. */
class WrittenOnceTest {
  private static final int CAPACITY = 2000;
  private static final int READS_PER_WRITE = 5;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFullCacheLearnsToKeepTheLatestEntries(boolean versioned) {
    try (var provider = new LatchkeyCachingProvider()) {
      var settings = new LatchkeyConfiguration<Integer, String>().setMaximumSize(CAPACITY);
      var cache = LockingCache.of(provider.getCacheManager().createCache("sessions", settings));
      var random = new Random(1);
      int hits = 0;

      for (int latest = 0; latest < 4 * CAPACITY; latest++) {
        cache.put(latest, "session");
        for (int i = 0; i < READS_PER_WRITE; i++) {
          int key = latest - random.nextInt(CAPACITY / 3);
          Object found = versioned ? cache.getVersioned(key) : cache.get(key);
          hits += found != null && latest >= 3 * CAPACITY ? 1 : 0;
        }
      }

      assertThat((double) hits / (CAPACITY * READS_PER_WRITE)).isGreaterThan(0.95);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 45, 80})
  void aTokenIsStillThereForItsOnlyReader(int lagPercent) {
    int capacity = 5 * CAPACITY;
    int lag = capacity * lagPercent / 100;
    try (var provider = new LatchkeyCachingProvider()) {
      var settings = new LatchkeyConfiguration<Integer, String>().setMaximumSize(capacity);
      var cache = provider.getCacheManager().createCache("tokens", settings);
      int hits = 0;

      for (int latest = 0; latest < 6 * capacity; latest++) {
        cache.put(latest, "token");
        hits += cache.get(latest - lag) != null && latest >= 5 * capacity ? 1 : 0;
      }

      assertThat((double) hits / capacity).isGreaterThan(0.9);
    }
  }

  @Test
  void entriesThatNobodyReadMakeWayForAllNewOnes() {
    int capacity = 10 * CAPACITY;
    try (var provider = new LatchkeyCachingProvider()) {
      var settings = new LatchkeyConfiguration<Integer, String>().setMaximumSize(capacity);
      var cache = provider.getCacheManager().createCache("items", settings);

      IntStream.range(0, capacity + 5000).forEach(key -> cache.put(key, "item"));

      assertThat(IntStream.range(capacity, capacity + 5000)).allMatch(cache::containsKey);
    }
  }
}
