package dev.latchkey.store;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes to a {@link Store} that need no user code. The package's description says how each
 * meets locks and holds.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreWrites<K, V> {
  /** The version with which {@link #touch} takes whichever entry it finds. */
  long ANY_VERSION = 0;

  /**
   * Puts a value into the form that this store keeps. This step is apart from {@link #write} so
   * that a value that cannot be stored fails before the cache's writer has run.
   */
  Packed<V> pack(V value);

  /** Puts or deletes. The token is checked first, then the condition, then another's lock. */
  Outcome<V> write(K key, Write<V> write, ChangeSink<K, V> sink);

  /**
   * Does the same if that needs no waiting and no change has to be reported. A store may always
   * decline.
   *
   * @return the outcome, or null, with nothing changed, if the caller must use {@link #write}
   */
  default @Nullable Outcome<V> tryWrite(K key, Write<V> write) {
    return null;
  }

  /**
   * Packs a value and puts it with no condition. Only the outcome's status counts, so that a store
   * need not allocate one.
   */
  default Outcome<V> put(K key, V value, Expiry expiry, ChangeSink<K, V> sink) {
    return write(key, Write.put(pack(value), expiry), sink);
  }

  /** Does the same for an absent key only. The outcome also says whether it was found. */
  default Outcome<V> putIfAbsent(K key, V value, Expiry expiry, ChangeSink<K, V> sink) {
    return write(key, Write.put(pack(value), expiry).ifAbsent(), sink);
  }

  /** Does the same for a delete. */
  default Outcome<V> remove(K key, ChangeSink<K, V> sink) {
    return write(key, Write.delete(), sink);
  }

  /**
   * Packs a value and {@linkplain Hold#commit commits} one of this store's holds with it. As with
   * {@link #put}, only the outcome's status counts.
   */
  default Outcome<V> putHeld(Hold<K, V> hold, V value, Expiry expiry, ChangeSink<K, V> sink) {
    return hold.commit(Write.put(pack(value), expiry), sink);
  }

  /**
   * A shortcut for the commonest write, with no request or outcome to allocate: an unconditional
   * put of a key that is neither locked nor held. A store may always decline.
   *
   * @return false, with nothing changed, if the caller must use {@link #write}
   */
  default boolean tryPut(K key, Packed<V> value, Expiry expiry) {
    return false;
  }

  /**
   * A shortcut likewise for replacing the very object that the store has, which needs no {@code
   * equals}. That is the object that a get returned, unless the store made a copy for it.
   *
   * @return false, with nothing changed, if the caller must compare the values itself
   */
  default boolean tryReplace(K key, V same, Packed<V> value, Expiry expiry) {
    return false;
  }

  /** Applies each write to the key at its index, and returns the outcomes in the same order. */
  default List<Outcome<V>> writeAll(List<K> keys, List<Write<V>> writes, ChangeSink<K, V> sink) {
    List<Outcome<V>> outcomes = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      outcomes.add(write(keys.get(i), writes.get(i), sink));
    }
    return outcomes;
  }

  /**
   * Fixes an entry's lifetime.
   *
   * @param version the version that the entry must have, or {@link #ANY_VERSION}
   * @return {@code DONE}; {@code UNMET} if the key is absent or has another version; or else {@code
   *     LOCKED}
   */
  Outcome<V> touch(K key, long version, long lifetime);

  /**
   * Starts to delete every key that has an entry or a claim.
   *
   * @param leaveEntries whether to leave every entry whose key can be read to the caller, who has a
   *     writer to ask first
   */
  RemovalPass<K, V> removeAll(boolean leaveEntries);

  /**
   * Removes every entry, ends every lock and cancels every hold. No sink hears of it, and the
   * readers of changes meet a gap.
   */
  void clear();
}
