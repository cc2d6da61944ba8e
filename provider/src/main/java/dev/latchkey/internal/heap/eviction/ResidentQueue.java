package dev.latchkey.internal.heap.eviction;

import java.util.Arrays;

/**
 * Entries in their order of arrival, of which any may leave.
 *
 * <p>It is a circular array of row numbers, and not a linked list, whose every change would write
 * to two more rows anywhere in the table.
 *
 * <p>Arrivals are numbered, and a number's low bits are its cell. An entry keeps 16 bits of its
 * number, so in a longer array it may be in one of several cells. One that leaves from the middle
 * leaves a hole, until the array runs out and is copied.
 *
 * <p>A copy stalls a put. So a queue that is draining is copied only when it is nearly empty, or
 * when its tail next comes round.
 */
final class ResidentQueue {
  /** Stands for no entry. */
  static final int NONE = -1;

  private static final int FEWEST_CELLS = 4;
  private static final int POSITIONS = 1 << Character.SIZE;

  private final int place;
  private final int[] firstCells = new int[FEWEST_CELLS];
  private Residents rows;

  /** One more than each entry's row, so that 0 is a hole. */
  private int[] cells = firstCells;

  // The numbers of the oldest entry and of the next to come. Neither end is a hole.
  private int head;
  private int tail;
  private int size;

  /** Creates the queue of the entries that are in that place. */
  ResidentQueue(Residents rows, int place) {
    this.rows = rows;
    this.place = place;
  }

  int size() {
    return size;
  }

  /** The queue must not be empty. */
  int oldest() {
    return at(head);
  }

  /** Returns whatever is that far behind the oldest entry. Without the lock it is only a hint. */
  int peek(int distance) {
    int[] seen = cells;
    return seen[(head + distance) & (seen.length - 1)] - 1;
  }

  void add(int row) {
    if (tail - head == cells.length || (cellOf(tail) == 0 && usesLessThanOneIn(4))) {
      resize();
    }
    rows.setPlace(row, place, (char) tail);
    cells[cellOf(tail++)] = row + 1;
    size++;
  }

  /** Forgets its entries, and leaves their rows as they are. It allocates nothing. */
  void clear() {
    Arrays.fill(firstCells, 0);
    cells = firstCells;
    head = 0;
    tail = 0;
    size = 0;
  }

  /** Sends the oldest entry to the back, as the hand of a clock does by passing it. */
  void rotate() {
    int row = oldest();
    remove(row);
    add(row);
  }

  /** Does the same, but leaves the newest entry the newest. There must be two. */
  void rotateBeforeNewest() {
    int newest = at(tail - 1);
    remove(newest);
    rotate();
    add(newest);
  }

  void remove(int row) {
    int cell = find(row);
    cells[cell] = 0;
    rows.setPlace(row, Residents.OUTSIDE);
    if (--size == 0) {
      head = tail;
    } else if (cell == cellOf(head)) {
      do {
        head++;
      } while (at(head) == NONE);
    } else if (cell == cellOf(tail - 1)) {
      do {
        tail--;
      } while (at(tail - 1) == NONE);
    }
    if (usesLessThanOneIn(32)) {
      resize();
    }
  }

  /** Does as {@link EvictionPolicy#moveTo} says. */
  void moveTo(Residents successor, int[] newRows) {
    rows = successor;
    for (int number = head; number != tail; number++) {
      if (at(number) != NONE) {
        cells[cellOf(number)] = newRows[at(number)] + 1;
      }
    }
  }

  private int find(int row) {
    if (cells.length <= POSITIONS) {
      return cellOf(rows.position(row));
    }
    int number = head + (char) (rows.position(row) - head);
    while (at(number) != row) {
      number += POSITIONS;
    }
    return cellOf(number);
  }

  private boolean usesLessThanOneIn(int cellsPerEntry) {
    return size < cells.length / cellsPerEntry && cells.length > FEWEST_CELLS;
  }

  /** Closes the holes, in an array that is between three eighths and three quarters full. */
  private void resize() {
    int wanted = Math.max(size + size / 3 + 1, FEWEST_CELLS);
    int length = Integer.highestOneBit(wanted - 1) << 1;
    int[] fresh = new int[length];
    int next = head;
    for (int number = head; number != tail; number++) {
      int row = at(number);
      if (row != NONE) {
        if (next != number) { // Most rows of a queue that only grows need not be fetched.
          rows.setPlace(row, place, (char) next);
        }
        fresh[next++ & (length - 1)] = row + 1;
      }
    }
    cells = fresh;
    tail = next;
  }

  private int at(int number) {
    return cells[cellOf(number)] - 1;
  }

  private int cellOf(int number) {
    return number & (cells.length - 1);
  }
}
