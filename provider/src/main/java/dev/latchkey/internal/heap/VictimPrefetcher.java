package dev.latchkey.internal.heap;

import java.util.function.IntUnaryOperator;

/**
 * Overlaps the cache misses of a write that evicts. In a large cache there are five, which would
 * come one after another: the new key's slot, its history, the victim, and the victim's slot and
 * history. This loads them together, as {@link NodePrefetcher} does for lookups, and before the
 * segment is locked.
 */
final class VictimPrefetcher {
  /** With this many, a store has outgrown a core's own cache. */
  private static final int ENTRIES_IN_LARGE_STORE = 32_768;

  private final HeapStore<?, ?> store;
  private final IntUnaryOperator loadSlot;

  /** Whether a large store has evicted. It is a hint that threads race on. */
  private boolean worthwhile;

  VictimPrefetcher(HeapStore<?, ?> store) {
    this.store = store;
    this.loadSlot = hash -> store.table.peek(hash, /* distance= */ 0) == null ? 0 : 1;
  }

  void noteEviction(Segment<?, ?> segment) {
    if (!worthwhile && segment.occupancy.density() > ENTRIES_IN_LARGE_STORE) {
      worthwhile = true;
    }
  }

  /** Prepares for a write that may add a key with that hash code. It needs no lock. */
  void beforeWrite(int hash) {
    if (worthwhile) {
      NodePrefetcher.consume(
          store.segments.at(store.table.partOf(hash)).occupancy.prefetch(hash, loadSlot));
    }
  }
}
