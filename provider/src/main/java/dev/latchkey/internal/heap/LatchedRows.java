package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.heap.eviction.Residents;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import javax.cache.CacheException;

/**
 * The two words of each row that only writers need, side by side in one cache line.
 *
 * <p>The first is the version, and its sign is the row's <b>latch</b>, under which every change
 * happens. Unlatching so publishes the new version in the same store. No two entries ever have one
 * version, so a reader that finds the same positive word before and after reading has seen one
 * consistent entry, as with a seqlock.
 *
 * <p>The latch is taken either under the {@link Segment}'s lock, or <b>briefly</b>, by {@link
 * InPlaceWrites}. Others try a few times. Only the holder of the lock, or a feed or listener that
 * starts, waits for a latch, and only for one that is held briefly.
 *
 * <p>The second word has the row's small fields, and is written only under the segment's lock.
 */
abstract class LatchedRows extends Residents {
  static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

  /** The version of a row that has never had a value. */
  static final long FIRST_VERSION = 1;

  private static final long UNUSED = 0;
  private static final long LATCHED_BRIEFLY = Long.MIN_VALUE;

  // Where the small fields begin.
  private static final int VALUE_WEIGHT = 0;
  private static final int KEY_WEIGHT = VALUE_WEIGHT + Character.SIZE;
  private static final int ORDER = KEY_WEIGHT + Character.SIZE;
  private static final int BLOCK_BITS = ORDER + ORDER_BITS;
  private static final int FIXED_LIFETIME = BLOCK_BITS + 4;

  private static final int DROPPED_WEIGHT_BITS = 15;
  private static final int TRIES_AT_BRIEF_LATCH = 16;
  private static final int SPINS_BEFORE_PARKING = 256;
  private static final int PARKS_BEFORE_TIMING = 10_000;
  private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(30);
  private static final long PARK_NANOS = MICROSECONDS.toNanos(20);

  /**
   * At twice a row's number: the version; its negative while latched; {@link #LATCHED_BRIEFLY}; or
   * {@link #UNUSED}.
   */
  final long[] words;

  LatchedRows(int capacity) {
    super(capacity);
    words = new long[2 * capacity];
  }

  /** Returns the version if it is positive, to a caller without the latch. */
  final long word(int row) {
    return (long) LONGS.getVolatile(words, 2 * row);
  }

  /** Returns the version, to the holder of the latch. It means nothing on an empty row. */
  final long version(int row) {
    return -words[2 * row];
  }

  final void setVersion(int row, long version) {
    words[2 * row] = -version;
  }

  /** Takes the latch for the holder of the segment's lock, unless an earlier one has left it on. */
  final void latch(int row) {
    while (true) {
      long seen = word(row);
      if (seen == LATCHED_BRIEFLY) {
        awaitBriefLatch(row);
      } else if (seen <= 0 || LONGS.compareAndSet(words, 2 * row, seen, -seen)) {
        return;
      }
    }
  }

  final void unlatch(int row) {
    LONGS.setRelease(words, 2 * row, version(row));
  }

  /** Unlatches a row that no lookup can find yet, and so needs no fence. */
  final void unlatchUnseen(int row) {
    words[2 * row] = version(row);
  }

  /** Takes the latch if the row has that version. The caller ends it by storing the word. */
  final boolean tryLatchBriefly(int row, long version) {
    return version > 0 && LONGS.compareAndSet(words, 2 * row, version, LATCHED_BRIEFLY);
  }

  /** Takes the latch likewise at any version, and returns that, or 0 if others keep it. */
  final long latchBriefly(int row) {
    for (int tries = 1; ; tries++) {
      long version = word(row);
      if (tryLatchBriefly(row, version)) {
        return version;
      } else if (tries == TRIES_AT_BRIEF_LATCH) {
        return 0;
      }
      Thread.onSpinWait();
    }
  }

  final void endBriefLatch(int row, long version) {
    LONGS.setVolatile(words, 2 * row, version);
  }

