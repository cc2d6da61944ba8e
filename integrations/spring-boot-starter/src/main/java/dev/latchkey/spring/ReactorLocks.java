package dev.latchkey.spring;

import dev.latchkey.internal.methodlock.LockCaller;
import dev.latchkey.internal.methodlock.LockScope;
import dev.latchkey.internal.methodlock.LockScope.Body;
import dev.latchkey.internal.methodlock.LockShare;
import dev.latchkey.internal.methodlock.MethodLock;
import dev.latchkey.internal.methodlock.TransactionLocks;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Gives each subscription to a locked method a share of its own, and only then calls the method.
 * Nested methods find the share in the subscriber's context. A lost lock cancels the work, which
 * rolls a reactive transaction back.
 */
final class ReactorLocks {
  private ReactorLocks() {}

  static Object around(
      MethodLock lock,
      @Nullable Object key,
      Class<?> resultType,
      Body<@Nullable Object, Throwable> method) {
    LockScope atCall = LockScope.current();
    Flux<Object> values =
        Flux.deferContextual(context -> callerIn(scopeOf(context).with(atCall)))
            .concatMap(caller -> subscription(lock, key, caller, method));
    return ReactorResults.as(ReactorResults.adapterOf(resultType), values);
  }

  /** Returns the locks of the methods whose publishers a subscriber is part of. */
  static LockScope scopeOf(ContextView context) {
    return context.<LockScope>getOrEmpty(LockScope.class).orElse(LockScope.NONE);
  }

  private static Mono<LockCaller> callerIn(LockScope scope) {
    TransactionLocks ofThread = LockAdvice.threadsTransaction();
    Mono<LockCaller> plain =
        Mono.just(new LockCaller(scope, ofThread, /* waits= */ ofThread != null, Runnable::run));
    return ofThread != null || !OptionalLibraries.TRANSACTIONS
        ? plain
        : ReactorTransaction.subscribersLocks()
            .map(
                transaction ->
                    new LockCaller(scope, transaction, /* waits= */ false, Runnable::run))
            .switchIfEmpty(plain);
  }

  /** The clean-up is for a subscriber that cancels, maybe while the lock is still on its way. */
  private static Flux<Object> subscription(
      MethodLock lock,
      @Nullable Object key,
      LockCaller caller,
      Body<@Nullable Object, Throwable> method) {
    return Flux.using(
        () -> lock.take(key, caller),
        taken ->
            Mono.fromFuture(taken.copy())
                .flatMap(Mono::justOrEmpty)
                .flatMapMany(share -> work(share, caller.scope().with(share), method)),
        taken -> {
          var unused =
              taken.thenApply(share -> share.map(held -> held.releaseAsync(/* failure= */ null)));
        });
  }

  private static Flux<Object> work(
      LockShare share, LockScope scope, Body<@Nullable Object, Throwable> method) {
    return Flux.defer(
            () -> {
              try {
                return ReactorResults.publisherOf(scope.enter(method));
              } catch (Throwable e) {
                return Flux.error(e);
              }
            })
        .contextWrite(context -> context.put(LockScope.class, scope))
        .takeUntilOther(Mono.fromFuture(share::whenLost))
        .onErrorResume(failure -> release(share, failure))
        .concatWith(release(share, /* failure= */ null));
  }

  private static Mono<Object> release(LockShare share, @Nullable Throwable failure) {
    return Mono.<Object>fromFuture(() -> share.releaseAsync(failure).copy()).ignoreElement();
  }
}
