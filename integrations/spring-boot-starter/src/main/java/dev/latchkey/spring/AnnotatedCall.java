package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodReload;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * One call of an annotated method. Spring's {@code Cache} cannot say which put belongs to which
 * miss, or when a method began, so the call's {@link CallCaches} share this object.
 *
 * <p>If the method returns a future or a publisher, no thread may wait for a store. The call's
 * changes then form a chain of futures. The method waits for those that come before it, and its
 * result for the rest.
 */
final class AnnotatedCall implements CacheOperationInvoker {
  private static final CompletableFuture<?> NO_CHANGES = completedFuture(null);

  final AnnotationFailures failures;
  final CallCaches caches;
  final MethodRun run = new MethodRun();

  private final CacheOperationInvoker method;
  private final @Nullable Class<?> returnType;
  private final boolean reactiveTransactions;

  // Not volatile, to keep hits cheap: the steps of a call follow each other, and a future or a
  // subscription lies between any two that are on different threads.
  private @Nullable CacheTransaction transaction;
  private boolean callerHasTransaction;
  private boolean async;
  private CompletableFuture<?> changes = NO_CHANGES;
  private @Nullable CompletableFuture<@Nullable Void> subscription;
  private @Nullable CompletableFuture<Boolean> missedLate;
  private @Nullable AnnotatedRefresh refresh;
  private volatile boolean hasSubscriber;

  /**
   * Creates a call.
   *
   * @param returnType null if Spring takes a future for an ordinary value, as JCache's annotations
   *     do
   * @param reactiveTransactions whether a subscriber may bring a transaction
   */
  AnnotatedCall(
      CacheOperationInvoker method,
      @Nullable Class<?> returnType,
      AnnotationFailures failures,
      TagScan tags,
      boolean reactiveTransactions) {
    this.method = method;
    this.returnType = returnType;
    this.failures = failures;
    this.caches = new CallCaches(this, tags);
    this.reactiveTransactions = reactiveTransactions;
  }

  /**
   * Ends Spring's part of the call. If the method had a transaction of its own, readers could cache
   * old rows between an early eviction and the commit, so that eviction is made again.
   *
   * @param outer what {@link CallCaches#enter} returned
   */
  void leave(@Nullable CallCaches outer) {
    CallCaches.restore(outer);
    if (run.committedInside()) {
      caches.repeatEarlyEvictions();
    }
    if (!async) {
      endRefresh();
    }
  }

