package dev.latchkey.benchmarks.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.joining;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.benchmarks.probes.FootprintProbe;
import dev.latchkey.locking.LockingCache;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * What a removal by tag costs in a small cache and in a large one, and what is left of entries with
 * tags once they have gone. Each argument is a store and an experiment, such as {@code
 * heap-remove}.
 */
public final class MeasureTags {
  private static final List<String> ALL =
      List.of(
          "heap-remove",
          "heap-expired",
          "heap-evicted",
          "redis-remove",
          "redis-expired",
          "redis-evicted",
          "redis-lost");
  private static final int SMALL = 5_000;
  private static final int LARGE = Integer.getInteger("entries", 1_000_000);
  private static final int GROUP = 50;
  private static final int TIMED_ROUNDS = 101;
  private static final int BATCH = 1_000;
  private static final Duration HOUR = Duration.ofHours(1);

  private final AtomicReference<Instant> heapTime = new AtomicReference<>(Instant.now());
  private final @Nullable BenchmarkServer server;
  private final CacheManager manager;

  private MeasureTags(@Nullable BenchmarkServer server) {
    this.server = server;
    var properties = new Properties();
    properties.setProperty("latchkey.store", server == null ? "heap" : server.address());
    manager = new LatchkeyCachingProvider().getCacheManager(URI.create("tags"), null, properties);
  }

  /** Prints a line for each of the experiments that are named, or for all. */
  public static void main(String[] names) throws Exception {
    for (String name : names.length == 0 ? ALL : List.of(names)) {
      if (!ALL.contains(name)) {
        throw new IllegalArgumentException(name + " is none of " + ALL);
      }
      var run = new MeasureTags(name.startsWith("redis") ? new BenchmarkServer() : null);
      try (CacheManager unused = run.manager) {
        String ending = name.substring(name.indexOf('-') + 1);
        System.out.println(
            name + ": " + (ending.equals("remove") ? run.removals() : run.leftovers(ending)));
      }
    }
  }

  /**
   * The two caches take turns, so that they meet the same compiled code and the same machine.
   * Removing a group again finds its entries in the processor's caches, as all of a small cache
   * are.
   */
  private String removals() {
    Map<Integer, LockingCache<Integer, String>> caches = new TreeMap<>();
    Map<String, long[]> nanos = new LinkedHashMap<>();
    List.of(SMALL, LARGE).forEach(entries -> caches.put(entries, filledInGroups(entries)));
    int warmUp = server == null ? 30_000 : 50; // The compiler needs some seconds.
    for (int round = 0; round < warmUp + TIMED_ROUNDS; round++) {
      for (int entries : caches.keySet()) {
        for (String way : List.of("by tag", "by tag again", "by keys")) {
          boolean byTag = !way.equals("by keys");
          long[] samples =
              nanos.computeIfAbsent(
                  "%s from %,d".formatted(way, entries), name -> new long[TIMED_ROUNDS]);
          samples[round % TIMED_ROUNDS] =
              removeAndRestore(
                  requireNonNull(caches.get(entries)), entries, 2 * round + (byTag ? 0 : 1), byTag);
        }
      }
    }
    return nanos.entrySet().stream()
        .map(each -> "%n  %.0f us %s".formatted(medianMicros(each.getValue()), each.getKey()))
        .collect(joining());
  }

  private LockingCache<Integer, String> filledInGroups(int entries) {
    int groups = entries / GROUP;
    var cache =
        open(
            "of " + entries,
            unbounded().setTagger((key, value) -> Set.of("group:" + key % groups)));
    if (cache.estimatedSize() < entries) { // Redis loads a dump.rdb that it finds in this folder.
      fill(cache, entries);
    }
    return cache;
  }

  private static long removeAndRestore(
      LockingCache<Integer, String> cache, int entries, int number, boolean byTag) {
    int groups = entries / GROUP;
    String tag = "group:" + number % groups;
    Map<Integer, String> group = new HashMap<>();
    for (int key = number % groups; key < entries; key += groups) {
      group.put(key, "value");
    }
    long start = System.nanoTime();
    if (!byTag) {
      cache.removeAll(group.keySet());
    } else if (cache.removeByTag(tag) != GROUP) {
      throw new IllegalStateException(tag + " did not have " + GROUP + " entries.");
    }
    long nanos = System.nanoTime() - start;
    cache.putAll(group);
    return nanos;
  }

