package dev.latchkey.internal.heap;

import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Weighs a few entries, for an estimate of the memory of a store that keeps no count of it. */
final class EntrySample {
  private static final int ENTRIES = 256;

  /** An entry as it is in its row. Weighing may run the user's code, so that comes later. */
  private record Found(Object value, int keyWeight, int valueWeight, long tagWeight) {}

  private EntrySample() {}

  static <K> double meanBytes(HeapStore<K, ?> store) {
    var sample = new LongSummaryStatistics();
    for (var keys = store.keys(); sample.getCount() < ENTRIES && keys.hasNext(); ) {
      StoredKey<K> key = keys.next();
      Found found =
          store.segments.<@Nullable Found>locked(
              store.table.partOf(key.bits()), segment -> find(segment.shard, key));
      if (found != null) {
        sample.accept(
            Occupancy.BYTES_PER_ENTRY
                + found.tagWeight
                + store.copier.weigh(key.key(), found.keyWeight)
                + store.copier.weigh(found.value, found.valueWeight));
      }
    }
    return sample.getAverage();
  }

  private static <K> @Nullable Found find(Shard<K, ?> shard, StoredKey<K> key) {
    int row = shard.rowOf(key);
    Object value = row < 0 ? null : shard.value(row);
    return value == null
        ? null
        : new Found(
            value,
            shard.keyWeight(row),
            shard.valueWeight(row),
            SegmentTags.weightOf(shard.links(row)));
  }
}
