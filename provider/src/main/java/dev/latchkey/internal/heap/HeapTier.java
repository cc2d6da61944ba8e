package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.store.Backend;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.Watch;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A heap store as a tier in front of another store. It has the table, the eviction and the
 * manager's memory budget. Its values are the caller's own, kept by reference.
 *
 * <p>An addition asks its watch under the segment's lock, and a removal outdates the watches before
 * it takes that lock. So the removal finds the entry, or the addition finds itself outdated.
 *
 * @param <K> the type of keys
 * @param <T> the type of the entries
 */
public final class HeapTier<K, T> implements AutoCloseable {
  private final Unobserved<K, T> nobody = new Unobserved<>();
  private final HeapStore<K, T> store;
  private final ShardTable<K, T> table;
  private final Function<K, @Nullable T> getter;

  /** Opens a store in a backend of {@link HeapStoreProvider}. */
  public HeapTier(Backend heap, String cacheName) {
    var byReference = new LatchkeyConfiguration<K, T>().setStoreByValue(false);
    store = (HeapStore<K, T>) heap.open(cacheName, byReference, nobody);
    table = store.table;
    getter = store.reads().getter(Expiry.KEEP, Expiry.ETERNAL);
  }

  /** Returns the key's entry, and counts that as a use. */
  public @Nullable T get(K key) {
    return getter.apply(key);
  }

  /** Starts a watch, for {@link #add}. */
  public Watch watch(K key) {
    return store.claims().watch(key);
  }

  /** Stores a new entry, unless its key has one or was removed since the watch began. */
  public void add(K key, T entry, int weight, Watch watch) {
    long bits = KeyBits.of(key);
    int keyWeight = store.copier.keepKey(key).weight();
    store.segments.locked(
        table.partOf(bits),
        segment ->
            !store.watches.hasChanged(KeyBits.hash(bits), watch)
                && store.unclaimed.createIn(
                    segment, key, bits, keyWeight, entry, weight, Expiry.ETERNAL, /* now= */ 0));
    store.afterChange();
  }

  /** Removes the key's entry, and outdates its watches even if it has none. */
  public void remove(K key) {
    long bits = KeyBits.of(key);
    store.watches.changed(KeyBits.hash(bits));
    remove(bits, shard -> Shard.rowAt(shard.find(key, bits)));
  }

  /** Removes the entries that pass the test, which must not block, in one walk over all. */
  public void removeAll(Predicate<T> unwanted) {
    store
        .keys()
        .forEachRemaining(
            key ->
                remove(
                    key.bits(),
                    shard -> {
                      int row = shard.rowOf(key);
                      return row >= 0 && unwanted.test(requireNonNull(shard.value(row))) ? row : -1;
                    }));
  }

  /** Returns the number of entries, and their bytes. */
  public Store.Usage usage() {
    return store.usage();
  }

  @Override
  public void close() {
    store.close();
  }

  /** Nothing claims a tier's entries and none expires, so their removal never declines. */
  private void remove(long bits, ToIntFunction<Shard<K, T>> finder) {
    store.segments.locked(
        table.partOf(bits),
        segment -> {
          int row = finder.applyAsInt(segment.shard);
          return row >= 0 && store.unclaimed.removeIn(segment, row, StoreWrites.ANY_VERSION) != 0;
        });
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