  /** Waits until a write in place that has begun has ended. */
  final void awaitBriefLatch(int row) {
    long start = 0;
    for (long attempts = 0; word(row) == LATCHED_BRIEFLY; attempts++) {
      if (attempts < SPINS_BEFORE_PARKING) {
        Thread.onSpinWait();
        continue;
      }
      LockSupport.parkNanos(PARK_NANOS); // The holder may be waiting for this very core.
      if (attempts == PARKS_BEFORE_TIMING) {
        start = System.nanoTime();
      } else if (attempts > PARKS_BEFORE_TIMING && System.nanoTime() - start > LONGEST_WAIT_NANOS) {
        throw new CacheException(
            "An entry is stuck in a write whose thread the JVM stopped, as it can when the heap is"
                + " exhausted. Create the cache anew.");
      }
    }
  }

  /** Makes the words those of a new, latched row. */
  final void beginWords(int row, int keyWeight) {
    setVersion(row, FIRST_VERSION);
    words[2 * row + 1] = (long) packWeight(keyWeight) << KEY_WEIGHT;
    clearUses(row);
  }

  /** Gives up the latch for as long as the row is not in use. */
  final void endWords(int row) {
    words[2 * row] = UNUSED;
  }

  /** Takes over a latched row's words, unlatched. */
  final void copyWords(int row, LatchedRows source, int sourceRow) {
    words[2 * row] = source.version(sourceRow);
    words[2 * row + 1] = source.words[2 * sourceRow + 1];
    copyUses(row, source, sourceRow);
  }

  /** Returns a float's exponent and first eight binary digits, rounded up by at most 0.4%. */
  static char packWeight(int weight) {
    int bits = Float.floatToRawIntBits((float) weight);
    return (char) ((bits + (1 << DROPPED_WEIGHT_BITS) - 1) >>> DROPPED_WEIGHT_BITS);
  }

  static int unpackWeight(int packed) {
    return (int) Float.intBitsToFloat(packed << DROPPED_WEIGHT_BITS);
  }

  final int keyWeight(int row) {
    return unpackWeight(field(row, KEY_WEIGHT, Character.SIZE));
  }

  final int valueWeight(int row) {
    return unpackWeight(packedValueWeight(row));
  }

  final int packedValueWeight(int row) {
    return field(row, VALUE_WEIGHT, Character.SIZE);
  }

  final void setValueWeight(int row, int weight) {
    setField(row, VALUE_WEIGHT, Character.SIZE, packWeight(weight));
  }

  /** Returns in how many low bits the versions of its {@linkplain VersionCounter block} differ. */
  final int blockBits(int row) {
    return field(row, BLOCK_BITS, FIXED_LIFETIME - BLOCK_BITS);
  }

  final void setBlockBits(int row, int bits) {
    setField(row, BLOCK_BITS, FIXED_LIFETIME - BLOCK_BITS, bits);
  }

  /** Returns whether the row's block has that number, given that it has the one before. */
  final boolean blockReaches(int row, long number) {
    return (number & ((1 << blockBits(row)) - 1)) != 0;
  }

  /** Returns whether access expiry must leave the deadline alone. */
  final boolean hasFixedLifetime(int row) {
    return field(row, FIXED_LIFETIME, 1) != 0;
  }

  final void setFixedLifetime(int row, boolean fixed) {
    setField(row, FIXED_LIFETIME, 1, fixed ? 1 : 0);
  }

  /** A new block of versions is the segment's latest, so a row that takes one seems new again. */
  @Override
  protected final long arrival(int row) {
    long seen = word(row);
    return seen == LATCHED_BRIEFLY ? 0 : Math.abs(seen);
  }

  @Override
  protected final int order(int row) {
    return field(row, ORDER, ORDER_BITS);
  }

  @Override
  protected final void setOrder(int row, int order) {
    setField(row, ORDER, ORDER_BITS, order);
  }

  private int field(int row, int shift, int width) {
    return (int) (words[2 * row + 1] >>> shift) & ((1 << width) - 1);
  }

  private void setField(int row, int shift, int width, int value) {
    long others = words[2 * row + 1] & ~(((1L << width) - 1) << shift);
    words[2 * row + 1] = others | ((long) value << shift);
  }
}
