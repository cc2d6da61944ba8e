package dev.latchkey.store;

import java.util.List;
import java.util.Map;

/**
 * One pass over a store's entries, which needs no closing. It meets every key that is present
 * throughout, once, and may or may not meet the others.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Scan<K, V> {

  /**
   * Returns about {@code count} more entries, each read during this call, or none when the pass is
   * over. A key needs {@link Store#detachKey} before user code sees it.
   */
  List<Map.Entry<K, StoredEntry<V>>> next(int count);
}
