package dev.latchkey.internal.cache;

import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.Versioned;
import dev.latchkey.store.EntryCursor;
import java.util.Iterator;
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
  private final EntryCursor<K, V> cursor;
  private boolean isAtUnseenEntry;
  private @Nullable K lastKey;

  EntryIterator(Cache<K, V> owner, CacheRuntime<K, V> cache) {
    this.owner = owner;
    this.cache = cache;
    this.cursor = cache.store.reads().cursor();
  }

  @Override
  public boolean hasNext() {
    if (!isAtUnseenEntry) {
      isAtUnseenEntry = cursor.advance();
      if (owner.isClosed()) {
        throw cache.errors.closed();
      }
    }
    return isAtUnseenEntry;
  }

  @Override
  public Cache.Entry<K, V> next() {
    long start = cache.statistics.start(CacheStatistics.GET);
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    isAtUnseenEntry = false;
    K key = cursor.key();
    lastKey = key;
    cache.reads.access(key, cursor.version());
    cache.statistics.lookedUp(/* found= */ true, start);
    Versioned<V> found = CacheReads.versioned(cursor.value(), cursor.version(), cursor.deadline());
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
