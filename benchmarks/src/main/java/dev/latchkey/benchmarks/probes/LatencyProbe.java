package dev.latchkey.benchmarks.probes;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.HdrHistogram.Histogram;

/**
 * Times every call of one thread, which leaves a core for the cache's own threads. Each result is
 * the 99.9th percentile and the longest call, in microseconds, including a reading of the clock.
 * One long stall shows only in the second.
 */
final class LatencyProbe {
  private static final Duration LIFETIME = Duration.ofSeconds(4);
  private static final long MARGIN = Duration.ofMillis(700).toNanos();
  private static final int READ_KEYS = 1 << 14;
  private static final int CACHES = 9;

  private LatencyProbe() {}

  /**
   * Reads every entry first, so that eviction has to search longest for an unused one. One busy
   * moment of the machine can decide a cache's figures, so each is the median over several caches.
   */
  static double[] putUnderEviction(Contender contender, int entries) {
    List<Long> keys = Arrays.asList(SeededKeys.first(2 * entries));
    timeEvictingPuts(contender, keys); // To warm up.
    List<double[]> summaries =
        Stream.generate(() -> summary(timeEvictingPuts(contender, keys))).limit(CACHES).toList();
    return IntStream.range(0, 2)
        .mapToDouble(i -> summaries.stream().mapToDouble(s -> s[i]).sorted().toArray()[CACHES / 2])
        .toArray();
  }

  private static Histogram timeEvictingPuts(Contender contender, List<Long> keys) {
    int entries = keys.size() / 2;
    Cache<Long, Long> cache = contender.open(CacheSpec.of(entries), Long.class, Long.class);
    try (CacheManager unused = cache.getCacheManager()) {
      keys.subList(0, entries).forEach(key -> cache.put(key, key));
      keys.subList(0, entries).forEach(cache::get);
      Histogram nanos = histogram();
      System.gc();
      for (Long key : keys.subList(entries, keys.size())) {
        long start = System.nanoTime();
        cache.put(key, key);
        nanos.recordValue(System.nanoTime() - start);
      }
      return nanos;
    }
  }

  /**
   * The entries expire as fast as they were written. The keys that are read meanwhile are written
   * just before that begins, so they outlive the run.
   */
  static double[] getDuringExpiry(Contender contender, int entries) {
    Long[] keys = SeededKeys.first(READ_KEYS + entries);
    Long[] readKeys = SeededKeys.first(READ_KEYS);
    var spec = CacheSpec.of(2L * keys.length, EXPIRE_AFTER_WRITE).withLifetime(LIFETIME);
    Cache<Long, Long> cache = contender.open(spec, Long.class, Long.class);
    try (CacheManager unused = cache.getCacheManager()) {
      long firstExpiry = System.nanoTime() + LIFETIME.toNanos();
      Arrays.stream(keys, READ_KEYS, keys.length).forEach(key -> cache.put(key, key));
      long lastExpiry = System.nanoTime() + LIFETIME.toNanos();
      Runnable writeReadKeys =
          () -> Arrays.stream(keys, 0, READ_KEYS).forEach(k -> cache.put(k, k));
      writeReadKeys.run();
      timeGets(cache, readKeys, firstExpiry - 2 * MARGIN); // To warm up.
      System.gc();
      timeGets(cache, readKeys, firstExpiry - MARGIN / 7);
      writeReadKeys.run();
      if (System.nanoTime() > firstExpiry + MARGIN) {
        throw new IllegalStateException("Expiry began before the reader did; is the machine busy?");
      }
      Histogram nanos = timeGets(cache, readKeys, lastExpiry + 2 * MARGIN);
      if (cache.get(keys[keys.length - 1]) != null) {
        throw new IllegalStateException(contender.title() + " did not expire its entries");
      }
      return summary(nanos);
    }
  }

  private static Histogram timeGets(Cache<Long, Long> cache, Long[] keys, long until) {
    Histogram nanos = histogram();
    int step = 0;
    for (long start = System.nanoTime(); start < until; start = System.nanoTime()) {
      Long value = cache.get(keys[step++ & (READ_KEYS - 1)]);
      nanos.recordValue(System.nanoTime() - start);
      if (value == null) {
        throw new IllegalStateException("The keys being read expired too; is the machine busy?");
      }
    }
    return nanos;
  }

  private static Histogram histogram() {
    return new Histogram(Duration.ofMinutes(1).toNanos(), 3);
  }

  private static double[] summary(Histogram nanos) {
    return new double[] {nanos.getValueAtPercentile(99.9) / 1e3, nanos.getMaxValue() / 1e3};
  }
}