  private String leftovers(String ending) throws IOException, InterruptedException {
    if (server == null) {
      end(ending, /* tagged= */ true, SMALL); // So that loaded classes do not count.
      return "%s; without tags %s"
          .formatted(
              end(ending, /* tagged= */ true, LARGE), end(ending, /* tagged= */ false, LARGE));
    }
    String bytes = end(ending, /* tagged= */ true, LARGE);
    return bytes + ", in the keys " + server.cli("KEYS", "*").lines().sorted().toList();
  }

  /** Puts entries with a tag each, has them end that way, and says how much memory is left. */
  private String end(String ending, boolean tagged, int entries)
      throws IOException, InterruptedException {
    LatchkeyConfiguration<Integer, String> settings =
        switch (ending) {
          case "expired" ->
              unbounded().setExpireAfterWrite(server == null ? HOUR : Duration.ofSeconds(1));
          case "evicted" -> unbounded().setMaximumSize(SMALL);
          default -> unbounded().setExpireAfterWrite(HOUR);
        };
    var cache =
        open(
            ending + tagged + entries,
            settings.setTagger(tagged ? (key, value) -> Set.of("item:" + key) : null));
    long before = usedBytes();
    fill(cache, entries);
    String filled =
        cache.estimatedSize() < entries
            ? ""
            : " of %,d for each entry".formatted((usedBytes() - before) / entries);
    switch (ending) {
      case "expired" -> heapTime.updateAndGet(now -> now.plus(HOUR));
      case "evicted" -> cache.removeAll(); // It meets only those that were not evicted.
      default -> haveRedisEvictEverything();
    }
    for (long start = System.nanoTime(); cache.estimatedSize() > 0; Thread.sleep(100)) {
      if (System.nanoTime() - start > MINUTES.toNanos(10)) {
        throw new IllegalStateException(cache.estimatedSize() + " entries have not gone.");
      }
    }
    return "%,d bytes left%s".formatted(usedBytes() - before, filled);
  }

  /** Redis evicts what has a TTL. With that tenacity it does nothing else until it is done. */
  private void haveRedisEvictEverything() throws IOException, InterruptedException {
    BenchmarkServer redis = requireNonNull(server);
    redis.cli(
        "CONFIG",
        "SET",
        "maxmemory-eviction-tenacity",
        "100",
        "maxmemory-policy",
        "volatile-random");
    redis.cli("CONFIG", "SET", "maxmemory", "1");
    redis.cli("CONFIG", "SET", "maxmemory", "0");
    if (info("evicted_keys") < LARGE) {
      throw new IllegalStateException("Redis has evicted only " + info("evicted_keys") + " keys.");
    }
  }

  private LatchkeyConfiguration<Integer, String> unbounded() {
    return new LatchkeyConfiguration<Integer, String>()
        .setMaximumSize(2L * LARGE)
        .setClock(server == null ? heapTime::get : null);
  }

  private LockingCache<Integer, String> open(
      String name, LatchkeyConfiguration<Integer, String> settings) {
    return LockingCache.of(manager.createCache(name, settings));
  }

  private static void fill(LockingCache<Integer, String> cache, int entries) {
    for (int from = 0; from < entries; from += BATCH) {
      Map<Integer, String> batch = new HashMap<>();
      for (int key = from; key < Math.min(entries, from + BATCH); key++) {
        batch.put(key, "value");
      }
      cache.putAll(batch);
    }
  }

  private long usedBytes() throws IOException {
    return server == null ? FootprintProbe.liveBytes() : info("used_memory");
  }

  private long info(String field) throws IOException {
    String info = requireNonNull(server).cli("INFO");
    return Long.parseLong(info.replaceFirst("(?s).*\\b" + field + ":(\\d+).*", "$1"));
  }

  private static double medianMicros(long[] nanos) {
    return Arrays.stream(nanos).sorted().toArray()[nanos.length / 2] / 1e3;
  }
}
