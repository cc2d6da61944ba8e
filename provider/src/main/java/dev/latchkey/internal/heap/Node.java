package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.internal.heap.eviction.Resident;
import dev.latchkey.store.Expiry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * One key's place in the table, in 48 bytes. A node is <b>present</b> while it has a value,
 * <b>empty</b> while only a lock or hold keeps it, and <b>dead</b> once it has left the table.
 *
 * <p>Every change happens under the node's <b>latch</b>, which is the sign of its version word.
 * Unlatching so publishes the new version in the same store, and a reader that finds the same
 * positive word before and after reading has seen one consistent entry, as with a seqlock.
 *
 * <p>The latch is taken either under the {@link Segment}'s lock, or <b>briefly</b>, by {@link
 * InPlaceWrites}, which calls no method until it has let go. Others try a few times. Only the
 * holder of the lock, or a feed or listener that starts, waits for a latch, and only for one that
 * is held briefly.
 */
sealed class Node<K, V> extends Resident permits TimedNode, TierEntry {
  /** The mark of an entry whose deadline access expiry must leave alone. */
  static final byte FIXED_LIFETIME = 1;

  private static final byte INTEGER_KEY = 2;
  private static final byte LONG_KEY = 4;

  private static final int DROPPED_WEIGHT_BITS = 15;

  private static final long DEAD = 0;
  private static final long LATCHED_BRIEFLY = Long.MIN_VALUE;

  private static final int TRIES_AT_BRIEF_LATCH = 16;
  private static final int SPINS_BEFORE_PARKING = 256;
  private static final int PARKS_BEFORE_TIMING = 10_000;
  private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(30);
  private static final long PARK_NANOS = MICROSECONDS.toNanos(20);
  private static final VarHandle WORD;

  static {
    try {
      WORD = MethodHandles.lookup().findVarHandle(Node.class, "word", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Node.word", e);
    }
  }

  volatile @Nullable V value;
  final K key;
  final int hash;
  @Nullable NodeClaims<K, V> claims;

  /** The value's weight, as {@link #packWeight} gives it. */
  char packedWeight;

  /** The kind of the key, which never changes, and {@link #FIXED_LIFETIME}. */
  byte marks;

  /** In how many low bits the versions of its {@linkplain VersionCounter block} differ. */
  byte blockBits;

  /** The upper half of a {@code Long} key, and the weight of any other. */
  private final int keyBits;

  /** The version; its negative while latched; {@link #LATCHED_BRIEFLY}; or {@link #DEAD}. */
  volatile long word;

  /** Creates an empty node, latched. */
  Node(K key, int hash, int keyWeight) {
    this.key = key;
    this.hash = hash;
    this.marks = key instanceof Long ? LONG_KEY : key instanceof Integer ? INTEGER_KEY : 0;
    this.keyBits = key instanceof Long number ? upperHalf(number) : keyWeight;
    setVersion(1);
  }

  /**
   * Returns whether the key equals another that has its hash code. The commonest keys are numbers,
   * which the node has whole, so that a lookup need not wait for the memory of the stored key.
   */
  final boolean hasKey(Object other) {
    if (other instanceof Long number) {
      return has(LONG_KEY) && keyBits == upperHalf(number);
    } else if (other instanceof Integer) {
      return has(INTEGER_KEY);
    }
    return other == key || (this != NodeTable.TOMBSTONE && other.equals(key));
  }

  final int keyWeight() {
    return has(LONG_KEY) ? HeapLayout.BOXED_LONG : keyBits;
  }

  final int valueWeight() {
    return (int) Float.intBitsToFloat(packedWeight << DROPPED_WEIGHT_BITS);
  }

  /** Returns a float's exponent and first eight binary digits, rounded up by at most 0.4%. */
  static char packWeight(int weight) {
    int bits = Float.floatToRawIntBits((float) weight);
    return (char) ((bits + (1 << DROPPED_WEIGHT_BITS) - 1) >>> DROPPED_WEIGHT_BITS);
  }

  final boolean has(byte mark) {
    return (marks & mark) != 0;
  }

  final void mark(byte mark, boolean set) {
    marks = (byte) (set ? marks | mark : marks & ~mark);
  }

  /** Returns when the value expires. */
  long deadline() {
    return Expiry.NEVER;
  }

  /**
   * Takes the latch for the holder of the segment's lock, or returns false if the node is no longer
   * in use. One that is latched already was left so by an error.
   */
  final boolean latch() {
    while (true) {
      long seen = word;
      if (seen == LATCHED_BRIEFLY) {
        awaitBriefLatch();
      } else if (seen <= 0) {
        return false;
      } else if (WORD.compareAndSet(this, seen, -seen)) {
        return true;
      }
    }
  }

  /** Waits until a write in place that has begun has ended. */
  final void awaitBriefLatch() {
    long start = 0;
    for (long attempts = 0; word == LATCHED_BRIEFLY; attempts++) {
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

  /** Takes the latch if the node has that version. The caller ends it by storing the word. */
  final boolean tryLatchBriefly(long version) {
    return version > 0 && WORD.compareAndSet(this, version, LATCHED_BRIEFLY);
  }

  /** Takes the latch likewise at any version, and returns that, or 0 if others keep it. */
  final long latchBriefly() {
    for (int tries = 1; ; tries++) {
      long version = word;
      if (tryLatchBriefly(version)) {
        return version;
      } else if (tries == TRIES_AT_BRIEF_LATCH) {
        return 0;
      }
      Thread.onSpinWait();
    }
  }

  final void unlatch() {
    WORD.setRelease(this, version());
  }

  /** Unlatches a new node that no other thread can have seen. */
  final void begin() {
    WORD.setOpaque(this, version());
  }

  /** Gives up the latch for good. That publishes nothing, so it needs no fence. */
  final void kill() {
    WORD.setOpaque(this, DEAD);
  }

  final boolean isDead() {
    return word == DEAD;
  }

  /** Returns the version, to the holder of the latch. It means nothing on an empty node. */
  final long version() {
    return -(long) WORD.getOpaque(this);
  }

  final void setVersion(long version) {
    WORD.setOpaque(this, -version);
  }

  /**
   * Stores a value together with its times. It calls nothing, so no error can come between them.
   */
  final void set(@Nullable V newValue, long deadline, long ceiling) {
    value = newValue;
    if (this instanceof TimedNode<K, V> timed) {
      timed.deadline = deadline;
    }
    if (this instanceof CappedNode<K, V> capped) {
      capped.ceiling = ceiling;
    }
  }

  final @Nullable Lease<K> lease() {
    return claims == null ? null : claims.lease;
  }

  final @Nullable Lease<K> leaseWith(long token) {
    Lease<K> lease = lease();
    return lease != null && lease.token == token ? lease : null;
  }

  /** A value that has expired under a hold is still here, but no call may see it. */
  final boolean isPresent(long now) {
    return value != null && (deadline() > now || lease() != null);
  }

  /** Returns whether a lock or hold keeps the node from being evicted or taken out of the table. */
  final boolean isPinned() {
    return claims != null && (claims.lease != null || claims.hold != null);
  }

  final @Nullable HeapHold<K, V> hold() {
    return claims == null ? null : claims.hold;
  }

  final NodeClaims<K, V> ensureClaims() {
    if (claims == null) {
      claims = new NodeClaims<>();
    }
    return claims;
  }

  @Override
  protected final int keyHash() {
    return hash;
  }

  /** A {@code Long}'s hash code is the exclusive or of its halves, so the two give the whole. */
  private static int upperHalf(long number) {
    return (int) (number >>> Integer.SIZE);
  }
}
