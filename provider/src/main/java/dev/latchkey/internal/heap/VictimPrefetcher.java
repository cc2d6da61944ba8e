package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.eviction.Loads;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Overlaps the cache misses of a write that evicts. In a large cache there are a dozen, which would
 * come one after another: the columns of the new key's row and of the victim's, and both keys'
 * history. This loads them together, as {@link RowPrefetcher} does for lookups, and before the
 * segment is locked.
 *
 * <p>It is best done before the key is even looked up, but would then be wasted on an update. So it
 * guesses that a put will be like recent ones.
 */
final class VictimPrefetcher {
  /** With this many, a store has outgrown a core's own cache. */
  private static final int ENTRIES_IN_LARGE_STORE = 32_768;

  /** So few wrong guesses change its mind that all cores can keep a copy of this object. */
  private static final int WRONG_GUESSES_PER_CHANGE = 1024;

  private final HeapStore<?, ?> store;

  /** Whether a large store has evicted. It is a hint that threads race on. */
  private boolean worthwhile;

  private boolean putsAdd;

  VictimPrefetcher(HeapStore<?, ?> store) {
    this.store = store;
  }

  void noteEviction(Segment<?, ?> segment) {
    if (!worthwhile && segment.occupancy.density() > ENTRIES_IN_LARGE_STORE) {
      worthwhile = true;
    }
  }

  /** Prepares for a put if it is likely to add its key, and returns whether it is. */
  boolean beforePut(long bits) {
    if (!putsAdd) {
      return false;
    }
    beforeAdding(bits);
    return true;
  }

  void guessedWrong(long bits, boolean adds) {
    if (adds) {
      beforeAdding(bits);
    }
    if (worthwhile && ThreadLocalRandom.current().nextInt(WRONG_GUESSES_PER_CHANGE) == 0) {
      putsAdd = adds;
    }
  }

  /** Prepares for adding a key with those bits. It needs no lock. */
  void beforeAdding(long bits) {
    if (worthwhile) {
      Loads.keep(store.segments.at(store.table.partOf(bits)).occupancy.prefetch(bits));
    }
  }
}
