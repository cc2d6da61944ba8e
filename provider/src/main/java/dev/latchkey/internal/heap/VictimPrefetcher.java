package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.eviction.Loads;

/**
 * Overlaps the cache misses of a write that evicts. In a large cache there are over a dozen, which
 * would come one after another: the columns of the new key's row and of the victim's, and both
 * keys' history. This loads them together, as {@link RowPrefetcher} does for lookups, and before
 * the segment is locked.
 */
final class VictimPrefetcher {
  /** With this many, a store has outgrown a core's own cache. */
  private static final int ENTRIES_IN_LARGE_STORE = 32_768;

  private final HeapStore<?, ?> store;

  /** Whether a large store has evicted. It is a hint that threads race on. */
  private boolean worthwhile;

  VictimPrefetcher(HeapStore<?, ?> store) {
    this.store = store;
  }

  void noteEviction(Segment<?, ?> segment) {
    if (!worthwhile && segment.occupancy.density() > ENTRIES_IN_LARGE_STORE) {
      worthwhile = true;
    }
  }

  /** Prepares for a write that may add a key with those bits. It needs no lock. */
  void beforeWrite(long bits) {
    if (worthwhile) {
      Loads.keep(store.segments.at(store.table.partOf(bits)).occupancy.prefetch(bits));
    }
  }
}
