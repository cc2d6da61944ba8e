package dev.latchkey.internal.heap;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The leases that began in place, for which their segments have neither a timer nor a count. Most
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

  /** Returns whether this thread's cell looks free. */
  boolean hasRoom() {
    return isFree(ensureCells().get(ownCell()));
  }

  /** Keeps a lease that has just begun, or hands it over if another has taken the cell. */
  void add(Lease<K> lease) {
    var all = ensureCells();
    int cell = ownCell();
    Lease<K> last = all.get(cell);
    if (!isFree(last) || !all.compareAndSet(cell, last, lease)) {
      handOver(lease);
    }
  }

  /** Makes the segments know every lease that was granted before this call. Hold no lock. */
  void handOverAll() {
    var all = cells;
    for (int cell = 0; all != null && cell < all.length(); cell += SPACING) {
      Lease<K> lease = all.get(cell);
      if (lease != null) {
        handOver(lease);
        all.compareAndSet(cell, lease, null);
      }
    }
  }

  @SuppressWarnings("unchecked") // A store's leases are on its own nodes.
  private void handOver(Lease<K> lease) {
    if (!lease.hasEnded()) {
      var node = (Node<K, V>) lease.node;
      store.segments.locked(store.table.partOf(node.hash), Segment::takeOverClaims, node);
    }
  }

  private AtomicReferenceArray<@Nullable Lease<K>> ensureCells() {
    var all = cells;
    return all != null ? all : createCells();
  }

  private synchronized AtomicReferenceArray<@Nullable Lease<K>> createCells() {
    var all = cells;
    if (all == null) {
      all = new AtomicReferenceArray<>(CELLS * SPACING);
      cells = all;
    }
    return all;
  }

  private static int ownCell() {
    return ((int) Thread.currentThread().getId() & (CELLS - 1)) * SPACING;
  }

  private static boolean isFree(@Nullable Lease<?> occupant) {
    return occupant == null || occupant.hasEnded();
  }
}
