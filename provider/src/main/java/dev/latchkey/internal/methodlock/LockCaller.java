package dev.latchkey.internal.methodlock;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the framework knows of a call's origin.
 *
 * @param scope the locks of the methods that the call is nested in
 * @param transaction the transaction that it is made in, or null
 * @param waits whether an asynchronous method's caller waits for the lock, because the method needs
 *     something that is bound to its thread
 * @param resumer runs what follows a wait that took place on another thread
 */
public record LockCaller(
    LockScope scope, @Nullable TransactionLocks transaction, boolean waits, Executor resumer) {

  /** Returns another share in a lock that the caller has on that key, or null. */
  @Nullable LockShare reenter(LockCache cache, Object key) {
    for (LockShare outer : scope.shares()) {
      LockShare share = outer.another(cache, key);
      if (share != null) {
        return share;
      }
    }
    return transaction == null ? null : transaction.share(cache, key);
  }

  <T extends @Nullable Object> CompletableFuture<T> resumeAfter(CompletableFuture<T> future) {
    return future.isDone() ? future : future.whenCompleteAsync((result, failure) -> {}, resumer);
  }
}
