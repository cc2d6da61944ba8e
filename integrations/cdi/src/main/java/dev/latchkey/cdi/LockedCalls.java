package dev.latchkey.cdi;

import dev.latchkey.internal.methodlock.LockCaller;
import dev.latchkey.internal.methodlock.LockScope;
import dev.latchkey.internal.methodlock.LockedMethod;
import dev.latchkey.internal.methodlock.MethodLock;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.interceptor.InvocationContext;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Hands each call of a locked method to its {@link MethodLock}, with its key and transaction. */
final class LockedCalls {
  private final Map<LockedMethod, Lazy<MethodLock>> locks = new ConcurrentHashMap<>();
  private final CacheDeployment deployment;
  private final NamedCaches caches;
  private final Transactions transactions;
  private final BeanManager beans;

  LockedCalls(
      CacheDeployment deployment,
      NamedCaches caches,
      Transactions transactions,
      BeanManager beans) {
    this.deployment = deployment;
    this.caches = caches;
    this.transactions = transactions;
    this.beans = beans;
  }

  /**
   * Opens the caches of a container's locked methods, so that what is wrong with them shows at its
   * start.
   */
  static void prepare(CacheDeployment deployment, BeanManager beans) {
    for (LockedMethod method : deployment.lockedMethods()) {
      var unused =
          beans.createInstance().select(CdiRuntime.class).get().lockedCalls().lockOf(method);
    }
  }

  @Nullable Object run(InvocationContext call) throws Exception {
    LockedMethod method = deployment.lockedMethod(call.getTarget().getClass(), call.getMethod());
    if (method == null) {
      return call.proceed();
    }
    MethodLock lock = lockOf(method);
    Object key = method.key(call.getParameters(), ParameterKey::of);
    AsyncResult async = AsyncResult.of(method.method.getReturnType());
    if (async == null) {
      return lock.run(key, transactions.currentLocks(), call::proceed);
    }
    return method.returnsFuture()
        ? lock.runAsync(key, callerIn(LockScope.current()), () -> async.outcomeOf(call.proceed()))
        : UniLocks.around(lock, key, this::callerIn, call);
  }

  private LockCaller callerIn(LockScope scope) {
    CallerThread thread = CallerThread.current(beans, transactions.current() != null);
    return new LockCaller(scope, transactions.currentLocks(), thread.waits(), thread::run);
  }

  private MethodLock lockOf(LockedMethod method) {
    return locks
        .computeIfAbsent(
            method,
            same ->
                new Lazy<>(
                    () ->
                        new MethodLock(
                            same,
                            () -> caches.open(same.cacheName, CacheTypes.ANY),
                            ParameterKey.class)))
        .get();
  }
}
