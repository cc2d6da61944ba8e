package dev.latchkey.benchmarks.probes;

import static java.util.Objects.requireNonNull;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import dev.latchkey.benchmarks.shapes.ValueShape;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.ref.Reference;
import java.util.Arrays;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** Heap bytes per entry: how much the live heap grows. */
public final class FootprintProbe {
  private FootprintProbe() {}

  /**
   * Measures a cache filled to its bound, and again once it has eviction history. Keys and values
   * exist already, and do not count.
   */
  static double[] fullThenEvicting(Contender contender, CacheSpec spec) {
    int entries = (int) spec.maximumSize();
    Long[] keys = SeededKeys.first(2 * entries);
    loadClasses(contender, spec);
    long before = liveBytes();
    Cache<Long, Long> cache = contender.open(spec, Long.class, Long.class);
    try (CacheManager unused = cache.getCacheManager()) {
      double[] bytesPerEntry = new double[2];
      for (int half = 0; half < 2; half++) {
        Arrays.stream(keys, half * entries, (half + 1) * entries).forEach(k -> cache.put(k, k));
        long held = Arrays.stream(keys).filter(cache::containsKey).count();
        bytesPerEntry[half] = (double) (liveBytes() - before) / held;
      }
      return bytesPerEntry;
    } finally {
      Reference.reachabilityFence(keys);
    }
  }

  /**
   * Measures Latchkey by value or by reference, with keys and values, after a get of each entry. As
   * many entries are there before, so what a cache or a class costs once does not count.
   */
  static double withValues(Contender contender, ValueShape<?> shape) {
    int entries = 4 * shape.entries();
    CacheSpec spec =
        contender == Contender.BY_REFERENCE
            ? CacheSpec.of(4L * entries)
            : CacheSpec.of(4L * entries, CacheSpec.Option.BY_VALUE);
    Cache<Long, Object> cache = Contender.LATCHKEY.open(spec, Long.class, Object.class);
    try (CacheManager unused = cache.getCacheManager()) {
      putAndGet(cache, shape, 0, entries);
      long before = liveBytes();
      putAndGet(cache, shape, entries, 2 * entries);
      return (double) (liveBytes() - before) / entries;
    }
  }

  private static void putAndGet(Cache<Long, Object> cache, ValueShape<?> shape, int from, int to) {
    for (int id = from; id < to; id++) {
      cache.put(SeededKeys.scramble(id), shape.create(id));
      requireNonNull(cache.get(SeededKeys.scramble(id)), "The cache lost an entry");
    }
  }

  /** Initializes the provider first, so that its static data is not counted as entries. */
  private static void loadClasses(Contender contender, CacheSpec spec) {
    Cache<Long, Long> cache = contender.open(spec, Long.class, Long.class);
    cache.put(1L, 1L);
    cache.getCacheManager().close();
  }

  /**
   * Returns the heap in use at the end of a collection, which later allocation does not disturb.
   */
  public static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .mapToLong(usage -> usage.getUsed())
        .sum();
  }
}
