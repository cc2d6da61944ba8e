package dev.latchkey.spring;

import dev.latchkey.internal.methodlock.LockCaller;
import dev.latchkey.internal.methodlock.LockScope;
import dev.latchkey.internal.methodlock.LockScope.Body;
import dev.latchkey.internal.methodlock.LockedMethod;
import dev.latchkey.internal.methodlock.MethodLock;
import dev.latchkey.internal.methodlock.TransactionLocks;
import java.util.concurrent.CompletionStage;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;

/** Hands the calls of one method to its {@link MethodLock}, with their keys and transactions. */
final class LockAdvice {
  private final LockedMethod method;
  private final @Nullable MethodExpression expression;
  private final BeanFactory beans;
  private final boolean reactive;
  private final boolean hasExecutor;
  private volatile @Nullable MethodLock lock;

  LockAdvice(LockedMethod method, @Nullable MethodExpression expression, BeanFactory beans) {
    this.method = method;
    this.expression = expression;
    this.beans = beans;
    reactive =
        OptionalLibraries.REACTOR && ReactorResults.isReactive(method.method.getReturnType());
    hasExecutor =
        AnnotatedElementUtils.hasAnnotation(method.method, Async.class)
            || AnnotatedElementUtils.hasAnnotation(method.beanClass, Async.class);
  }

  /** Returns the locks of the transaction that is bound to this thread, or null. */
  static @Nullable TransactionLocks threadsTransaction() {
    return OptionalLibraries.TRANSACTIONS ? ThreadTransaction.currentLocks() : null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
  @Nullable Object around(ProxyMethodInvocation call) throws Throwable {
    Object key =
        expression == null
            ? method.key(call.getArguments(), SimpleKey::new)
            : expression.evaluate(
                call.getThis(), method.beanClass, call.getArguments(), /* result= */ null, beans);
    // It may run later or again, and aspects further in look for their invocation on the thread.
    Body<@Nullable Object, Throwable> detached =
        () -> ExposeInvocationInterceptor.INSTANCE.invoke(call.invocableClone());
    if (method.returnsFuture()) {
      TransactionLocks transaction = threadsTransaction();
      boolean waits = transaction != null || hasExecutor || isInWebRequest();
      var caller = new LockCaller(LockScope.current(), transaction, waits, Runnable::run);
      return lock().runAsync(key, caller, () -> (CompletionStage<?>) detached.run());
    }
    return reactive
        ? ReactorLocks.around(lock(), key, method.method.getReturnType(), detached)
        : lock().run(key, threadsTransaction(), call::proceed);
  }

  /** Opens the cache on first use, since its manager is created after the first proxies. */
  MethodLock lock() {
    MethodLock known = lock;
    if (known == null) {
      LatchkeyCacheManager manager =
          beans.getBeanProvider(LatchkeyCacheManager.class).getIfUnique();
      if (manager == null) {
        throw new CacheException(
            method
                + ": @CacheLock needs one LatchkeyCacheManager bean. The starter makes none if"
                + " there is another cache manager or spring.cache.type, so declare it.");
      }
      known = new MethodLock(method, () -> manager.open(method.cacheName), SimpleKey.class);
      lock = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return method.toString();
  }

  /** Spring binds a locale to a servlet's thread, which tells without a dependency on the web. */
  private static boolean isInWebRequest() {
    return LocaleContextHolder.getLocaleContext() != null;
  }
}
