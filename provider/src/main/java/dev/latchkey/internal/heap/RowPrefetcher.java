package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.eviction.Loads;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings several keys' entries into the processor's cache. A lookup is a chain of loads, each a
 * likely miss: marks, row, key and value. This takes one link of every chain before the next link
 * of any, so that the misses overlap (Chen et al., "Improving Hash Join Performance through
 * Prefetching", 2004).
 */
final class RowPrefetcher {
  private RowPrefetcher() {}

  static void prefetch(ShardTable<?, ?> table, List<?> keys) {
    long[] bits = new long[keys.size()];
    Arrays.setAll(bits, i -> KeyBits.of(keys.get(i)));
    var shards = new Shard<?, ?>[bits.length];
    int[] rows = new int[bits.length];
    for (int i = 0; i < bits.length; i++) {
      shards[i] = table.shardOf(bits[i]);
      rows[i] = Math.max(0, shards[i].guess(keys.get(i), bits[i]));
    }
    int sum = 0;
    for (int i = 0; i < bits.length; i++) {
      sum += shards[i].load(rows[i]);
    }
    for (int i = 0; i < bits.length; i++) {
      sum += touch(shards[i].keyObject(rows[i])) + touch(shards[i].values[rows[i]]);
    }
    Loads.keep(sum);
  }

  /** Fetches the rows of the next few keys, with their tags. */
  static void prefetchTagged(
      ShardTable<?, ?> table, Iterator<? extends StoredKey<?>> from, int count) {
    var shards = new Shard<?, ?>[count];
    int[] rows = new int[count];
    for (int i = 0; i < count; i++) {
      StoredKey<?> key = from.next();
      shards[i] = table.shardOf(key.bits());
      rows[i] = Math.max(0, shards[i].guess(key.key(), key.bits()));
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += shards[i].load(rows[i]) + shards[i].links(rows[i]).length;
    }
    for (int i = 0; i < count; i++) {
      for (SegmentTags.Link link : shards[i].links(rows[i])) {
        sum += link == null || link.derived ? 0 : 1;
      }
    }
    Loads.keep(sum);
  }

  /** Asking for an object's class reads its first bytes. */
  private static int touch(@Nullable Object object) {
    return object instanceof byte[] bytes && bytes.length > 0 ? bytes[bytes.length - 1] : 0;
  }
}
