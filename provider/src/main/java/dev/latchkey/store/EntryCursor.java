package dev.latchkey.store;

/**
 * A {@link Scan} that stops at each entry, and tells its parts one by one, so that a store need
 * allocate nothing for it. They are those that the entry had when {@link #advance} found it.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface EntryCursor<K, V> {
  /** Moves to the next entry, or returns false when the pass is over. */
  boolean advance();

  /** Returns the key, which needs {@link StoreReads#detachKey} before user code sees it. */
  K key();

  /** Unpacks the value. */
  V value();

  /** Returns the version. */
  long version();

  /** Returns when the entry expires, as {@link StoredEntry#deadline} does. */
  long deadline();
}
