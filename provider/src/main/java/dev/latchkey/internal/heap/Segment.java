package dev.latchkey.internal.heap;

import java.lang.invoke.VarHandle;

/**
 * The {@link Shard} of some parts of the table, with all that is kept about its rows. Its monitor
 * guards it, and {@link Segments} is the way in.
 *
 * <p>It also has the two ends of every change, {@link #latch} and {@link #release}. Replacing the
 * shard gives every row another number, so that comes before a critical section has any.
 */
final class Segment<K, V> {
  // Of each 16 rows, how many are in use. Fuller groups would send too many keys on to the next,
  // and emptier ones would take more of the processor's cache.
  private static final int SIXTEENTHS_AT_FIRST = 11;
  private static final int MOST_SIXTEENTHS = 13;
  private static final int FEWEST_SIXTEENTHS = 5;

  /** Whether a critical section has begun and not ended. */
  boolean busy;

  /** A score of how often threads have lately met here. */
  int contention;

  final int firstPart;
  final int endPart;
  final Occupancy<K, V> occupancy;
  final RowMutations<K, V> mutations;
  Shard<K, V> shard;

  private final ShardTable<K, V> table;

  /** Kept here, since a count in the shard would share a cache line with what readers need. */
  private int rowsInUse;

  private int growAt;
  private int shrinkBelow;

  /** Creates the segment of those parts, with room for its share of that shard's rows. */
  Segment(HeapStore<K, V> store, int firstPart, int endPart, Shard<K, V> inherited) {
    this.firstPart = firstPart;
    this.endPart = endPart;
    table = store.table;
    int heirs = 0;
    for (int row = 0; row < inherited.capacity(); row++) {
      heirs += isInheritable(inherited, row) ? 1 : 0;
    }
    shard = successorOf(inherited, heirs, inherited.columns);
    setBounds(shard);
    occupancy = new Occupancy<>(store.evictor.limits, parts(), shard);
    mutations = new RowMutations<>(store, occupancy, shard);
  }

  /** Takes over those rows, and leaves them latched. */
  void inherit(Shard<K, V> inherited) {
    for (int row = 0; row < inherited.capacity(); row++) {
      if (isInheritable(inherited, row)) {
        inherited.latch(row);
        mutations.adopt(shard.addCopy(inherited, row));
        rowsInUse++;
      }
    }
  }

  int parts() {
    return endPart - firstPart;
  }

  /** Gives the shard the columns that a change may need. */
  void widen(boolean timed, boolean tagged) {
    if (shard.columns.lack(timed, tagged)) {
      moveTo(newShard(shard.columns.with(timed, tagged)), new int[shard.capacity()]);
    }
  }

  /** Does as {@link Shard#add} says, in a larger shard if need be. */
  int add(K key, long bits, int keyWeight) {
    if (rowsInUse == shard.capacity()) {
      moveTo(newShard(shard.columns), new int[shard.capacity()]);
    } else if (rowsInUse >= growAt && !tryResize()) {
      growAt = (rowsInUse + shard.capacity() + 1) / 2;
    }
    int row = shard.add(key, bits, keyWeight);
    rowsInUse++;
    return row;
  }

  /** Gives back the memory of many rows that are not in use. */
  void shrinkIfSparse() {
    if (rowsInUse < shrinkBelow && !tryResize()) {
      shrinkBelow = rowsInUse / 2;
    }
  }

  /** Latches a row, and makes the segment responsible for its claims. */
  void latch(int row) {
    shard.latch(row);
    mutations.takeOverClaims(row);
  }

  /** Unlatches a row. It is unpinned if nothing claims it, and then removed if it is empty. */
  void release(int row) {
    RowClaims<K, V> claims = shard.claims(row);
    if (claims != null && !shard.isPinned(row)) {
      shard.claimsColumn()[row] = null;
      if (shard.hasValue(row)) { // Eviction or expiry may have passed it over while it was pinned.
        if (claims.spared) {
          occupancy.readmit(row);
        }
        shard.alarms.set(row, shard.deadline(row));
      }
    }
    if (shard.hasValue(row) || shard.isPinned(row)) {
      shard.unlatch(row);
    } else {
      rowsInUse--;
      shard.remove(row);
    }
  }

  /** Returns whether the row is this segment's and of use, in whatever state an error left it. */
  private boolean isInheritable(Shard<K, V> inherited, int row) {
    int part = table.partOf(inherited.keyBits(row));
    return inherited.placeOf(row) != Shard.NOWHERE
        && part >= firstPart
        && part < endPart
        && (inherited.hasValue(row) || inherited.isPinned(row));
  }

  /** A shard that is not of the best size is no reason to fail a call. */
  private boolean tryResize() {
    Shard<K, V> successor;
    int[] newRows;
    try {
      successor = newShard(shard.columns);
      newRows = new int[shard.capacity()];
    } catch (OutOfMemoryError e) {
      return false;
    }
    moveTo(successor, newRows);
    return true;
  }

  private Shard<K, V> newShard(Columns columns) {
    return successorOf(shard, rowsInUse, columns);
  }

  private Shard<K, V> successorOf(Shard<K, V> old, int rows, Columns columns) {
    long capacity = 16L * rows / SIXTEENTHS_AT_FIRST;
    var successor =
        new Shard<K, V>((int) (capacity / Marks.ROWS_PER_GROUP) + 1, columns, table.crowded);
    successor.addColumnsOf(old);
    return successor;
  }

  /**
   * Two groups never count as sparse, or a few entries that come and go would be copied every time.
   */
  private void setBounds(Shard<K, V> rows) {
    growAt = (int) ((long) MOST_SIXTEENTHS * rows.capacity() / 16);
    shrinkBelow = (int) (FEWEST_SIXTEENTHS * (rows.capacity() - 2L * Marks.ROWS_PER_GROUP) / 16);
  }

  /**
   * The old rows stay latched, so that the copy misses no write. No call comes between the stores
   * that publish the successor.
   */
  private void moveTo(Shard<K, V> successor, int[] newRows) {
    for (int row = 0; row < newRows.length; row++) {
      if (shard.placeOf(row) != Shard.NOWHERE) {
        shard.latch(row);
        newRows[row] = successor.addCopy(shard, row);
        successor.setAlarm(newRows[row], /* after= */ Long.MIN_VALUE);
      }
    }
    occupancy.moveTo(successor, newRows);
    mutations.moveTo(successor);
    setBounds(successor);
    Shard<K, V> old = shard;
    VarHandle.releaseFence();
    shard = successor;
    for (int part = firstPart; part < endPart; part++) {
      table.byPart[part] = successor;
    }
    old.retire();
  }
}
