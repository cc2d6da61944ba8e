package dev.latchkey.internal.redis.codec;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Numbers objects by identity, from 0, in the order in which they are met.
 *
 * <p>While they are few they are scanned, since an object's first identity hash costs as much as
 * comparing it with dozens of others. After that they are chained from buckets.
 */
final class Numbering {
  static final int NEW = -1;

  private static final int MAX_SCANNED = 64;
  private static final int[] NONE = {};

  private @Nullable Object[] objects = new Object[MAX_SCANNED];

  /** For each bucket and each object, one more than the number of the next in its chain, or 0. */
  private int[] heads = NONE;

  private int[] links = NONE;

  /** The objects' identity hashes, so that growing touches no object. */
  private int[] hashes = NONE;

  private int size;

  /** Returns the object's number, or gives it the next one and returns {@link #NEW}. */
  int add(Object object) {
    if (size == objects.length) {
      grow();
    }
    int number = heads == NONE ? scan(object) : findOrChain(object);
    if (number == NEW) {
      objects[size++] = object;
    }
    return number;
  }

  /** Takes the next number for something that the caller keeps track of. */
  int reserve() {
    if (size == objects.length) {
      grow();
    }
    return size++;
  }

  private int scan(Object object) {
    for (int number = 0; number < size; number++) {
      if (objects[number] == object) {
        return number;
      }
    }
    return NEW;
  }

  private int findOrChain(Object object) {
    int hash = System.identityHashCode(object);
    for (int next = heads[hash & (heads.length - 1)]; next != 0; next = links[next - 1]) {
      if (objects[next - 1] == object) {
        return next - 1;
      }
    }
    chain(size, hash);
    return NEW;
  }

  private void chain(int number, int hash) {
    int bucket = hash & (heads.length - 1);
    hashes[number] = hash;
    links[number] = heads[bucket];
    heads[bucket] = number + 1;
  }

  private void grow() {
    int capacity = 4 * size;
    objects = Arrays.copyOf(objects, capacity);
    int[] known = hashes;
    hashes = new int[capacity];
    links = new int[capacity];
    heads = new int[2 * capacity];
    for (int i = 0; i < size; i++) {
      if (objects[i] != null) {
        chain(i, known == NONE ? System.identityHashCode(objects[i]) : known[i]);
      }
    }
  }
}
