package dev.latchkey.internal.cache;

import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.Versioned;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoredEntry;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * Walks a cache that may be changing. It meets each key that is present throughout once, and each
 * entry it returns is a hit and an access. It looks only one entry ahead, so that a slow loop is
 * not handed values that expired while it worked.
 */
final class EntryIterator<K, V> implements Iterator<Cache.Entry<K, V>> {
  private final Cache<K, V> owner;
  private final CacheRuntime<K, V> cache;
  private final Scan<K, V> scan;
  private Map.@Nullable Entry<K, StoredEntry<V>> upcoming;
  private @Nullable K lastKey;

  EntryIterator(Cache<K, V> owner, CacheRuntime<K, V> cache) {
    this.owner = owner;
    this.cache = cache;
    this.scan = cache.store.reads().scan();
  }

  @Override
  public boolean hasNext() {
    if (upcoming == null) {
      upcoming = scan.next();
      if (owner.isClosed()) {
        throw cache.errors.closed();
      }
    }
    return upcoming != null;
  }

  @Override
  public Cache.Entry<K, V> next() {
    long start = cache.statistics.start(CacheStatistics.GET);
    if (!hasNext() || upcoming == null) {
      throw new NoSuchElementException();
    }
    K key = upcoming.getKey();
    StoredEntry<V> entry = upcoming.getValue();
    upcoming = null;
    lastKey = key;
    cache.reads.accessed(key, entry);
    cache.statistics.lookedUp(/* found= */ true, start);
    Versioned<V> found = CacheReads.unpack(entry);
    return new LatchkeyEntry<>(cache.store.reads().detachKey(key), found.value(), found);
  }

  @Override
  public void remove() {
    K key = lastKey;
    if (key == null) {
      throw new IllegalStateException("Call next() before each remove().");
    }
    lastKey = null;
    owner.remove(cache.store.reads().detachKey(key));
  }
}
