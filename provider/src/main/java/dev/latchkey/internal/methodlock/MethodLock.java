package dev.latchkey.internal.methodlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.AsyncLocks;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.cache.MethodCache;
import dev.latchkey.internal.methodlock.LockScope.Body;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Runs the calls of one {@link LockedMethod} under their locks. */
public final class MethodLock {
  private final LockedMethod method;
  private final Supplier<Cache<Object, Object>> opener;
  private volatile LockCache cache;

  /**
   * Opens the method's cache, and checks it.
   *
   * @param opener is asked again after the cache was closed
   * @param compositeKey the class of the framework's key for several arguments
   */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public MethodLock(
      LockedMethod method, Supplier<Cache<Object, Object>> opener, Class<?> compositeKey) {
    this.method = method;
    this.opener = opener;
    cache = open();
    Class<?> wanted = cache.locks().getConfiguration(Configuration.class).getKeyType();
    Class<?> given = method.keyType(compositeKey);
    if (!wanted.isAssignableFrom(given)
        && !given.isAssignableFrom(wanted)
        && !given.isInterface()) {
      throw new CacheException(
          "%s: its keys are %s, but cache '%s' has keys of %s."
              .formatted(method, given.getName(), method.cacheName, wanted.getName()));
    }
    LocalLocks.warnOnce(cache.locks(), "@CacheLock");
  }

  /** Runs a method that has done its work when it returns. */
  public <X extends Throwable> @Nullable Object run(
      @Nullable Object key, @Nullable TransactionLocks transaction, Body<@Nullable Object, X> body)
      throws X {
    var caller = new LockCaller(LockScope.current(), transaction, /* waits= */ true, Runnable::run);
    LockShare share = takeOnThisThread(requireKey(key), caller);
    if (share == null) {
      return method.skipped(/* async= */ false);
    }
    Object result;
    try {
      result = caller.scope().with(share).enter(body);
    } catch (Throwable e) {
      share.releaseAfter(e);
      throw e;
    }
    share.release();
    return result;
  }

  /**
   * Runs a method whose work ends with its future. If the method throws on the caller's thread, so
   * does this.
   *
   * <p>Cancelling the result keeps a method from starting. It does not reach the method's own
   * future, since that would only hide the end of work that goes on.
   */
  public <X extends Throwable> CompletableFuture<@Nullable Object> runAsync(
      @Nullable Object key, LockCaller caller, Body<@Nullable CompletionStage<?>, X> body)
      throws X {
    var result = new CompletableFuture<@Nullable Object>();
    CompletableFuture<Optional<LockShare>> taken = caller.resumeAfter(take(key, caller));
    if (taken.isDone() && !taken.isCompletedExceptionally()) {
      start(taken.join(), caller, body, result);
      return result;
    }
    var unused =
        taken.whenComplete(
            (share, refusal) -> {
              try {
                if (refusal != null) {
                  result.completeExceptionally(Futures.unwrap(refusal));
                } else {
                  start(share, caller, body, result);
                }
              } catch (Throwable ignored) {
                // The result has it, once the lock is released.
              }
            });
    return result;
  }

  /**
   * Takes a share for a framework that ties it to a subscription. It is empty if the call is to be
   * skipped.
   */
  public CompletableFuture<Optional<LockShare>> take(@Nullable Object key, LockCaller caller) {
    try {
      Object wanted = requireKey(key);
      if (caller.waits()) {
        return completedFuture(Optional.ofNullable(takeOnThisThread(wanted, caller)));
      }
      LockCache from = cache();
      LockShare nested = caller.reenter(from, wanted);
      if (nested != null) {
        return completedFuture(Optional.of(reentered(nested, caller)));
      }
      return from.async()
          .lock(from.async().snapshot(wanted), method.lease, method.maxWait)
          .handle(
              (entry, failure) -> {
                if (failure == null) {
                  return Optional.of(granted(from, entry, caller));
                } else if (Futures.unwrap(failure) instanceof EntryLockedException refusal) {
                  throwUnlessSkipping(from, wanted, refusal);
                  return Optional.empty();
                }
                throw new CompletionException(Futures.unwrap(failure));
              });
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private <X extends Throwable> void start(
      Optional<LockShare> taken,
      LockCaller caller,
      Body<@Nullable CompletionStage<?>, X> body,
      CompletableFuture<@Nullable Object> result)
      throws X {
    LockShare share = taken.orElse(null);
    if (share == null) {
      result.complete(method.skipped(/* async= */ true));
      return;
    }
    BiConsumer<@Nullable Object, @Nullable Throwable> end =
        (value, ofMethod) -> {
          var unused =
              caller
                  .resumeAfter(
                      share.releaseAsync(ofMethod == null ? null : Futures.unwrap(ofMethod)))
                  .handle(
                      (released, failure) ->
                          failure == null
                              ? result.complete(value)
                              : result.completeExceptionally(Futures.unwrap(failure)));
        };
    try {
      CompletionStage<?> work = result.isDone() ? null : caller.scope().with(share).enter(body);
      var unused = (work != null ? work : completedFuture(null)).whenComplete(end);
    } catch (Throwable e) {
      if (caller.waits()) {
        share.releaseAfter(e);
      } else {
        end.accept(null, e);
      }
      throw e;
    }
  }

  /** Returns null if the call is to be skipped. */
  private @Nullable LockShare takeOnThisThread(Object key, LockCaller caller) {
    LockCache from = cache();
    LockShare nested = caller.reenter(from, key);
    if (nested != null) {
      return reentered(nested, caller);
    }
    try {
      return granted(
          from,
          from.async().lockOnThisThread(from.async().snapshot(key), method.lease, method.maxWait),
          caller);
    } catch (EntryLockedException refusal) {
      throwUnlessSkipping(from, key, refusal);
      return null;
    }
  }

  private LockShare granted(LockCache from, LockedEntry<Object, Object> entry, LockCaller caller) {
    return joinTransaction(new LockShare(new KeptLock(method, from, entry)), caller);
  }

  private LockShare reentered(LockShare share, LockCaller caller) {
    share.lock.holdAtLeast(method.holdAtLeast);
    return joinTransaction(share, caller);
  }

  private static LockShare joinTransaction(LockShare share, LockCaller caller) {
    if (caller.transaction() != null) {
      caller.transaction().keep(share);
    }
    return share;
  }

  private void throwUnlessSkipping(LockCache from, Object key, EntryLockedException refusal) {
    if (!method.skips) {
      throw new EntryLockedException(
          "%s did not run. %s was still locked after %d ms. Retry, or give @CacheLock a longer maxWait or ifLocked = SKIP."
              .formatted(method, from.about(key), method.maxWait.toMillis()),
          refusal.remainingLease());
    }
  }

  private Object requireKey(@Nullable Object key) {
    if (key == null) {
      throw new IllegalArgumentException(
          method + " did not run, since the key of its lock is null.");
    }
    return key;
  }

  private LockCache cache() {
    if (cache.locks().isClosed()) {
      cache = open();
    }
    return cache;
  }

  private LockCache open() {
    Cache<Object, Object> opened = opener.get();
    MethodCache methods = MethodCache.of(opened);
    if (methods == null) {
      throw new CacheException(
          method
              + ": @CacheLock needs a cache of Latchkey's, but '"
              + method.cacheName
              + "' is another provider's.");
    }
    methods.declare(method.method, method.beanClass);
    return new LockCache(LockingCache.of(opened), new AsyncLocks<>(opened));
  }
}