  /** Call this before each cache is added to the call. */
  void joinTransaction(boolean loads) {
    if (caches.isEmpty() || (loads && transaction == null)) {
      transaction = SpringCache.joinTransaction(loads);
      callerHasTransaction = transaction != null;
      if (reactiveTransactions
          && subscription == null
          && !callerHasTransaction
          && declaresPublisher()) {
        // Nothing can be done until a subscriber says which transaction this is part of.
        async = true;
        subscription = new CompletableFuture<>();
        changes = subscription;
      }
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It stands in for the method's own future.
  public @Nullable Object invoke() {
    if (!async) {
      return runMethod();
    } else if (isUpToDate()) {
      return runOnce();
    } else if (declaresPublisher()) {
      return ReactorResults.after(changes, requireNonNull(returnType), this::runOnce);
    }
    return changes.thenCompose(unused -> (CompletionStage<?>) runOnce());
  }

  /** Several subscribers may ask, and the advice inside ours runs only on the first occasion. */
  private synchronized @Nullable Object runOnce() {
    return run.hasBegun() ? run.outcome() : runMethod();
  }

  private @Nullable Object runMethod() {
    AnnotatedRefresh due = refresh;
    Object returned;
    try {
      returned = run.run(due == null ? method : () -> due.invoke(method, returnType));
    } finally {
      if (run.committedAnywhere() && !caches.isEntered()) {
        caches.repeatEarlyEvictions(); // The method had to wait, so it is too late for leave.
      }
    }
    if (!caches.isEmpty() && returnType != null && returned != null && !async) {
      async = returned instanceof CompletableFuture || isPublisher(returned.getClass());
    }
    return returned;
  }

  /** Makes a change now if this thread may wait for the store, or else after the earlier ones. */
  void change(SpringCache cache, Runnable change) {
    change(cache.methods::withoutBlocking, change);
  }

  /** Does the same, given the way to make it on another thread. */
  void change(
      Function<Supplier<Boolean>, CompletableFuture<Boolean>> withoutBlocking, Runnable change) {
    if (!run.hasBegun() && !async) {
      async = declaresPublisher() || returnType == CompletableFuture.class;
    }
    if (mayWait()) {
      change.run();
      return;
    }
    changes =
        changes.thenCompose(
            unused ->
                withoutBlocking.apply(
                    () -> {
                      change.run();
                      return true;
                    }));
  }

  /** Starts a read for a future or publisher, after the changes so far. */
  <T extends @Nullable Object> CompletableFuture<T> read(Supplier<CompletableFuture<T>> read) {
    async = true;
    return isUpToDate() ? read.get() : changes.thenCompose(unused -> read.get());
  }

  /** A thread with a transaction waits for its database anyway, and the method must run on it. */
  boolean mayWait() {
    return !async || (callerHasTransaction && run.isOnCallersThread());
  }

  /**
   * Returns what the caller gets in place of Spring's future or publisher.
   *
   * @param again has Spring process the call's annotations once more
   */
  @Nullable Object completing(@Nullable Object result, Supplier<@Nullable Object> again) {
    run.throwIfThrownToCaller();
    if (result instanceof CompletableFuture<?> future) {
      if (isSuccess(future)) {
        endRefresh();
      }
      return isSuccess(future) && isUpToDate() ? future : afterChanges(future);
    }
    return result != null && isPublisher(result.getClass())
        ? ReactorResults.completing(this, result, again)
        : result;
  }

  private <T> CompletableFuture<T> afterChanges(CompletableFuture<T> future) {
    return future
        .whenComplete((value, failure) -> endRefresh())
        .thenCompose(value -> changes.thenApply(unused -> value))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Futures.unwrap(failure) instanceof ThrowableWrapper wrapper
                        ? wrapper.getOriginal()
                        : failure));
  }

  /** Takes the transaction of a subscriber. */
  void join(CacheTransaction subscribers) {
    if (!callerHasTransaction) {
      transaction = subscribers;
    }
  }

  /** Lets the call go ahead. A retry is not held to the failure of an earlier change. */
  void subscribed(boolean repeated) {
    hasSubscriber = true;
    if (repeated) {
      changes = changes.handle((unused, failure) -> true);
    } else if (subscription != null) {
      subscription.complete(null);
    }
  }

  /** Notes a read whose answer Spring gets through a future. */
  void readsLate(CompletableFuture<?> hit) {
    missedLate = hit.thenApply(Objects::isNull);
  }

  CompletableFuture<Boolean> missedLate() {
    return missedLate == null ? completedFuture(false) : missedLate;
  }

  CompletableFuture<?> changesMade() {
    return changes;
  }

  /** Ends the refresh, if any, once Spring's result is complete. */
  void endRefresh() {
    if (refresh != null) {
      refresh.end();
    }
  }

  /** Takes on an entry that is due, which Spring will take for a miss. */
  void refreshes(AnnotatedCache view, Object key, MethodReload reload) {
    refresh = refresh != null ? refresh : new AnnotatedRefresh(this);
    refresh.add(view, key, reload);
    if (declaresPublisher()) {
      reload.abandonUnless(() -> hasSubscriber);
    }
  }

  @Nullable AnnotatedRefresh refresh() {
    return refresh;
  }

  boolean isAsync() {
    return async;
  }

  @Nullable CacheTransaction transaction() {
    return transaction;
  }

  /** Returns the transaction unless it is a subscriber's. */
  @Nullable CacheTransaction callersTransaction() {
    return callerHasTransaction ? transaction : null;
  }

  static boolean isSuccess(CompletableFuture<?> future) {
    return future.isDone() && !future.isCompletedExceptionally();
  }

  private boolean isUpToDate() {
    return isSuccess(changes);
  }

  private boolean declaresPublisher() {
    return returnType != null && isPublisher(returnType);
  }

  static boolean isPublisher(Class<?> type) {
    return OptionalLibraries.REACTOR
        && !CompletionStage.class.isAssignableFrom(type)
        && ReactorResults.isReactive(type);
  }
}
