package dev.latchkey.store;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The index of a {@link Store}'s tags. A {@link Write} changes it in the same step as the entry,
 * and it forgets an entry however that ends. A call's cost follows the entries that have the tag.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreTags<K, V> {
  /**
   * Returns an entry's tags, whether or not its value can be decoded.
   *
   * @param version the version that the entry must have, or 0 for any
   * @return null if there is no such entry
   */
  @Nullable Set<String> of(K key, long version);

  /**
   * Returns the entries that have all of one or more tags, by the rules of a {@link Scan}. A key
   * needs {@link StoreReads#detachKey} before user code sees it.
   */
  List<Map.Entry<K, StoredEntry<V>>> withAll(Set<String> tags);

  /**
   * Starts to delete the entries that have a tag. Before the pass looks for them, it <b>stamps</b>
   * the tag. That outdates a put which would leave its entry with the tag, if its {@link Watch} is
   * older, or its hold is older and of a kind that {@link Intent#REMOVE} cancels.
   *
   * <p>A store keeps only so many stamps, and in doubt the put is outdated. The exception is that
   * of a processor in a cache that is not evictable, which may be no copy of anything.
   *
   * @param leaveEntries as for {@link StoreWrites#removeAll}. The caller must look at the tags of a
   *     key that is left to it again, once it holds the key.
   */
  RemovalPass<K, V> remove(String tag, boolean leaveEntries);

  /**
   * Says that some tag was removed from all of the manager's caches before this one was opened. A
   * shared store knows that by itself, and of every manager.
   */
  default void missedRemovals() {}
}
