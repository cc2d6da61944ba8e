package dev.latchkey.cache;

import dev.latchkey.event.Listeners;
import dev.latchkey.management.Figures;
import dev.latchkey.management.Statistics;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Refusals;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoredEntry;
import org.jspecify.annotations.Nullable;

/**
 * What every operation on a cache works with.
 *
 * @param writer null unless the cache writes through
 */
record Context<K, V>(
    Store<K, V> store,
    Arguments<K, V> arguments,
    Lifetimes lifetimes,
    Holding<K, V> holding,
    Listeners<K, V> listeners,
    Statistics statistics,
    Figures figures,
    Refusals refusals,
    @Nullable WriteThrough<K, V> writer,
    boolean breaksLocks) {

  /**
   * Applies access expiry to an entry that was read without it, and returns it with its deadline.
   */
  StoredEntry<V> accessed(K key, StoredEntry<V> entry) {
    long lifetime = lifetimes.isCustom() ? lifetimes.askAccess() : lifetimes.onAccess();
    long deadline = lifetime == Expiry.KEEP ? 0 : store.access(key, entry.version(), lifetime);
    return deadline == 0 ? entry : new StoredEntry<>(entry.value(), entry.version(), deadline);
  }
}
