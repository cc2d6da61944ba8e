package dev.latchkey.internal.heap;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.Backend;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Scan;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A heap store as a tier in front of another store. It has the table, the eviction and the
 * manager's memory budget, and keeps objects as they are, with the weight that the caller gives.
 *
 * @param <K> the type of keys
 * @param <T> the type of the objects
 */
public final class HeapTier<K, T> implements AutoCloseable {
  private final Unobserved<K, T> nobody = new Unobserved<>();
  private final HeapStore<K, T> store;
  private final StoreReads<K, T> reads;

  /** Opens a store in a backend of {@link HeapStoreProvider}. */
  public HeapTier(Backend heap, String cacheName) {
    var byReference = new LatchkeyConfiguration<K, T>().setStoreByValue(false);
    store = (HeapStore<K, T>) heap.open(cacheName, byReference, nobody);
    reads = store.reads();
  }

  /** Returns the key's object, and counts that as a use. */
  public @Nullable T get(K key) {
    return reads.get(key, Expiry.KEEP);
  }

  /** Starts a watch, for {@link #add}. */
  public Watch watch(K key) {
    return store.claims().watch(key);
  }

  /** Stores an object, unless the key has one or was removed since the watch began. */
  public void add(K key, T object, int weight, Watch watch) {
    var put = Write.put(new Kept<>(object, weight, store.copier), Expiry.ETERNAL);
    store.writes().write(key, put.ifAbsent().watching(watch), nobody);
  }

  /** Removes the key's object, and outdates its watches even if it has none. */
  public void remove(K key) {
    store.writes().write(key, Write.delete(), nobody);
  }

  /** Removes the objects that match, in one pass over all of them. */
  public void removeIf(Predicate<T> unwanted) {
    Scan<K, T> scan = reads.scan();
    for (var next = scan.next(); next != null; next = scan.next()) {
      if (unwanted.test(next.getValue().value().unpack())) {
        var delete = Write.<T>delete().ifVersion(next.getValue().version());
        store.writes().write(next.getKey(), delete, nobody);
      }
    }
  }

  /** Returns the number of objects, and their bytes. */
  public Store.Usage usage() {
    return store.usage();
  }

  @Override
  public void close() {
    store.close();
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
