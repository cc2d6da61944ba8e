package dev.latchkey.internal.near;

import dev.latchkey.internal.copy.Copier;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredEntry;
import org.jspecify.annotations.Nullable;

/** An entry of the shared store, as this JVM keeps it. Moments are by {@link System#nanoTime}. */
final class NearCopy<K, V> implements Packed<V> {
  /** What this object adds to the weight of its value. */
  private static final int BYTES = 72;

  final K key;
  final NearLease lease;
  final long expiresAt;
  final long version;
  final long deadline;
  final long ceiling;
  final boolean fixed;

  /** What the copier has made of the value, or without a copier the store's own {@link Packed}. */
  private final Object stored;

  private final @Nullable Copier copier;
  private final int weight;

  /** What {@link AccessReports} has yet to tell the store, if anything. */
  volatile AccessReports.@Nullable Report report;

  NearCopy(
      StoredEntry<V> entry, Terms<K> terms, Object stored, int weight, @Nullable Copier copier) {
    this.key = terms.key();
    this.lease = terms.lease();
    this.expiresAt = terms.expiresAt();
    this.version = entry.version();
    this.deadline = entry.deadline();
    this.ceiling = terms.ceiling();
    this.fixed = terms.fixed();
    this.stored = stored;
    this.copier = copier;
    this.weight = (int) Math.min(Integer.MAX_VALUE, (long) weight + BYTES);
  }

  boolean isUsableAt(long now) {
    return lease.covers(now) && expiresAt - now > 0;
  }

  @Override
  @SuppressWarnings("unchecked") // As the field says.
  public V unpack() {
    return copier == null ? ((Packed<V>) stored).unpack() : (V) copier.copyOut(stored);
  }

  @Override
  public int weight() {
    return weight;
  }
}
