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
  private final ShardTable<?, ?> table;
  private final Shard<?, ?>[] shards;
  private final int[] rows;

  private RowPrefetcher(ShardTable<?, ?> table, int count) {
    this.table = table;
    shards = new Shard<?, ?>[count];
    rows = new int[count];
  }

  /** Fetches the keys' rows, with their keys and values. */
  static void prefetch(ShardTable<?, ?> table, List<?> keys) {
    long[] bits = new long[keys.size()];
    Arrays.setAll(bits, i -> KeyBits.of(keys.get(i)));
    var batch = new RowPrefetcher(table, bits.length);
    for (int i = 0; i < bits.length; i++) {
      batch.guess(i, keys.get(i), bits[i]);
    }
    Loads.keep(batch.loadRows() + batch.loadObjects());
  }

  /** Fetches the rows of the next few keys, with their tags. */
  static void prefetchTagged(
      ShardTable<?, ?> table, Iterator<? extends StoredKey<?>> from, int count) {
    var batch = new RowPrefetcher(table, count);
    for (int i = 0; i < count; i++) {
      StoredKey<?> key = from.next();
      batch.guess(i, key.key(), key.bits());
    }
    Loads.keep(batch.loadRows() + batch.loadLinks());
  }

  private void guess(int i, Object key, long bits) {
    shards[i] = table.shardOf(bits);
    rows[i] = Math.max(0, shards[i].guess(key, bits));
  }

  private int loadRows() {
    int sum = 0;
    for (int i = 0; i < rows.length; i++) {
      sum += shards[i].load(rows[i]);
    }
    return sum;
  }

  private int loadObjects() {
    int sum = 0;
    for (int i = 0; i < rows.length; i++) {
      sum += touch(shards[i].keyObject(rows[i])) + touch(shards[i].values[rows[i]]);
    }
    return sum;
  }

  private int loadLinks() {
    int sum = 0;
    for (int i = 0; i < rows.length; i++) {
      sum += shards[i].links(rows[i]).length;
    }
    for (int i = 0; i < rows.length; i++) {
      for (SegmentTags.Link link : shards[i].links(rows[i])) {
        sum += link == null || link.derived ? 0 : 1;
      }
    }
    return sum;
  }

  /** Asking for an object's class reads its first bytes. */
  private static int touch(@Nullable Object object) {
    return object instanceof byte[] bytes && bytes.length > 0 ? bytes[bytes.length - 1] : 0;
  }
}
