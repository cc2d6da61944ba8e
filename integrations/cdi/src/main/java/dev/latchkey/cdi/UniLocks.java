package dev.latchkey.cdi;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.methodlock.LockCaller;
import dev.latchkey.internal.methodlock.LockScope;
import dev.latchkey.internal.methodlock.MethodLock;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives each subscription to a locked method a share of its own, and only then calls the method.
 * Nested methods find the share in the subscriber's context.
 */
final class UniLocks {
  private static final String SCOPE = LockScope.class.getName();

  private UniLocks() {}

  static Object around(
      MethodLock lock,
      @Nullable Object key,
      Function<LockScope, LockCaller> callerIn,
      InvocationContext call) {
    LockScope atCall = LockScope.current();
    return Uni.createFrom()
        .context(
            context -> {
              var cancelled = new CompletableFuture<Boolean>();
              LockCaller caller =
                  callerIn.apply(context.getOrElse(SCOPE, () -> LockScope.NONE).with(atCall));
              CompletableFuture<@Nullable Object> result =
                  lock.runAsync(key, caller, () -> subscribe(call, context, cancelled));
              return Uni.createFrom()
                  .completionStage(result)
                  .onCancellation()
                  .invoke(
                      () -> {
                        result.cancel(/* mayInterruptIfRunning= */ false);
                        cancelled.complete(true);
                      });
            });
  }

  /**
   * Mutiny has one context for a whole pipeline, so the method gets a copy: its siblings must not
   * share its lock.
   */
  private static CompletableFuture<@Nullable Object> subscribe(
      InvocationContext call, Context outer, CompletableFuture<?> cancelled) {
    var work = new CompletableFuture<@Nullable Object>();
    Context inner = Context.empty().put(SCOPE, LockScope.current());
    copy(outer, inner);
    try {
      Uni<?> uni = requireNonNullElse((Uni<?>) call.proceed(), Uni.createFrom().nullItem());
      Cancellable subscription =
          uni.onTermination()
              .invoke(() -> copy(inner, outer))
              .subscribe()
              .with(inner, work::complete, work::completeExceptionally);
      var unused =
          cancelled.thenRun(
              () -> {
                subscription.cancel();
                work.cancel(/* mayInterruptIfRunning= */ false);
              });
    } catch (Exception e) {
      work.completeExceptionally(e);
    }
    return work;
  }

  private static void copy(Context from, Context to) {
    from.keys().stream()
        .filter(name -> !name.equals(SCOPE))
        .forEach(name -> to.put(name, from.get(name)));
  }
}
