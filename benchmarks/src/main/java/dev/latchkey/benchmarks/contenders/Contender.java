package dev.latchkey.benchmarks.contenders;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.JCACHE_DEFAULTS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.MEMORY_BUDGET;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.STATISTICS;

import dev.latchkey.LatchkeyCacheMXBean;
import java.util.List;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** A column of a table: a JCache provider, or something else that Latchkey is compared with. */
public enum Contender {
  LATCHKEY("Latchkey", "dev.latchkey.LatchkeyCachingProvider"),
  CAFFEINE("Caffeine", "com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider"),
  CACHE2K("cache2k", "org.cache2k.jcache.provider.JCacheProvider"),
  EHCACHE("Ehcache", "org.ehcache.jsr107.EhcacheCachingProvider"),
  /** A bare {@code ConcurrentHashMap} with, by value, a copy written by hand. */
  FLOOR("Floor", null),
  /** Latchkey with store-by-value off. */
  BY_REFERENCE("By reference", null),
  SERIALIZATION("Serialization", null),
  JACKSON("Jackson", null);

  /** Those that can {@link #open} a cache. */
  public static final List<Contender> PROVIDERS = List.of(LATCHKEY, CAFFEINE, CACHE2K, EHCACHE);

  public static final String CACHE_NAME = "benchmark";

  private final String title;
  private final @Nullable String providerClass;

  Contender(String title, @Nullable String providerClass) {
    this.title = title;
    this.providerClass = providerClass;
  }

  public String title() {
    return title;
  }

  /** Creates an empty cache. Close its manager before opening another. */
  public <K, V> Cache<K, V> open(CacheSpec spec, Class<K> keys, Class<V> values) {
    Configuration<K, V> configuration = configuration(spec, keys, values);
    CachingProvider provider = Caching.getCachingProvider(providerClass);
    CacheManager manager =
        this == LATCHKEY && spec.has(MEMORY_BUDGET)
            ? provider.getCacheManager(null, null, budgetFor(spec))
            : provider.getCacheManager();
    Cache<K, V> cache = manager.createCache(CACHE_NAME, configuration);
    if (spec.has(STATISTICS)) {
      manager.enableStatistics(CACHE_NAME, true);
    }
    return cache;
  }

  /** Asks Latchkey what that many numbers weigh. */
  private static Properties budgetFor(CacheSpec spec) {
    CacheManager manager = Caching.getCachingProvider(LATCHKEY.providerClass).getCacheManager();
    try (manager) {
      Cache<Long, Long> cache =
          manager.createCache(CACHE_NAME, ContenderSettings.latchkey(spec, Long.class, Long.class));
      for (Long key : SeededKeys.first((int) spec.maximumSize())) {
        cache.put(key, key);
      }
      long bytes = cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedMemory();
      Properties properties = new Properties();
      properties.setProperty("latchkey.memory-budget", bytes + "B");
      return properties;
    }
  }

  private <K, V> Configuration<K, V> configuration(CacheSpec spec, Class<K> keys, Class<V> values) {
    // Left to its defaults, cache2k has a bound too small for any workload here.
    if (spec.has(JCACHE_DEFAULTS) && this != CACHE2K && providerClass != null) {
      return new MutableConfiguration<K, V>().setTypes(keys, values);
    }
    return switch (this) {
      case LATCHKEY -> ContenderSettings.latchkey(spec, keys, values);
      case CAFFEINE -> ContenderSettings.caffeine(spec, keys, values);
      case CACHE2K -> ContenderSettings.cache2k(spec, keys, values);
      case EHCACHE -> ContenderSettings.ehcache(spec, keys, values);
      default -> throw new IllegalStateException(title + " is not a JCache provider");
    };
  }
}
