package dev.latchkey;

/** Where a cache keeps its entries. */
public enum CacheStore {
  /** In the store that {@code latchkey.store} names. */
  MANAGER,

  /** On this JVM's heap, with its locks and its feed, even if the manager's store is shared. */
  HEAP
}
