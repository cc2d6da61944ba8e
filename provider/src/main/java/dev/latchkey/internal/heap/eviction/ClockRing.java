package dev.latchkey.internal.heap.eviction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A ring of entries with a hand on the oldest. Moving the hand makes that entry the youngest. */
final class ClockRing {
  /** Each step may wait for memory. Longer sweeps gave no more hits. */
  private static final int MAX_SWEEP = 6;

  private @Nullable Resident hand;
  private int size;

  int size() {
    return size;
  }

  /** Returns the entry under the hand. The ring must not be empty. */
  Resident oldest() {
    return requireNonNull(hand);
  }

  void advance() {
    hand = oldest().next;
  }

  /**
   * Moves the hand past a few entries that were used since it last came by, and returns the one
   * where it stops.
   */
  Resident sweep(int epoch) {
    Resident entry = oldest();
    for (int passed = 0; entry.collectUses(epoch) > 0 && passed < MAX_SWEEP; passed++) {
      entry = requireNonNull(entry.next);
    }
    if (entry != hand) {
      hand = entry;
    }
    return entry;
  }

  void add(Resident entry) {
    if (hand == null) {
      hand = entry;
      link(entry, entry, entry);
    } else {
      link(requireNonNull(hand.previous), entry, hand);
    }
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
    entry.leave();
  }

  void replace(Resident old, Resident fresh) {
    link(old, fresh, requireNonNull(old.next));
    remove(old);
  }

  private void link(Resident previous, Resident entry, Resident next) {
    entry.previous = previous;
    entry.next = next;
    previous.next = entry;
    next.previous = entry;
    entry.setPlace(Resident.MAIN);
    size++;
  }
}
