package dev.latchkey;

import java.io.Serializable;
import java.util.Collection;

/**
 * Derives an entry's tags from its key and value, for every write and load of a cache. They replace
 * those that were derived from the old value.
 *
 * <pre>{@code
 * settings.setTagger((id, product) -> Set.of("brand:" + product.brand()));
 * }</pre>
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
@FunctionalInterface
public interface Tagger<K, V> extends Serializable {
  /** Returns the tags. It is called on many threads. If it throws, nothing is stored or written. */
  Collection<String> tagsOf(K key, V value);
}
