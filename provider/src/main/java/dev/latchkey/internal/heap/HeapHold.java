package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import org.jspecify.annotations.Nullable;

/** A hold on a node. */
final class HeapHold<K, V> extends Claim implements Hold<K, V> {
  final Hold.Kind kind;

  /** The node when the hold began. It may since have been replaced by one with a deadline. */
  final Node<K, V> node;

  /** The same thread's cancelled hold that this one interrupts, and that goes on afterwards. */
  final @Nullable HeapHold<K, V> outer;

  /** The version of the entry that it began on, if there was one. */
  final long version;

  /** When a tag had last been removed as this began. */
  final long latestTagStamp;

  /** The claims that this began with, if it began on a node that had none. */
  @Nullable NodeClaims<K, V> firstClaims;

  private final HeapHolds<K, V> holds;
  private final @Nullable Thread owner;

  // The entry, in parts, since most holders never ask for it whole.
  private final @Nullable V stored;
  private final int weight;
  private final long deadline;

  private final boolean overdue;
  private final long remainingLease;
  private volatile boolean cancelled;

  HeapHold(
      HeapHolds<K, V> holds,
      Node<K, V> node,
      Hold.Kind kind,
      @Nullable V stored,
      long version,
      long deadline,
      long now,
      @Nullable NodeClaims<K, V> others) {
    Lease<K> lease = others == null ? null : others.lease;
    this.holds = holds;
    this.latestTagStamp = holds.tagStamps.latest();
    this.node = node;
    this.outer = others == null ? null : others.hold;
    this.kind = kind;
    this.owner = kind == Hold.Kind.ASYNC_LOAD ? null : Thread.currentThread();
    this.stored = stored;
    this.weight = node.valueWeight();
    this.version = version;
    this.deadline = deadline;
    this.overdue = stored != null && deadline <= now;
    this.remainingLease = lease == null || kind == Hold.Kind.UNDER_LOCK ? 0 : lease.remaining(now);
  }

  /** Returns the claims for a node that has none, with this hold as the only one. */
  NodeClaims<K, V> claimAlone() {
    var claims = new NodeClaims<K, V>();
    claims.hold = this;
    claims.undisturbed = true;
    firstClaims = claims;
    return claims;
  }

  boolean isOwnedByCaller() {
    return owner == Thread.currentThread();
  }

  /** Cancels this hold, and ends it if it is a load. The caller has the node's latch. */
  void cancel(Node<K, V> latched) {
    cancelled = true;
    if (kind.isLoad()) {
      latched.ensureClaims().hold = null;
      end();
    }
  }

  @Override
  public @Nullable StoredEntry<V> entry() {
    return stored == null
        ? null
        : new StoredEntry<>(new Kept<>(stored, weight, holds.copier), version, deadline);
  }

  @Override
  public boolean found() {
    return stored != null;
  }

  @Override
  public @Nullable V value() {
    return stored == null ? null : holds.copier.handOut(stored);
  }

  @Override
  public boolean isOverdue() {
    return overdue;
  }

  @Override
  public long remainingLease() {
    return remainingLease;
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public Outcome<V> commit(Write<V> write, ChangeSink<K, V> sink) {
    return holds.commit(this, write, sink);
  }

  /** Commits a put in place, or declines and changes nothing. */
  boolean tryUpdate(V value, int newWeight, Expiry expiry) {
    boolean updated = holds.updateInPlace(this, value, newWeight, expiry) != 0;
    if (updated) {
      ended = true; // No other call has met it, so nobody waits.
    }
    return updated;
  }

  /** If this fails, the hold is still marked as ended, and the next call on the key removes it. */
  @Override
  public void close() {
    if (!hasEnded()) {
      try {
        holds.release(this);
      } catch (OutOfMemoryError e) {
        // The caller may be throwing this very object, which cannot be its own suppressed error.
      } finally {
        ended = true;
        signalAll();
      }
      stepAside();
    }
  }
}
