package dev.latchkey.benchmarks.contenders;

import java.util.HashMap;
import java.util.Map;
import javax.cache.integration.CacheLoader;
import org.ehcache.spi.loaderwriter.CacheLoaderWriter;

/** Loads each key as its own value, so that all the time of a load is the cache's. */
record KeyLoader<K, V>(Class<V> values) implements CacheLoader<K, V> {
  /** Ehcache's native loader is a writer too. */
  record ForEhcache<K, V>(Class<V> values) implements CacheLoaderWriter<K, V> {
    @Override
    public V load(K key) {
      return values.cast(key);
    }

    @Override
    public void write(K key, V value) {}

    @Override
    public void delete(K key) {}
  }

  @Override
  public V load(K key) {
    return values.cast(key);
  }

  @Override
  public Map<K, V> loadAll(Iterable<? extends K> keys) {
    Map<K, V> loaded = new HashMap<>();
    keys.forEach(key -> loaded.put(key, load(key)));
    return loaded;
  }
}
