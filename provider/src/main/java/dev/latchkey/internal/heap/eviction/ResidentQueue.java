package dev.latchkey.internal.heap.eviction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Entries in their order of arrival, of which any may leave.
 *
 * <p>It is a circular array and not a linked list. A list's every change writes references into two
 * old entries anywhere in the heap, each a cache miss and a card that the collector must scan, and
 * its links double what the collector finds on the cards that puts dirty.
 *
 * <p>Arrivals are numbered, and a number's low bits are its cell. An entry keeps 16 bits of its
 * number, so in a longer array it may be in one of several cells. One that leaves from the middle
 * leaves a hole, until the array runs out and is copied.
 *
 * <p>A copy stalls a put. So a queue that is draining is copied only when it is nearly empty, or
 * when its tail next comes round.
 */
final class ResidentQueue {
  private static final int FEWEST_CELLS = 4;
  private static final int POSITIONS = 1 << Character.SIZE;

  private final int place;
  private @Nullable Resident[] cells = new Resident[FEWEST_CELLS];

  // The numbers of the oldest entry and of the next to come. Neither end is a hole.
  private int head;
  private int tail;
  private int size;
  private int reserved;

  /** Creates the queue of the entries that are in that place. */
  ResidentQueue(int place) {
    this.place = place;
  }

  int size() {
    return size;
  }

  /** The queue must not be empty. */
  Resident oldest() {
    return requireNonNull(at(head));
  }

  /** Returns whatever is that far behind the oldest entry. Without the lock it is only a hint. */
  @Nullable Resident peek(int distance) {
    @Nullable Resident[] seen = cells;
    return seen[(head + distance) & (seen.length - 1)];
  }

  void add(Resident entry) {
    if (tail - head == cells.length || (cellOf(tail) == 0 && usesLessThanOneIn(4))) {
      resize();
    }
    entry.position = (char) tail;
    entry.setPlace(place);
    cells[cellOf(tail++)] = entry;
    size++;
  }

  /** Keeps room for that many entries from now on. */
  void reserve(int entries) {
    reserved = entries;
    if (entries > cells.length || usesLessThanOneIn(4)) {
      resize();
    }
  }

  /** Sends the oldest entry to the back, as the hand of a clock does by passing it. */
  void rotate() {
    Resident entry = oldest();
    remove(entry);
    add(entry);
  }

  /** Does the same, but leaves the newest entry the newest. There must be two. */
  void rotateBeforeNewest() {
    Resident newest = requireNonNull(at(tail - 1));
    remove(newest);
    rotate();
    add(newest);
  }

  void remove(Resident entry) {
    int cell = find(entry);
    cells[cell] = null;
    entry.setPlace(Resident.OUTSIDE);
    if (--size == 0) {
      head = tail;
    } else if (cell == cellOf(head)) {
      do {
        head++;
      } while (at(head) == null);
    } else if (cell == cellOf(tail - 1)) {
      do {
        tail--;
      } while (at(tail - 1) == null);
    }
    if (usesLessThanOneIn(32)) {
      resize();
    }
  }

  void replace(Resident old, Resident fresh) {
    cells[find(old)] = fresh;
    fresh.inheritFrom(old);
    old.setPlace(Resident.OUTSIDE);
  }

  private int find(Resident entry) {
    if (cells.length <= POSITIONS) {
      return cellOf(entry.position);
    }
    int number = head + (char) (entry.position - head);
    while (at(number) != entry) {
      number += POSITIONS;
    }
    return cellOf(number);
  }

  private boolean usesLessThanOneIn(int cellsPerEntry) {
    return Math.max(size, reserved) < cells.length / cellsPerEntry && cells.length > FEWEST_CELLS;
  }

  /**
   * Closes the holes, in an array that is between three eighths and three quarters full, or else
   * just long enough for what is reserved.
   */
  private void resize() {
    int wanted = Math.max(Math.max(size + size / 3 + 1, reserved), FEWEST_CELLS);
    int length = Integer.highestOneBit(wanted - 1) << 1;
    @Nullable Resident[] fresh = new Resident[length];
    int next = head;
    for (int number = head; number != tail; number++) {
      Resident entry = at(number);
      if (entry != null) {
        if (next != number) { // Most entries of a queue that only grows need not be fetched.
          entry.position = (char) next;
        }
        fresh[next++ & (length - 1)] = entry;
      }
    }
    cells = fresh;
    tail = next;
  }

  private @Nullable Resident at(int number) {
    return cells[cellOf(number)];
  }

  private int cellOf(int number) {
    return number & (cells.length - 1);
  }
}
