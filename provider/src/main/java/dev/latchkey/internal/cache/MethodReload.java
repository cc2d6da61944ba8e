package dev.latchkey.internal.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.cache.CacheTransaction.Action;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a lookup gives the one call of an annotated method that is to refresh an entry. The call
 * runs its method as after a miss, inside {@link #around}. If its framework calls the method, it
 * ends this with {@link #complete}, {@link #recover} or {@link #abandon}.
 */
public final class MethodReload implements LoadTicket<Object> {
  private static final long TIME_TO_START_NANOS = SECONDS.toNanos(1);

  private final MethodCache methods;
  private final CacheRuntime<Object, Object> cache;
  private final Reload<Object, Object> reload;
  private final @Nullable CacheTransaction transaction;

  MethodReload(
      MethodCache methods,
      CacheRuntime<Object, Object> cache,
      Reload<Object, Object> reload,
      @Nullable CacheTransaction transaction) {
    this.methods = methods;
    this.cache = cache;
    this.reload = reload;
    this.transaction = transaction;
  }

  /**
   * Replaces the entry, now or when the transaction commits. Null stands for a result that is not
   * to be cached. That removes the entry, and so does a result that cannot be stored.
   */
  @Override
  public boolean complete(@Nullable Object value) {
    Write<Object> write;
    try {
      write = reload.writing(value);
    } catch (RuntimeException e) {
      FailureCollector.closeAfter(e, () -> complete(null));
      throw e;
    }
    if (transaction == null || !isDeferred()) {
      return commit(write, transaction == null ? reload.watch : transaction.began);
    }
    transaction.afterEnd(this::abandon);
    return value == null
        ? transaction.add(methods, reload.storedKey, Action.EVICT, null)
        : transaction.addLoad(methods, reload.storedKey, write, reload.watch.nanoTime());
  }

  /**
   * Notes that the method failed, and returns the old value for its caller.
   *
   * @return null if the caller must get the failure: it is an {@code Error}, or the call is in a
   *     transaction that can write, which would otherwise commit what the method left half done
   */
  public @Nullable Object recover(Throwable failure) {
    reload.fail(failure);
    return failure instanceof Error || isDeferred() ? null : reload.oldValue();
  }

  /** Leaves the entry to a later call, unless this one has dealt with it. It never waits. */
  public void abandon() {
    reload.backOff();
  }

  /** Abandons soon unless the method has started, as a publisher may never get a subscriber. */
  public void abandonUnless(BooleanSupplier started) {
    Runnable check =
        () -> {
          if (!started.getAsBoolean()) {
            abandon();
          }
        };
    var unused = cache.threads.schedule(check, TIME_TO_START_NANOS);
  }

  /**
   * Runs the method and ends this reload. Returns the method's result, or if it fails the old
   * value.
   *
   * @param onFailure hears of a failure of the cache
   */
  public @Nullable Object around(
      Callable<@Nullable Object> method, Consumer<RuntimeException> onFailure) throws Exception {
    Object result;
    try {
      result = method.call();
    } catch (Throwable e) {
      Object old = recover(e);
      if (old == null) {
        throw e;
      } else if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return old;
    }
    return keep(result, onFailure);
  }

  /** Does the same for the future of a method that has just been started, and never waits. */
  public CompletableFuture<@Nullable Object> around(
      CompletableFuture<@Nullable Object> method, Consumer<RuntimeException> onFailure) {
    return Futures.<@Nullable Object, @Nullable Object>handleCompose(
        method,
        (result, failure) -> {
          if (failure == null) {
            return methods.<@Nullable Object>withoutBlocking(() -> keep(result, onFailure));
          }
          Object old = recover(failure);
          return old == null ? method : CompletableFuture.<@Nullable Object>completedFuture(old);
        });
  }

  private boolean isDeferred() {
    return transaction != null && transaction.defers();
  }

  private @Nullable Object keep(@Nullable Object result, Consumer<RuntimeException> onFailure) {
    try {
      complete(result);
    } catch (RuntimeException e) {
      onFailure.accept(e);
    }
    return result;
  }

  private boolean commit(Write<Object> write, Watch since) {
    long start = cache.statistics.start(CacheStatistics.PUT);
    boolean stored = reload.commit(write, since);
    if (stored && write.value() != null) {
      methods.loads.countPut(start);
    }
    return stored;
  }
}
