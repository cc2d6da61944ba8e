package dev.latchkey.internal.redis.codec;

import java.util.Arrays;

/** The names or schemas that one value has spelled out, and from then on gives by their index. */
final class NameTable {
  private Object[] entries = new Object[4];
  private int size;

  /** Writes a tag and the entry's index. Returns true if the entry is new, and so has to follow. */
  boolean writeIndex(ByteOutput out, int tag, Object entry) {
    int index = 0;
    while (index < size && entries[index] != entry) {
      index++;
    }
    out.tag(tag, index);
    if (index < size) {
      return false;
    } else if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
    }
    entries[size++] = entry;
    return true;
  }
}
