package dev.latchkey.internal.heap;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.store.Backend;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.Watch;
import org.jspecify.annotations.Nullable;

/**
 * A heap store as a tier in front of another store. It has the table, the eviction and the
 * manager's memory budget. Its nodes are the caller's own {@link TierEntry}s, and the value of each
 * is the entry itself for as long as it is present.
 *
 * <p>An addition asks its watch under the segment's lock, and a removal outdates the watches before
 * it takes that lock. So the removal finds the entry, or the addition finds itself outdated.
 *
 * @param <K> the type of keys
 * @param <T> the type of the entries
 */
public final class HeapTier<K, T extends TierEntry<K, ?>> implements AutoCloseable {
  private final Unobserved<K, Object> nobody = new Unobserved<>();
  private final HeapStore<K, Object> store;
  private final NodeTable<K, Object> table;

  /** Opens a store in a backend of {@link HeapStoreProvider}. */
  public HeapTier(Backend heap, String cacheName) {
    var byReference = new LatchkeyConfiguration<K, Object>().setStoreByValue(false);
    store = (HeapStore<K, Object>) heap.open(cacheName, byReference, nobody);
    table = store.table;
  }

  /** Returns the key's entry, and counts that as a use. */
  @SuppressWarnings("unchecked") // Only add puts nodes in.
  public @Nullable T get(K key) {
    Node<K, Object> node = table.get(key, key.hashCode());
    if (node == null || node.value == null) {
      return (T) store.reads().get(key, Expiry.KEEP); // Eviction has to hear of the miss.
    }
    node.markUsed();
    return (T) node;
  }

  /** Starts a watch, for {@link #add}. */
  public Watch watch(K key) {
    return store.claims().watch(key);
  }

  /** Stores a new entry, unless its key has one or was removed since the watch began. */
  public void add(T entry, int weight, Watch watch) {
    Node<K, Object> node = entry;
    node.set(entry, Expiry.NEVER, Expiry.NEVER);
    node.packedWeight = Node.packWeight(weight);
    store.segments.locked(
        table.partOf(node.hash),
        segment ->
            !store.watches.hasChanged(node.hash, watch)
                && tryVacate(segment, node)
                && store.unclaimed.addIn(segment, node));
    store.afterChange();
  }

  /** Removes the key's entry, and outdates its watches even if it has none. */
  public void remove(K key) {
    int hash = key.hashCode();
    store.watches.changed(hash);
    Node<K, Object> node = store.segments.locked(table.partOf(hash), any -> table.get(key, hash));
    if (node != null) {
      store.unclaimed.remove(node); // Nothing claims it, so this declines only if it is gone.
    }
  }

  /** Removes the entries whose lease has ended, in one pass over all of them. */
  public void removeUnleased() {
    store
        .nodes()
        .forEachRemaining(
            node -> {
              if (((TierEntry<?, ?>) node).hasLostLease()) {
                store.unclaimed.remove(node);
              }
            });
  }

  /** Returns the number of entries, and their bytes. */
  public Store.Usage usage() {
    return store.usage();
  }

  @Override
  public void close() {
    store.close();
  }

  int weigh(K key) {
    return store.copier.keepKey(key).weight();
  }

  /** Returns false if the key has an entry. Takes out a dead node whose key threw on removal. */
  private boolean tryVacate(Segment<K, Object> segment, Node<K, Object> node) {
    Node<K, Object> other = segment.latch(node.key, node.hash, /* timed= */ false);
    if (other != null) {
      other.unlatch();
    }
    return other == null;
  }

  /** What happens in a tier is no event of the cache. */
  private static final class Unobserved<K, T> implements StoreObserver<K, T> {
    @Override
    public void changed(StoredChange<K, T> change) {}

    @Override
    public boolean isCongested() {
      return false;
    }

    @Override
    public void missedChanges(String reason) {}

    @Override
    public void evicted() {}

    @Override
    public void lockLapsed() {}

    @Override
    public void lockEnded(long held) {}

    @Override
    public void lockAwaited(long waited) {}
  }
}
