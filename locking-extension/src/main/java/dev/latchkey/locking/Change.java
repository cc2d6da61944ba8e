package dev.latchkey.locking;

import org.jspecify.annotations.Nullable;

/**
 * One change to one key. Every {@code CacheEntryEvent} of a Latchkey cache unwraps to its change.
 *
 * @param type what happened
 * @param key the key it happened to
 * @param value the new value, or null if the entry is gone
 * @param oldValue the value before, or null for a creation
 * @param version greater than that of the key's previous change; a removal has one too
 * @param <K> the type of the key
 * @param <V> the type of the values
 */
public record Change<K, V>(
    Type type, K key, @Nullable V value, @Nullable V oldValue, long version) {

  /** What happened to the entry. */
  public enum Type {
    /** An absent key was written or loaded, or a snapshot found the entry. */
    CREATED,
    /** A present key was written. */
    UPDATED,
    /** A caller removed the entry. */
    REMOVED,
    /** The entry's lifetime ended. */
    EXPIRED,
    /** The cache dropped the entry to stay within a limit. */
    EVICTED
  }
}
