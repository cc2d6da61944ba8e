package dev.latchkey.internal.copy;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The objects that one pass has met, numbered in that order, and their copies. */
final class MetObjects {
  /** Up to here, a scan is cheaper than giving each object an identity hash. */
  private static final int MAX_SCANNED = 16;

  /** Sources and their copies in turn. */
  private @Nullable Object[] pairs = new Object[8];

  private int count;

  /** An open-addressed table of numbers plus one, at most half full. */
  private int @Nullable [] table;

  /** Returns the object's number, or -1. */
  int find(Object source) {
    int[] slots = table;
    if (slots != null) {
      return slots[slotOf(source, slots)] - 1;
    }
    int number = count - 1;
    while (number >= 0 && pairs[2 * number] != source) {
      number--;
    }
    return number;
  }

  /** Adds an object that is new, and returns its number. */
  int add(Object source) {
    if (2 * count == pairs.length) {
      grow();
    }
    pairs[2 * count] = source;
    int[] slots = table;
    if (slots != null) {
      slots[slotOf(source, slots)] = count + 1;
    }
    return count++;
  }

  @Nullable Object copyOf(int number) {
    return pairs[2 * number + 1];
  }

  void setCopy(int number, Object copy) {
    pairs[2 * number + 1] = copy;
  }

  private void grow() {
    pairs = Arrays.copyOf(pairs, Math.multiplyExact(pairs.length, count < 4096 ? 4 : 2));
    if (count >= MAX_SCANNED) {
      int[] slots = new int[pairs.length];
      for (int number = 0; number < count; number++) {
        slots[slotOf(pairs[2 * number], slots)] = number + 1;
      }
      table = slots;
    }
  }

  /** Returns the slot that has the object, or else the free one that would. */
  private int slotOf(@Nullable Object source, int[] slots) {
    int mask = slots.length - 1;
    int slot = System.identityHashCode(source) & mask;
    while (slots[slot] != 0 && pairs[2 * slots[slot] - 2] != source) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
