package dev.latchkey.internal.redis.codec;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Numbers objects by identity, from 0, in the order in which they are met.
 *
 * <p>Objects are chained from buckets. While they are few, the bucket follows from the object's
 * class, since an object's first identity hash costs as much as comparing it with dozens of others.
 */
final class Numbering {
  static final int NEW = -1;

  private static final int MAX_BY_CLASS = 64;

  private @Nullable Object[] objects = new Object[16];

  /** For each bucket and each object, one more than the number of the next in its chain, or 0. */
  private int[] heads = new int[16];

  private int[] links = new int[16];

  /** The objects' identity hashes, once they are in use, so that growing touches no object. */
  private int @Nullable [] hashes;

  private int size;

  /** Returns the object's number, or gives it the next one and returns {@link #NEW}. */
  int add(Object object, int classHash) {
    if (size == objects.length) {
      grow();
    }
    int hash = hashes == null ? classHash : System.identityHashCode(object);
    int bucket = hash & (heads.length - 1);
    for (int next = heads[bucket]; next != 0; next = links[next - 1]) {
      if (objects[next - 1] == object) {
        return next - 1;
      }
    }
    objects[size] = object;
    if (hashes != null) {
      hashes[size] = hash;
    }
    links[size] = heads[bucket];
    heads[bucket] = ++size;
    return NEW;
  }

  /** Takes the next number for something that the caller keeps track of. */
  int reserve() {
    if (size == objects.length) {
      grow();
    }
    return size++;
  }

  private void grow() {
    int capacity = 4 * size;
    objects = Arrays.copyOf(objects, capacity);
    links = Arrays.copyOf(links, capacity);
    if (capacity <= MAX_BY_CLASS) {
      return;
    }
    boolean known = hashes != null;
    hashes = hashes == null ? new int[capacity] : Arrays.copyOf(hashes, capacity);
    heads = new int[2 * capacity];
    for (int i = 0; i < size; i++) {
      if (objects[i] != null) {
        if (!known) {
          hashes[i] = System.identityHashCode(objects[i]);
        }
        int bucket = hashes[i] & (heads.length - 1);
        links[i] = heads[bucket];
        heads[bucket] = i + 1;
      }
    }
  }
}
