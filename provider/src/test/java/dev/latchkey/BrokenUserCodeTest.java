package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokenUserCodeTest {
  private static final AtomicInteger CALLS_UNTIL_FAILURE = new AtomicInteger();

  private record Key(int id) {
    @Override
    public int hashCode() {
      failIfDue();
      return 1;
    }

    @Override
    public boolean equals(Object other) {
      failIfDue();
      return other instanceof Key key && key.id == id;
    }

    private static void failIfDue() {
      if (CALLS_UNTIL_FAILURE.decrementAndGet() == 0) {
        throw new IllegalStateException("on purpose");
      }
    }
  }

  @AutoClose private final CacheManager manager = new PrivateCacheManager();

  /** Makes each of an operation's calls of the key's methods fail in turn. */
  @ParameterizedTest
  @ValueSource(strings = {"put", "putAll", "invoke", "get", "getAll", "remove", "removeAll"})
  void aKeyThatThrowsOnceIsUsableAfterwards(String operation) {
    int failures = 0;
    for (int call = 1; call == failures + 1; call++) {
      try (Cache<Key, String> cache = open()) {
        cache.putAll(Map.of(new Key(2), "v", new Key(3), "v", new Key(4), "v"));
        Set<Key> keys = Set.of(new Key(1), new Key(4));
        Map<Key, String> entries = Map.of(new Key(1), "w", new Key(4), "w");
        CALLS_UNTIL_FAILURE.set(call);
        var unused =
            catchThrowable(
                () -> {
                  switch (operation) {
                    case "put" -> cache.put(new Key(1), "w");
                    case "putAll" -> cache.putAll(entries);
                    case "invoke" -> cache.invoke(new Key(1), (entry, none) -> entry.getValue());
                    case "get" -> cache.get(new Key(1));
                    case "getAll" -> cache.getAll(keys);
                    case "remove" -> cache.remove(new Key(4));
                    default -> cache.removeAll();
                  }
                });
        failures += CALLS_UNTIL_FAILURE.getAndSet(0) <= 0 ? 1 : 0;

        for (int id = 1; id <= 4; id++) {
          cache.put(new Key(id), "later");
          assertThat(cache.getAndRemove(new Key(id)))
              .as("after call %d failed", call)
              .isEqualTo("later");
        }
        assertThat(cache.iterator()).isExhausted();
      }
    }
    assertThat(failures).isPositive();
  }

  @Test
  void aKeyThatHasBegunToThrowDoesNotKeepOthersFromBeingCleared() {
    class Colliding {
      boolean broken;

      @Override
      @SuppressWarnings("EqualsHashCode")
      public int hashCode() {
        if (broken) {
          throw new IllegalStateException("on purpose");
        }
        return 1;
      }
    }
    var cache =
        manager.createCache(
            "colliding", new MutableConfiguration<Colliding, String>().setStoreByValue(false));
    List<Colliding> keys = Stream.generate(Colliding::new).limit(6).toList();
    keys.forEach(key -> cache.put(key, "v"));
    keys.get(2).broken = true;

    cache.clear();
    cache.removeAll();

    assertThat(cache.iterator()).isExhausted();
  }

  /** Each round starts a little deeper, so that the overflow strikes at another place. */
  @Test
  void aLoaderOrListenerThatRecursesWithoutEndLeavesNoKeyBlocked() throws Exception {
    for (int round = 0; round < 100; round++) {
      var settings =
          new LatchkeyConfiguration<Integer, Integer>().setBusyTimeout(Duration.ofSeconds(5));
      try (Cache<Integer, Integer> cache = manager.createCache("recursive", settings)) {
        var deepest = new AtomicInteger();
        var recursing = new AtomicBoolean(true);
        CacheEntryCreatedListener<Integer, Integer> listener =
            events -> {
              if (recursing.get()) {
                cache.invoke(
                    -deepest.incrementAndGet(),
                    (entry, none) -> cache.getAndPut(-entry.getKey(), 0));
              }
            };
        cache.registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, true));
        int depth = round;
        var thread =
            new Thread(
                null,
                new FutureTask<>(() -> atDepth(depth, () -> cache.put(0, 0)), null),
                "small",
                300_000);
        thread.start();
        thread.join();
        recursing.set(false);

        assertThat(deepest).hasValueGreaterThan(10);
        for (int key = -deepest.get(); key <= deepest.get(); key++) {
          cache.remove(key);
          assertThat(cache.putIfAbsent(key, 1)).isTrue();
        }
      }
    }
  }

  private static void atDepth(int frames, Runnable call) {
    if (frames == 0) {
      call.run();
    } else {
      atDepth(frames - 1, call);
    }
  }

  private Cache<Key, String> open() {
    CacheEntryCreatedListener<Key, String> created = events -> {};
    CacheEntryRemovedListener<Key, String> removed = events -> {};
    CacheLoader<Key, String> loader =
        new CacheLoader<>() {
          @Override
          public String load(Key key) {
            return "loaded";
          }

          @Override
          public Map<Key, String> loadAll(Iterable<? extends Key> keys) {
            return Map.of(new Key(1), "loaded");
          }
        };
    return manager.createCache(
        "keys",
        new LatchkeyConfiguration<Key, String>()
            .setBusyTimeout(Duration.ofSeconds(5))
            .setReadThrough(true)
            .setCacheLoaderFactory(() -> loader)
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<>(() -> created, null, false, true))
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<>(() -> removed, null, false, true)));
  }
}
