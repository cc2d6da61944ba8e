package dev.latchkey.internal.heap;

import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import java.net.URI;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;

/** Feeds default caches five times the heap. Its arguments: a value's bytes, and store-by-value. */
final class Flood {
  private final int valueBytes;
  private final long puts;
  private final MutableConfiguration<Long, byte[]> defaults = new MutableConfiguration<>();

  private Flood(int valueBytes, boolean byValue) {
    this.valueBytes = valueBytes;
    this.puts = 5 * Runtime.getRuntime().maxMemory() / valueBytes;
    defaults.setStoreByValue(byValue);
  }

  public static void main(String[] arguments) {
    var flood = new Flood(Integer.parseInt(arguments[0]), Boolean.parseBoolean(arguments[1]));
    flood.plain();
    flood.recorded();
    flood.heardSlowly();
    flood.manyManagers();
  }

  private void plain() {
    try (var cache = create(0)) {
      fill(cache, puts);
      report("plain", isWellFilled(cache));
    }
  }

  private void recorded() {
    try (var cache = create(0);
        ChangeFeed<Long, byte[]> stalled = LockingCache.of(cache).changes(FeedStart.now())) {
      String start = stalled.position();
      fill(cache, puts);
      report("recorded", isWellFilled(cache) && stalled.position().equals(start));
    }
  }

  private void heardSlowly() {
    var heard = new AtomicLong();
    CacheEntryCreatedListener<Long, byte[]> slow =
        events ->
            events.forEach(
                event -> {
                  if (heard.incrementAndGet() % (500_000 / valueBytes) == 0) {
                    LockSupport.parkNanos(2_000_000);
                  }
                });
    try (var cache = create(0)) {
      cache.registerCacheEntryListener(
          new MutableCacheEntryListenerConfiguration<>(() -> slow, null, true, false));
      fill(cache, puts);
      while (heard.get() < puts) {
        LockSupport.parkNanos(1_000_000);
      }
      report("heard", isWellFilled(cache));
    }
  }

  private void manyManagers() {
    var caches = IntStream.range(0, 8).mapToObj(this::create).toList();
    caches.forEach(cache -> fill(cache, puts / caches.size()));
    report("managers", caches.stream().allMatch(this::isWellFilled));
  }

  private Cache<Long, byte[]> create(int managerNumber) {
    CacheManager manager =
        Caching.getCachingProvider().getCacheManager(URI.create("manager" + managerNumber), null);
    return manager.createCache("flooded", defaults);
  }

  private void fill(Cache<Long, byte[]> cache, long count) {
    for (long key = 0; key < count; key++) {
      cache.put(key, new byte[valueBytes]);
    }
  }

  /**
   * Keeping nothing would avoid the error too. An eighth of the budget passes, even if the flood's
   * garbage has just made the backstop cut it a few times.
   */
  private boolean isWellFilled(Cache<Long, byte[]> cache) {
    return LockingCache.of(cache).estimatedSize() * valueBytes
        > Runtime.getRuntime().maxMemory() / 64;
  }

  private static void report(String scenario, boolean passed) {
    System.out.println(scenario + (passed ? " survived" : " kept too little"));
  }
}
