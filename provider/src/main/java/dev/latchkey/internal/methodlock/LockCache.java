package dev.latchkey.internal.methodlock;

import dev.latchkey.internal.cache.AsyncLocks;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.store.CacheErrors;

/** An open cache, with both ways to lock its keys. */
record LockCache(LockingCache<Object, Object> locks, AsyncLocks<Object, Object> async) {
  @SuppressWarnings("ReferenceEquality") // A manager has one object for each open cache.
  boolean isSameAs(LockCache other) {
    return locks == other.locks;
  }

  String about(Object key) {
    return new CacheErrors(locks.getName()).about(key);
  }
}
