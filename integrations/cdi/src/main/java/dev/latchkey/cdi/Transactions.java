package dev.latchkey.cdi;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.methodlock.TransactionLocks;
import org.jspecify.annotations.Nullable;

/** Finds the calling thread's transaction. It keeps JTA's types from the rest of the module. */
interface Transactions {
  /**
   * Stands for a transaction that will not tell us of its end, as after a timeout. Since this one
   * has been rolled back, nothing is cached under it, and its puts are evictions.
   */
  CacheTransaction UNFOLLOWED = rolledBack();

  @Nullable CacheTransaction current();

  /** Returns null outside a transaction, and in one that can only roll back. */
  default @Nullable TransactionLocks currentLocks() {
    return null;
  }

  private static CacheTransaction rolledBack() {
    var transaction = new CacheTransaction(System.nanoTime(), /* readOnly= */ false);
    transaction.end(/* committed= */ false);
    return transaction;
  }
}
