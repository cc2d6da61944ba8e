package dev.latchkey.internal.near;

import dev.latchkey.internal.copy.Copier;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredEntry;
import javax.cache.CacheException;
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

  /** Saves a hit the look at the value itself, which is one more miss in the processor's cache. */
  private final boolean immutable;

  /** What {@link AccessReports} has yet to tell the store, if anything. */
  volatile AccessReports.@Nullable Report report;

  /** Decodes the entry. */
  NearCopy(StoredEntry<V> entry, Terms<K> terms, Copier copier) {
    key = terms.key();
    lease = terms.lease();
    expiresAt = terms.expiresAt();
    version = entry.version();
    deadline = entry.deadline();
    ceiling = terms.ceiling();
    fixed = terms.fixed();
    V value = entry.value().unpack();
    Copier.Copy copy = tryCopy(value, copier);
    this.copier = copy == null ? null : copier;
    stored = copy == null ? entry.value() : copy.value();
    immutable = copy != null && copy.value() == value;
    long bytes = (long) BYTES + (copy == null ? entry.value().weight() : copy.weight());
    weight = (int) Math.min(Integer.MAX_VALUE, bytes);
  }

  boolean isUsableAt(long now) {
    return lease.covers(now) && expiresAt - now > 0;
  }

  @Override
  @SuppressWarnings("unchecked") // As the field says.
  public V unpack() {
    if (immutable) {
      return (V) stored;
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
