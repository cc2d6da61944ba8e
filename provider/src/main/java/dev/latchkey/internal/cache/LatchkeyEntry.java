package dev.latchkey.internal.cache;

import dev.latchkey.locking.Versioned;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * An entry, as an iterator returns it and a writer receives it.
 *
 * @param key the key
 * @param value the value
 * @param versioned what an iterator found, or null for a writer; it has no part in equality
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public record LatchkeyEntry<K, V>(K key, V value, @Nullable Versioned<V> versioned)
    implements Cache.Entry<K, V> {

  LatchkeyEntry(K key, V value) {
    this(key, value, null);
  }

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public V getValue() {
    return value;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return versioned == null ? Unwrap.first(type, this) : Unwrap.first(type, this, versioned);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LatchkeyEntry<?, ?> that
        && key.equals(that.key)
        && value.equals(that.value);
  }

  @Override
  public int hashCode() {
    return 31 * key.hashCode() + value.hashCode();
  }
}
