package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.latchkey.internal.heap.eviction.Resident;
import dev.latchkey.store.Expiry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One key's place in the table, in 56 bytes. A node is <b>present</b> while it has a value,
 * <b>empty</b> while only a lock or hold keeps it, and <b>dead</b> once it has left the table.
 *
 * <p>Every change happens under the node's <b>latch</b>, which is the sign of its version word.
 * Unlatching so publishes the new version in the same store, and a reader that finds the same
 * positive word before and after reading has seen one consistent entry, as with a seqlock.
 *
 * <p>The latch is taken either under the {@link Segment}'s lock, or <b>briefly</b>, by {@link
 * InPlaceWrites}, which calls no method until it has let go. Only the holder of the lock ever waits
 * for a latch, and so only for one that is held briefly.
 */
sealed class Node<K, V> extends Resident permits TimedNode {
  private static final long DEAD = 0;
  private static final long LATCHED_BRIEFLY = Long.MIN_VALUE;

  private static final int SPINS_BEFORE_PARKING = 256;
  private static final long PARK_NANOS = MICROSECONDS.toNanos(20);
  private static final VarHandle WORD;

  static {
    try {
      WORD = MethodHandles.lookup().findVarHandle(Node.class, "word", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Node.word", e);
    }
  }

  final K key;
  final int hash;
  volatile @Nullable V value;
  @Nullable NodeClaims<K, V> claims;
  final int keyWeight;
  int valueWeight;

  /** Whether access expiry must leave the deadline alone. */
  boolean lifetimeFixed;

  /** Whether the key has taken a token since its version, which the next must be above. */
  boolean tokenIssued;

  /** The version; its negative while latched; {@link #LATCHED_BRIEFLY}; or {@link #DEAD}. */
  volatile long word;

  /** Creates an empty node, latched. */
  Node(K key, int hash, int keyWeight) {
    this.key = key;
    this.hash = hash;
    this.keyWeight = keyWeight;
    setVersion(1);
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
    for (long attempts = 0; ; attempts++) {
      long seen = word;
      if (seen > 0 && WORD.compareAndSet(this, seen, -seen)) {
        return true;
      } else if (seen <= 0 && seen != LATCHED_BRIEFLY) {
        return false;
      } else if (attempts < SPINS_BEFORE_PARKING) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(PARK_NANOS); // The holder may be waiting for this very core.
      }
    }
  }

  /** Takes the latch if the node has that version. The caller ends it by storing the word. */
  final boolean tryLatchBriefly(long version) {
    return version > 0 && WORD.compareAndSet(this, version, LATCHED_BRIEFLY);
  }

  final void unlatch() {
    WORD.setRelease(this, version());
  }

  /** Gives up the latch for good. */
  final void kill() {
    WORD.setRelease(this, DEAD);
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
}
