package dev.latchkey.internal.heap;

import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a {@link HeapTier}. It is the table's node itself, and is added once at most.
 *
 * <p>A hit spends most of its time waiting for memory. The JVM lays a class's fields out before
 * those of its subclasses, so those that every hit reads are here, next to the node's key.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public abstract non-sealed class TierEntry<K, V> extends Node<K, Object> {
  private final long expiresAt;
  private final NearLease lease;
  private final @Nullable V immutableValue;

  /** Creates an entry for that tier, with its value if every caller can be given that object. */
  protected TierEntry(HeapTier<K, ?> tier, Terms<K> terms, @Nullable V immutableValue) {
    super(terms.key(), terms.key().hashCode(), tier.weigh(terms.key()));
    this.expiresAt = terms.expiresAt();
    this.lease = terms.lease();
    this.immutableValue = immutableValue;
  }

  /** Returns the key, which shares nothing mutable with a caller's. */
  public final K key() {
    return key;
  }

  /** Returns {@link Terms#expiresAt}. */
  public final long expiresAt() {
    return expiresAt;
  }

  /** Returns whether its terms allow a hit at that moment. */
  public final boolean isUsableAt(long moment) {
    return lease.covers(moment) && expiresAt - moment > 0;
  }

  /** Returns the value if it needs no copy. */
  protected final @Nullable V immutableValue() {
    return immutableValue;
  }

  final boolean hasLostLease() {
    return lease.hasEnded();
  }
}
