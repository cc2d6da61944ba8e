package dev.latchkey.contract;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.Cache;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;

/** A system of record behind a cache. */
class Database<V> implements CacheWriter<String, V>, CacheLoader<String, V> {
  final Map<String, V> rows = new ConcurrentHashMap<>();

  @Override
  public V load(String key) {
    return rows.get(key);
  }

  @Override
  public Map<String, V> loadAll(Iterable<? extends String> keys) {
    Map<String, V> found = new HashMap<>();
    keys.forEach(key -> found.put(key, load(key)));
    return found;
  }

  @Override
  public void write(Cache.Entry<? extends String, ? extends V> entry) {
    rows.put(entry.getKey(), entry.getValue());
  }

  @Override
  public void writeAll(Collection<Cache.Entry<? extends String, ? extends V>> entries) {
    for (var left = entries.iterator(); left.hasNext(); left.remove()) {
      write(left.next());
    }
  }

  @Override
  public void delete(Object key) {
    rows.remove(key);
  }

  @Override
  public void deleteAll(Collection<?> keys) {
    for (var left = keys.iterator(); left.hasNext(); left.remove()) {
      delete(left.next());
    }
  }
}
