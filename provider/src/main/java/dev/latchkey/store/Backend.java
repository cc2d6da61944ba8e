package dev.latchkey.store;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import java.util.Optional;
import java.util.Set;

/** What the stores of one cache manager share, such as connections or a memory budget. */
public interface Backend extends AutoCloseable {

  /**
   * Opens the store of one cache, attaching to its entries if they outlive caches.
   *
   * @param configuration the cache's settings, from all their sources
   */
  <K, V> Store<K, V> open(
      String cacheName, LatchkeyConfiguration<K, V> configuration, StoreObserver<K, V> observer);

  /** Returns whether other managers may read and write the same entries. */
  default boolean isShared() {
    return false;
  }

  /** Returns the state of its servers and the count of its requests, if it has servers. */
  default Optional<LatchkeyStoreMXBean> status() {
    return Optional.empty();
  }

  /**
   * Removes a tag's entries from the shared caches that the manager does not have open, as {@link
   * StoreTags#remove} does. It waits for no claim: a claimed entry goes when that ends.
   *
   * @param open the names of the shared caches that the manager has open
   * @return those of them that may have tags, for the manager to deal with
   */
  default Set<String> removeByTag(String tag, Set<String> open) {
    return open;
  }

  /** Deletes whatever is kept under this name. The manager has closed its store, if it had one. */
  void destroy(String cacheName);

  /** Frees threads and connections. The manager has closed every store. */
  @Override
  void close();
}
