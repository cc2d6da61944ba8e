package dev.latchkey.store;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of a shared {@link Store} that lets this JVM keep copies of its entries. The store
 * promises that before any JVM's change to a copied entry returns, the copy has been {@linkplain
 * Copies#drop dropped} or its {@link NearLease} has run out. Moments are by {@link NearClock}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface NearSource<K, V> {
  /** Sets what has the copies. Call it once, before the first {@link #fill}. */
  void invalidateIn(Copies<K> copies);

  /**
   * Does what {@link StoreReads#readAll} does, and asks to keep the entries. A key can be dropped
   * before this returns, and its entry must not be kept then.
   */
  List<@Nullable Fill<K, V>> fill(List<K> keys, long onAccess);

  /** Applies access expiry after the fact: each entry is to live at least until that moment. */
  void extend(Map<K, Long> moments);

  /**
   * The copies in this JVM. No method blocks.
   *
   * @param <K> the type of keys
   */
  interface Copies<K> {
    /** Drops a key's copy, and refuses any that is on its way. */
    void drop(K key);

    /** Hears that a lease has ended, so that its copies can be freed. */
    void leaseEnded();
  }

  /**
   * An entry that was read.
   *
   * @param terms null if it must not be kept
   * @param <K> the type of the key
   * @param <V> the type of the value
   */
  record Fill<K, V>(StoredEntry<V> entry, @Nullable Terms<K> terms) {}

  /**
   * How long a copy may be used.
   *
   * @param key equal to the caller's key, and shares nothing mutable with it
   * @param expiresAt a moment no later than the entry's deadline
   * @param fixed whether access expiry leaves that deadline alone
   * @param ceiling the latest deadline that access expiry can set, in nanoseconds since the epoch
   * @param <K> the type of the key
   */
  record Terms<K>(K key, NearLease lease, long expiresAt, boolean fixed, long ceiling) {}
}
