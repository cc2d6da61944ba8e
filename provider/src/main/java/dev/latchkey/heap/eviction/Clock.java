package dev.latchkey.heap.eviction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A ring of entries with a hand on the oldest. Moving the hand makes that entry the youngest. */
final class Clock {
  private final byte id;
  private @Nullable Resident hand;
  private long size;

  Clock(int id) {
    this.id = (byte) id;
  }

  long size() {
    return size;
  }

  boolean holds(Resident entry) {
    return entry.clock == id;
  }

  /** Returns the entry under the hand. The ring must not be empty. */
  Resident oldest() {
    return requireNonNull(hand);
  }

  void advance() {
    hand = oldest().next;
  }

  void add(Resident entry) {
    if (hand == null) {
      hand = entry;
      link(entry, entry, entry);
    } else {
      link(requireNonNull(hand.previous), entry, hand);
    }
    size++;
  }

  void remove(Resident entry) {
    Resident previous = requireNonNull(entry.previous);
    Resident next = requireNonNull(entry.next);
    previous.next = next;
    next.previous = previous;
    if (--size == 0) {
      hand = null;
    } else if (hand == entry) {
      hand = next;
    }
    entry.previous = null;
    entry.next = null;
    entry.clock = 0;
  }

  void replace(Resident old, Resident fresh) {
    link(old, fresh, requireNonNull(old.next));
    size++;
    remove(old);
  }

  private void link(Resident previous, Resident entry, Resident next) {
    entry.previous = previous;
    entry.next = next;
    previous.next = entry;
    next.previous = entry;
    entry.clock = id;
  }
}
