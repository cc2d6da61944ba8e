package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Meets every key that has a row throughout once. It may meet others. It goes through each shard
 * that it finds on arrival to its end, even if that is replaced meanwhile.
 */
final class RowCursor<K, V> {
  private final Segments<K, V> segments;
  private @Nullable Shard<K, V> shard;
  private int group;

  /** The set of the group's rows that are yet to be met. */
  private long left;

  private int nextPart;

  private long place;
  private @Nullable K key;
  private long bits;

  RowCursor(HeapStore<K, V> store) {
    this.segments = store.segments;
  }

  /** Moves to the next key, and returns whether there is one. */
  boolean advance() {
    while (left != 0 || enterNextGroup()) {
      int row = Marks.firstRow(group, left);
      left = Marks.withoutFirst(left);
      if (meet(shard(), row)) {
        return true;
      }
    }
    return false;
  }

  Shard<K, V> shard() {
    return requireNonNull(shard);
  }

  long place() {
    return place;
  }

  K key() {
    return requireNonNull(key);
  }

  StoredKey<K> storedKey() {
    return new StoredKey<>(key(), bits);
  }

  /** Returns false if the row has left use. It tries again if a neighbour has. */
  private boolean meet(Shard<K, V> rows, int row) {
    for (long seen = rows.placeOf(row); seen != Shard.NOWHERE; ) {
      place = seen;
      key = rows.keyIfAny(row);
      bits = rows.acquireKeyBits(row);
      seen = rows.placeOf(row);
      if (seen == place && rows.stillHas(place)) {
        return key != null;
      }
    }
    return false;
  }

  private boolean enterNextGroup() {
    while (left == 0 && ((shard != null && ++group < shard.groups) || enterNextShard())) {
      left = shard().rowsInUse(group);
    }
    return left != 0;
  }

  /**
   * The lock makes every row visible that was added before now. A feed's snapshot needs that for a
   * row whose writer did not yet see the feed, and so did not record the change.
   */
  private boolean enterNextShard() {
    shard = null;
    return nextPart < ShardTable.PARTS
        && segments.locked(
            nextPart,
            segment -> {
              shard = segment.shard;
              group = 0;
              nextPart = segment.endPart;
              return true;
            });
  }
}
