package dev.latchkey.internal.near;

import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.heap.HeapTier;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One cache's copies. A fill can arrive after the invalidation that outdates it, which is the race
 * between a load and a removal over again. So it is settled in the same way, by a {@link Watch} on
 * the key that begins before the request is sent.
 */
final class NearCopies<K, V> implements NearSource.Copies<K>, AutoCloseable {
  private final AtomicBoolean purgeIsQueued = new AtomicBoolean();
  private final HeapTier<K, NearCopy<K, V>> heap;
  private final Copier copier;
  private final Executor threads;

  NearCopies(HeapTier<K, NearCopy<K, V>> heap, Copier copier, Executor threads) {
    this.heap = heap;
    this.copier = copier;
    this.threads = threads;
  }

  /** Returns the key's copy, which may be of no use any more. */
  @Nullable NearCopy<K, V> get(K key) {
    return heap.get(key);
  }

  Watch beginFill(K key) {
    return heap.watch(key);
  }

  /** Returns a copy of the entry, and keeps it unless the key was dropped since the watch began. */
  NearCopy<K, V> keep(StoredEntry<V> entry, Terms<K> terms, Watch watch) {
    NearCopy<K, V> copy = NearCopy.decode(entry, terms, copier);
    heap.add(copy.key(), copy, copy.weight(), watch);
    return copy;
  }

  @Override
  public void drop(K key) {
    heap.remove(key);
  }

  /** Those copies are out of use already, so nobody has to wait for the pass that frees them. */
  @Override
  public void leaseEnded() {
    if (!purgeIsQueued.getAndSet(true)) {
      try {
        threads.execute(this::purge);
      } catch (RuntimeException | Error noThread) {
        purgeIsQueued.set(false); // Eviction frees them instead.
      }
    }
  }

  Store.Usage usage() {
    return heap.usage();
  }

  @Override
  public void close() {
    heap.close();
  }

  private void purge() {
    purgeIsQueued.set(false);
    heap.removeAll(NearCopy::hasLostLease);
  }
}
