package dev.latchkey.internal.heap;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The 64 bits by which the table knows a key. The lower half is its hash code. The commonest keys
 * are numbers, which fit whole, so that the store need neither keep nor fetch an object for them.
 *
 * <p>The upper half is a {@code Long}'s own, 1 for an {@code Integer}, and for any other key 0 or
 * the salt that {@link CrowdedKeys} gave it.
 */
final class KeyBits {
  static final int LEAST_SALT = 2;

  private static final long INTEGER = 1L << Integer.SIZE;

  /** It is random, so that nobody can choose distinct keys that crowd together. */
  private static final long MULTIPLIER = randomMultiplier();

  private KeyBits() {}

  static long randomMultiplier() {
    return ThreadLocalRandom.current().nextLong() | 1;
  }

  /** Returns a number whose upper bits depend on all of those, and on the caller's multiplier. */
  static long mix(long bits, long multiplier) {
    long mixed = bits * MULTIPLIER;
    return (mixed ^ (mixed >>> Integer.SIZE)) * multiplier;
  }

  /** A {@code Long}'s hash code is the exclusive or of its halves, so the two give the whole. */
  static long of(Object key) {
    if (key instanceof Long number) {
      return number ^ (number >>> Integer.SIZE);
    }
    return Integer.toUnsignedLong(key.hashCode()) | (key instanceof Integer ? INTEGER : 0);
  }

  static boolean areWhole(Object key) {
    return key instanceof Long || key instanceof Integer;
  }

  /** Returns the key that the bits hold whole, if they do. */
  static @Nullable Object numberIn(long bits, boolean isLong) {
    if (isLong) {
      return bits ^ (bits >>> Integer.SIZE);
    }
    return bits >>> Integer.SIZE == 1 ? Integer.valueOf((int) bits) : null;
  }

  static int hash(long bits) {
    return (int) bits;
  }

  static int salt(long bits) {
    return (int) (bits >>> Integer.SIZE);
  }

  static long salted(long bits, int salt) {
    return bits | ((long) salt << Integer.SIZE);
  }
}
