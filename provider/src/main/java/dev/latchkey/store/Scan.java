package dev.latchkey.store;

import java.util.List;
import java.util.Map;

/**
 * One pass over a store's entries, which needs no closing. It meets every key that is present
 * throughout, once, and may meet the others any number of times.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Scan<K, V> {

  /**
   * Returns from one to {@code count} more entries, or none when the pass is over. A key needs
   * {@link StoreReads#detachKey} before user code sees it.
   *
   * <p>No entry is past its time, or older than a change that a {@link ChangeReader} of this store
   * returned before this call. A store may read ahead as long as it keeps to that.
   */
  List<Map.Entry<K, StoredEntry<V>>> next(int count);
}
