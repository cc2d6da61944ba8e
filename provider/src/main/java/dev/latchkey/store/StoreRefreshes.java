package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * What a {@link Store} does for {@code refresh-after-write}: it knows how old an entry is, and lets
 * one caller at a time reload it. The new value arrives as an ordinary {@link Write} that {@link
 * Write#isReload is a reload}.
 *
 * <p>A store that wraps another and keeps its versions can hand out the other's part unchanged.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface StoreRefreshes<K, V> {
  /**
   * A shortcut for {@link StoreReads#get} of an entry that is not due. A store may always decline.
   *
   * @return null if the caller must use {@link StoreReads#read} and {@link #isDue}
   */
  default @Nullable V getIfFresh(K key, long onAccess) {
    return null;
  }

  /** Returns whether it is worth trying to {@link #claim} an entry. It makes no request. */
  boolean isDue(K key, StoredEntry<V> entry);

  /**
   * Claims the reload of an entry for {@code span}, and waits for nobody.
   *
   * @return null if the entry is gone, locked or of another version, or if it is not yet time
   */
  @Nullable RefreshClaim claim(K key, long version, long span);

  /**
   * Returns the longest span for which a claim should be made or renewed, so that one whose JVM has
   * died ends soon; or {@link Expiry#NEVER} if the store dies with it.
   */
  long lease();
}
