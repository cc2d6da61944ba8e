package dev.latchkey.internal.near;

import dev.latchkey.internal.copy.Copier;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredEntry;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** An entry of the shared store, as this JVM keeps it. */
final class NearCopy<K, V> implements Packed<V> {
  /** This object takes 80 bytes, and its report 24. */
  private static final int BYTES = 104;

  private final long expiresAt;
  private final NearLease lease;

  /** The value, if every caller can be given that object. */
  private final @Nullable V immutable;

  private final K key;

  final long storedVersion;
  final long storedDeadline;
  final long ceiling;
  final boolean fixed;

  /** What the copier has made of the value, or without a copier the store's own {@link Packed}. */
  private final Object stored;

  private final @Nullable Copier copier;
  private final int weight;

  /** What {@link AccessReports} has yet to tell the store, if anything. */
  volatile AccessReports.@Nullable Report report;

  private NearCopy(
      StoredEntry<V> entry, Terms<K> terms, V value, Copier.@Nullable Copy copy, Copier copier) {
    key = terms.key();
    expiresAt = terms.expiresAt();
    lease = terms.lease();
    immutable = copy != null && copy.value() == value ? value : null;
    storedVersion = entry.version();
    storedDeadline = entry.deadline();
    ceiling = terms.ceiling();
    fixed = terms.fixed();
    this.copier = copy == null ? null : copier;
    stored = copy == null ? entry.value() : copy.value();
    long bytes = (long) BYTES + (copy == null ? entry.value().weight() : copy.weight());
    weight = (int) Math.min(Integer.MAX_VALUE, bytes);
  }

  static <K, V> NearCopy<K, V> decode(StoredEntry<V> entry, Terms<K> terms, Copier copier) {
    V value = entry.value().unpack();
    return new NearCopy<>(entry, terms, value, tryCopy(value, copier), copier);
  }

  /** Returns the key, which shares nothing mutable with a caller's. */
  K key() {
    return key;
  }

  /** Returns {@link Terms#expiresAt}. */
  long expiresAt() {
    return expiresAt;
  }

  /** Returns whether its terms allow a hit at that moment. */
  boolean isUsableAt(long moment) {
    return lease.covers(moment) && expiresAt - moment > 0;
  }

  boolean hasLostLease() {
    return lease.hasEnded();
  }

  @Override
  @SuppressWarnings("unchecked") // As the field says.
  public V unpack() {
    if (immutable != null) {
      return immutable;
    }
    return copier == null ? ((Packed<V>) stored).unpack() : (V) copier.copyOut(stored);
  }

  @Override
  public int weight() {
    return weight;
  }

  private static Copier.@Nullable Copy tryCopy(Object value, Copier copier) {
    try {
      return copier.copyIn(value);
    } catch (CacheException onlyItsCodecCanMakeOne) {
      return null;
    }
  }
}
