package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import org.jspecify.annotations.Nullable;

/** A hold on a row. */
final class HeapHold<K, V> extends Claim implements Hold<K, V> {
  final Hold.Kind kind;
  final K key;

  /** The same thread's cancelled hold that this one interrupts, and that goes on afterwards. */
  final @Nullable HeapHold<K, V> outer;

  /** The version of the entry that it began on, if there was one. */
  final long version;

  /** When a tag had last been removed as this began. */
  final long latestTagStamp;

  /** The claims that this began with, if it began on a row that had none. */
  @Nullable RowClaims<K, V> firstClaims;

  /** Where it began in place, if it did. The entry may have moved since. */
  @Nullable Shard<K, V> shard;

  int row;

  /** A new row may give the key a salt. */
  long keyBits;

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
      K key,
      long keyBits,
      Hold.Kind kind,
      @Nullable V stored,
      int weight,
      long version,
      long deadline,
      long now,
      @Nullable RowClaims<K, V> others) {
    Lease<K> lease = others == null ? null : others.lease;
    this.holds = holds;
    this.latestTagStamp = holds.tagStamps.latest();
    this.key = key;
    this.keyBits = keyBits;
    this.outer = others == null ? null : others.hold;
    this.kind = kind;
    this.owner = kind == Hold.Kind.ASYNC_LOAD ? null : Thread.currentThread();
    this.stored = stored;
    this.weight = weight;
    this.version = version;
    this.deadline = deadline;
    this.overdue = stored != null && deadline <= now;
    this.remainingLease = lease == null || kind == Hold.Kind.UNDER_LOCK ? 0 : lease.remaining(now);
  }

  /** Returns the claims for a row that has none, with this hold as the only one. */
  RowClaims<K, V> claimAlone() {
    var claims = new RowClaims<K, V>();
    claims.hold = this;
    claims.undisturbed = true;
    firstClaims = claims;
    return claims;
  }

  StoredKey<K> storedKey() {
    return new StoredKey<>(key, keyBits);
  }

  boolean isOwnedByCaller() {
    return owner == Thread.currentThread();
  }

  /** Cancels this hold, and ends it if it is a load. The caller has the row's latch. */
  void cancel(RowClaims<K, V> claims) {
    cancelled = true;
    if (kind.isLoad()) {
      claims.hold = null;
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
