package dev.latchkey.internal.heap.eviction;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jol.info.GraphLayout;

/** Rows that keep a list of those whose hash code was asked for. */
final class Entries extends Residents {
  final List<Integer> hashed = new ArrayList<>();
  private final int[] hashes;
  private final int[] orders;
  private final long[] arrivals;
  private long clock;
  boolean watchingHashes;
  boolean outOfMemory;

  /** Each row's hash code is at first its number, and they have arrived in that order. */
  Entries(int capacity) {
    super(capacity);
    hashes = new int[capacity];
    orders = new int[capacity];
    Arrays.setAll(hashes, row -> row);
    arrivals = new long[capacity];
    Arrays.setAll(arrivals, row -> ++clock);
  }

  /** Gives the row to a new entry, and returns it. */
  int begin(int row, int hash) {
    hashes[row] = hash;
    orders[row] = 0;
    clearUses(row);
    return arrive(row, clock + 1);
  }

  /** Says when the row's entry came, and returns the row. */
  int arrive(int row, long time) {
    arrivals[row] = time;
    clock = Math.max(clock, time);
    return row;
  }

  /** Returns a copy in which each row has the number that {@code newRows} gives it. */
  Entries moved(int[] newRows) {
    var successor = new Entries(capacity());
    for (int row = 0; row < capacity(); row++) {
      successor.begin(newRows[row], hashes[row]);
      successor.arrive(newRows[row], arrivals[row]);
      successor.setOrder(newRows[row], orders[row]);
      successor.copyUses(newRows[row], this, row);
    }
    return successor;
  }

  /** Returns the bytes that a user of these rows takes beside them. */
  long bytesBeside(Object user) {
    return GraphLayout.parseInstance(user).totalSize()
        - GraphLayout.parseInstance(this).totalSize();
  }

  @Override
  protected int keyHash(int row) {
    if (watchingHashes) {
      hashed.add(row);
    }
    return hashes[row];
  }

  @Override
  protected long arrival(int row) {
    if (outOfMemory) {
      throw new OutOfMemoryError("Simulated");
    }
    return arrivals[row];
  }

  @Override
  protected int order(int row) {
    return orders[row];
  }

  @Override
  protected void setOrder(int row, int order) {
    orders[row] = order & ((1 << ORDER_BITS) - 1);
  }
}
