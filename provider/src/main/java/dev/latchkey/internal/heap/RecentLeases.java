package dev.latchkey.internal.heap;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The leases that began in place, for which their segments have neither an alarm nor a count. Most
 * end within microseconds, and never need either. Whoever does need them, as the sweeper does in
 * each round, first hands the leases over to their segments.
 *
 * <p>A thread's id picks a cell, so that no memory is written by every lock. A cell is free once
 * its lease has ended or been handed over.
 */
final class RecentLeases<K, V> {
  private static final int CELLS =
      Math.max(64, 2 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors()));

  /** Gives each cell a cache line to itself. */
  private static final int SPACING = 16;

  private final HeapStore<K, V> store;
  private volatile @Nullable AtomicReferenceArray<@Nullable Lease<K>> cells;

  RecentLeases(HeapStore<K, V> store) {
    this.store = store;
  }

  /**
   * Keeps a lease that is about to begin, unless this thread's cell is taken. If the lease does not
   * begin after all, the caller marks it as ended.
   */
  boolean tryAdd(Lease<K> lease) {
    var all = cells;
    if (all == null) {
      all = createCells();
    }
    int cell = ((int) Thread.currentThread().getId() & (CELLS - 1)) * SPACING;
    Lease<K> last = all.get(cell);
    return (last == null || last.hasEnded()) && all.compareAndSet(cell, last, lease);
  }

  /** Makes the segments know every lease that was granted before this call. Hold no lock. */
  void handOverAll() {
    var all = cells;
    for (int cell = 0; all != null && cell < all.length(); cell += SPACING) {
      Lease<K> lease = all.get(cell);
      if (lease != null && (lease.hasEnded() || handOver(lease))) {
        all.compareAndSet(cell, lease, null);
      }
    }
  }

  /** Returns false if the lease has yet to begin, or has just ended in place. */
  private boolean handOver(Lease<K> lease) {
    StoredKey<K> key = lease.storedKey();
    return store.segments.locked(
        store.table.partOf(key.bits()),
        segment -> {
          int row = segment.shard.rowOf(key);
          if (row >= 0) { // Otherwise its claims were taken over before it left the table.
            segment.latch(row);
            segment.release(row);
          }
          return lease.inSegment;
        });
  }

  private synchronized AtomicReferenceArray<@Nullable Lease<K>> createCells() {
    var all = cells;
    if (all == null) {
      all = new AtomicReferenceArray<>(CELLS * SPACING);
      cells = all;
    }
    return all;
  }
}
