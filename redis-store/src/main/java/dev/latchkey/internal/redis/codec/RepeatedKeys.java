package dev.latchkey.internal.redis.codec;

import org.jspecify.annotations.Nullable;

/**
 * Writes the strings that are keys of a graph's maps. Rows and documents repeat the same few, and a
 * reference is cheaper than a text to write, to read and to hash.
 *
 * <p>A key is numbered when it comes a second time, so a map of distinct keys pays no byte for
 * this. Keys whose hash codes collide here are spelled out again.
 */
final class RepeatedKeys {
  private static final int SLOTS = 64;

  private final @Nullable String[] keys = new String[SLOTS];
  private final int[] numbers = new int[SLOTS];

  /** Refers back to the key if this very string has a number, which is the commonest case. */
  boolean tryReferBack(String key, ByteOutput out) {
    int slot = slotOf(key);
    @SuppressWarnings("ReferenceEquality")
    boolean numbered = keys[slot] == key && numbers[slot] != Numbering.NEW;
    if (numbered) {
      out.tag(TypeTag.BACK_REFERENCE, numbers[slot]);
    }
    return numbered;
  }

  void write(String key, ByteOutput out, Numbering objects) {
    int slot = slotOf(key);
    if (!key.equals(keys[slot])) {
      keys[slot] = key;
      numbers[slot] = Numbering.NEW;
      Scalars.writeString(out, key);
    } else if (numbers[slot] == Numbering.NEW) {
      numbers[slot] = objects.reserve();
      Scalars.writeString(out.tag(TypeTag.NUMBERED), key);
    } else {
      out.tag(TypeTag.BACK_REFERENCE, numbers[slot]);
    }
  }

  private static int slotOf(String key) {
    int hash = key.hashCode();
    return (hash ^ (hash >>> 6)) & (SLOTS - 1);
  }
}
