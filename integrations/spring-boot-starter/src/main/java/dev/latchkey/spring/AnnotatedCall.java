package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodReload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * One call of an annotated method. Spring's {@code Cache} cannot say which put belongs to which
 * miss, or when a method began. But Spring resolves its caches anew for each call and operation, so
 * each gets an {@link AnnotatedCache} of its own, and those share this object. It is found through
 * the thread only while Spring resolves them, so a put may come later and on any thread.
 *
 * <p>If the method returns a future or a publisher, no thread may wait for a store. The call's
 * changes then form a chain of futures. The method waits for those that come before it, and its
 * result for the rest.
 */
final class AnnotatedCall implements CacheOperationInvoker {
  private static final ThreadLocal<@Nullable AnnotatedCall> RESOLVING = new ThreadLocal<>();
  private static final CompletableFuture<?> NO_CHANGES = completedFuture(null);

  final AnnotationFailures failures;

  private final TagScan tags;
  private final CacheOperationInvoker method;
  private final @Nullable Class<?> returnType;
  private final boolean reactiveTransactions;
  private final Thread caller = Thread.currentThread();

  // Not volatile, to keep hits cheap: the steps of a call follow each other, and a future or a
  // subscription lies between any two that are on different threads.
  private @Nullable AnnotatedCache lastView;
  private @Nullable TagEviction tagEviction;
  private @Nullable CacheTransaction transaction;
  private boolean callerHasTransaction;
  private boolean async;
  private CompletableFuture<?> changes = NO_CHANGES;
  private @Nullable CompletableFuture<@Nullable Void> subscription;
  private @Nullable CompletableFuture<Boolean> missedLate;
  private @Nullable AnnotatedRefresh refresh;
  private volatile boolean hasSubscriber;
  private boolean begun;
  private long beganNanoTime;
  private boolean committedInside;
  private boolean rolledBackInside;
  private @Nullable Object returned;
  private @Nullable ThrowableWrapper thrown;
  private boolean thrownToCaller;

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
    this.tags = tags;
    this.reactiveTransactions = reactiveTransactions;
  }

  /** Makes this the thread's call, and returns the one to pass to {@link #leave}. */
  @Nullable AnnotatedCall enter() {
    AnnotatedCall outer = RESOLVING.get();
    RESOLVING.set(this);
    return outer;
  }

  /**
   * Ends Spring's part of the call. If the method had a transaction of its own, readers could cache
   * old rows between an early eviction and the commit, so that eviction is made again.
   */
  void leave(@Nullable AnnotatedCall outer) {
    RESOLVING.set(outer);
    if (committedInside) {
      repeatEarlyEvictions();
    }
    if (!async) {
      endRefresh();
    }
  }

  private void repeatEarlyEvictions() {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      view.repeatEarlyEviction();
    }
    if (tagEviction != null) {
      tagEviction.repeatEarlyEviction();
    }
  }

  /** Returns whether this call has itself stored a value under that key. */
  boolean hasStored(SpringCache cache, Object key) {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      if (view.hasStored(cache, key)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the caches of one operation, with Latchkey's as the thread's call sees them.
   *
   * @param loads whether the operation's put only fills a miss
   */
  static Collection<? extends Cache> viewsOf(
      Collection<? extends Cache> caches,
      CacheOperationInvocationContext<?> context,
      boolean loads) {
    AnnotatedCall call = RESOLVING.get();
    if (call == null) {
      return caches;
    } else if (caches.size() == 1) {
      return List.of(call.viewOf(caches.iterator().next(), context, loads));
    }
    List<Cache> views = new ArrayList<>(caches.size());
    Cache previous = null;
    for (Cache cache : caches) {
      Cache view = call.viewOf(cache, context, loads);
      if (previous instanceof AnnotatedCache own) {
        own.nextOfOperation = view;
      }
      views.add(view);
      previous = view;
    }
    return views;
  }

  /** Returns what the thread's call has in place of a cache for its {@link CacheEvictTags}. */
  static Cache evictingTags(CacheOperationInvocationContext<CacheOperation> context) {
    AnnotatedCall call = requireNonNull(RESOLVING.get());
    call.joinTransaction(/* loads= */ false);
    call.tagEviction = new TagEviction(call, context, call.tags);
    return call.tagEviction;
  }

  /** Returns Spring's result, with whatever is still to be added to it. */
  @Nullable Object following(@Nullable Object result) {
    return tagEviction == null ? result : tagEviction.following(result);
  }

  private Cache viewOf(Cache cache, CacheOperationInvocationContext<?> context, boolean loads) {
    SpringCache own = SpringCache.behind(cache);
    if (own == null) {
      return cache;
    }
    own.methods.declare(context.getMethod(), context.getTarget().getClass());
    joinTransaction(loads);
    TagExpressions given =
        context.getOperation() instanceof CacheEvictOperation ? null : tags.givenBy(context);
    lastView =
        new AnnotatedCache(
            given == null ? own : own.tagging(given, context), this, loads, lastView);
    return lastView;
  }

  private void joinTransaction(boolean loads) {
    if (!usesOurCaches() || (loads && transaction == null)) {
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

  private boolean usesOurCaches() {
    return lastView != null || tagEviction != null;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It stands in for the method's own future.
  public @Nullable Object invoke() {
    if (!async) {
      return run();
    } else if (isUpToDate()) {
      return runOnce();
    } else if (declaresPublisher()) {
      return ReactorResults.after(changes, requireNonNull(returnType), this::runOnce);
    }
    return changes.thenCompose(unused -> (CompletionStage<?>) runOnce());
  }

  /** Several subscribers may ask, and the advice inside ours runs only on the first occasion. */
  private synchronized @Nullable Object runOnce() {
    if (thrown != null) {
      throw thrown;
    }
    return begun ? returned : run();
  }

  private @Nullable Object run() {
    beganNanoTime = System.nanoTime();
    begun = true;
    try {
      returned = refresh == null ? method.invoke() : refresh.invoke(method, returnType);
    } catch (ThrowableWrapper e) {
      thrown = e;
      thrownToCaller = isOnCallersThread();
      throw e;
    } finally {
      boolean committed =
          OptionalLibraries.TRANSACTIONS && ThreadTransaction.hasCommittedSince(beganNanoTime);
      committedInside = committed && isOnCallersThread();
      if (committed && !equals(RESOLVING.get())) {
        repeatEarlyEvictions(); // The method had to wait, so it is too late for leave to do this.
      }
    }
    rolledBackInside =
        OptionalLibraries.TRANSACTIONS && ThreadTransaction.hasRolledBackSince(beganNanoTime);
    if (usesOurCaches() && returnType != null && returned != null && !async) {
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
    if (!begun && !async) {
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
    return !async || (callerHasTransaction && isOnCallersThread());
  }

  /**
   * Returns what the caller gets in place of Spring's future or publisher.
   *
   * @param again has Spring process the call's annotations once more
   */
  @Nullable Object completing(@Nullable Object result, Supplier<@Nullable Object> again) {
    if (thrownToCaller) {
      throw requireNonNull(thrown);
    } else if (result instanceof CompletableFuture<?> future) {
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

  /**
   * Notes that a load with {@code sync} has an answer. If the method threw, that is the old value,
   * which does not make up for an error that Spring has wrapped.
   */
  void answered() {
    if (thrown != null && thrown.getOriginal() instanceof Error) {
      throw thrown;
    } else if (thrownToCaller
        && requireNonNull(thrown).getOriginal() instanceof InterruptedException) {
      caller.interrupt();
    }
    thrownToCaller = false;
  }

  boolean onlyLoads() {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      if (!view.loads) {
        return false;
      }
    }
    return tagEviction == null;
  }

  boolean isAsync() {
    return async;
  }

  boolean hasBegun() {
    return begun;
  }

  /** Returns when the method began, or the present if it has yet to. */
  long beganNanoTime() {
    return begun ? beganNanoTime : System.nanoTime();
  }

  /** Returns whether the method committed a transaction of its own, inside the cache's advice. */
  boolean committedInside() {
    return committedInside;
  }

  /** Returns whether the method rolled back a transaction of its own, and still returned. */
  boolean rolledBackInside() {
    return rolledBackInside;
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

  private boolean isOnCallersThread() {
    return caller.equals(Thread.currentThread());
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
