package dev.latchkey.server;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.server.memory.JavaHeap;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.net.URI;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheManager;

/**
 * The cache that a server serves.
 *
 * @param owned whether the server opened it, and so closes it
 * @param mayBlock false only for a heap cache that no other code can reach, since that code could
 *     make a call wait for a key
 * @param fullAtBytes the size from which the server must refuse writes, as the cache never evicts
 */
record ServedCache(
    LockingCache<Key, Item> cache, boolean owned, boolean mayBlock, OptionalLong fullAtBytes) {
  private static final String STORE = "latchkey.store";
  private static final long MEGABYTE = 1 << 20;
  private static final int FEED_FRACTION = 16;
  private static final AtomicInteger MANAGERS = new AtomicInteger();

  static ServedCache borrow(Cache<Key, Item> cache) {
    return new ServedCache(
        LockingCache.of(cache), /* owned= */ false, /* mayBlock= */ true, OptionalLong.empty());
  }

  static ServedCache open(Properties given, OptionalLong memory, int maxItemSize, boolean evicts) {
    Properties settings = new Properties();
    settings.putAll(given);
    String store = System.getProperty(STORE, settings.getProperty(STORE, "heap"));
    boolean inHeap = store.strip().equalsIgnoreCase("heap");
    LatchkeyConfiguration<Key, Item> configuration = MemcachedServer.cacheConfiguration();
    OptionalLong fullAt = OptionalLong.empty();
    if (!evicts) {
      configuration.setEvictable(false);
    }
    if (inHeap) {
      long bytes = checkedMemoryLimit(memory, maxItemSize);
      configuration.setStoreByValue(false);
      if (evicts) {
        configuration.setMaximumMemory(bytes);
      } else {
        fullAt = OptionalLong.of(bytes);
        // The budget bounds only the feed's changes, which would otherwise fill the server.
        settings.setProperty("latchkey.memory-budget", bytes / FEED_FRACTION + "B");
      }
    } else if (memory.isPresent()) {
      throw new IllegalArgumentException(
          "The memory limit (-m) is for the heap store. On Redis, set its maxmemory instead.");
    }
    URI name = URI.create("latchkey-server-" + MANAGERS.incrementAndGet());
    CacheManager manager = new LatchkeyCachingProvider().getCacheManager(name, null, settings);
    try {
      var cache = LockingCache.of(manager.createCache(MemcachedServer.CACHE_NAME, configuration));
      return new ServedCache(cache, /* owned= */ true, /* mayBlock= */ !inHeap, fullAt);
    } catch (RuntimeException e) {
      try (manager) {
        throw e;
      }
    }
  }

  void close() {
    if (owned) {
      cache.getCacheManager().close();
    }
  }

  private static long checkedMemoryLimit(OptionalLong wanted, int maxItemSize) {
    long most = JavaHeap.current().itemMemory(maxItemSize);
    long memory = wanted.orElse(Math.min(JavaHeap.DEFAULT_ITEM_MEMORY, most));
    if (memory > most) {
      throw new IllegalArgumentException(
          ("A memory limit (-m) of %d MB needs a larger Java heap. Use the script latchkey-server,"
                  + " start java with %s, or use at most %d MB.")
              .formatted(
                  memory / MEGABYTE,
                  String.join(" ", JavaHeap.holding(memory, maxItemSize).options()),
                  most / MEGABYTE));
    } else if (maxItemSize > memory / 2) {
      throw new IllegalArgumentException(
          "The largest value (-I) can be at most half of the memory limit (-m).");
    }
    return memory;
  }
}
