package dev.latchkey.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import javax.cache.Cache;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;

/** A writer that remembers each key's calls, and a loader that answers from the key alone. */
final class Database implements CacheWriter<Integer, Integer>, CacheLoader<Integer, Integer> {
  /** The value that it refuses to write. */
  static final int POISON = -1;

  final Map<Integer, List<Integer>> calls = new TreeMap<>();

  static int loaded(int key) {
    return 100 + key;
  }

  /** Records a write, or with null a delete, and returns whether it succeeded. */
  synchronized boolean accept(int key, Integer value) {
    calls.computeIfAbsent(key, unused -> new ArrayList<>()).add(value);
    return value == null || value != POISON;
  }

  @Override
  public void write(Cache.Entry<? extends Integer, ? extends Integer> entry) {
    if (!accept(entry.getKey(), entry.getValue())) {
      throw new IllegalArgumentException("poison");
    }
  }

  @Override
  public void writeAll(Collection<Cache.Entry<? extends Integer, ? extends Integer>> entries) {
    entries.forEach(this::write);
    entries.clear();
  }

  @Override
  public void delete(Object key) {
    accept((Integer) key, null);
  }

  @Override
  public void deleteAll(Collection<?> keys) {
    keys.forEach(this::delete);
    keys.clear();
  }

  @Override
  public Integer load(Integer key) {
    return loaded(key);
  }

  @Override
  public Map<Integer, Integer> loadAll(Iterable<? extends Integer> keys) {
    return StreamSupport.stream(keys.spliterator(), false)
        .collect(Collectors.toMap(Function.identity(), Database::loaded));
  }
}
