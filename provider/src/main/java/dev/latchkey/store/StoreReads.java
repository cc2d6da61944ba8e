package dev.latchkey.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The reads of a {@link Store}. They wait for no claim. An entry that is past its deadline and not
 * locked is absent.
 *
 * <p>An entry that cannot be decoded is absent too, to these and to every other call of the store.
 * But if it is locked or its cache is not evictable, it is present, and whatever would return its
 * value throws and changes nothing.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreReads<K, V> {
  /**
   * Returns the unpacked value, or null. This is {@link #read} for callers that need no more.
   *
   * @param onAccess the entry's lifetime from now, unless it was fixed, and up to its {@link
   *     Expiry#ceiling}; or {@link Expiry#KEEP}
   */
  @Nullable V get(K key, long onAccess);

  /**
   * Returns {@link #get} for one access expiry, so that a store can decide once what that needs.
   *
   * @param onWrite what most writes give their entries, as a hint
   */
  default Function<K, @Nullable V> getter(long onAccess, Expiry onWrite) {
    return key -> get(key, onAccess);
  }

  /**
   * Returns the entry, with its deadline after this access, or null.
   *
   * @param knownVersion a version whose value the caller has and will not unpack, or 0
   */
  @Nullable StoredEntry<V> read(K key, long onAccess, long knownVersion);

  /** Reads each key, and returns the results in the same order. */
  default List<@Nullable StoredEntry<V>> readAll(List<K> keys, long onAccess) {
    List<@Nullable StoredEntry<V>> entries = new ArrayList<>(keys.size());
    keys.forEach(key -> entries.add(read(key, onAccess, /* knownVersion= */ 0)));
    return entries;
  }

  /** Does what {@link dev.latchkey.Prefetcher#prefetch} says, if this store has a use for it. */
  default void prefetch(List<?> keys) {}

  /** Returns whether the key is present, without counting that as a use. */
  boolean contains(K key);

  /**
   * Applies access expiry after the fact, if the entry still has this version and its lifetime was
   * not fixed.
   *
   * @return the entry's deadline, or 0 if it no longer has that version
   */
  long access(K key, long version, long onAccess);

  /** Starts a pass over the entries. */
  Scan<K, V> scan();

  /** Starts the same pass for a caller that takes one entry at a time. */
  default EntryCursor<K, V> cursor() {
    return new ScanCursor<>(scan());
  }

  /** Returns a key that user code may keep or change, given one that the store has handed out. */
  K detachKey(K key);
}
