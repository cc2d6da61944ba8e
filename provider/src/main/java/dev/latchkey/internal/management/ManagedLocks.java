package dev.latchkey.internal.management;

import dev.latchkey.locking.LockInfo;
import java.util.List;

/**
 * A cache's locks, as far as its MBean needs them.
 *
 * @param <K> the type of keys
 */
public interface ManagedLocks<K> {
  /** Returns up to that many, oldest first. */
  List<LockInfo<K>> list(int max);

  /** Ends the key's lock if it has that token, and returns whether it did. */
  boolean breakLock(K key, long token);
}
