package dev.latchkey.spring;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;

/** Spring's interceptor for its own annotations, with an {@link AnnotatedCall} for each call. */
final class SpringAnnotationInterceptor extends CacheInterceptor {
  private static final long serialVersionUID = 1;

  private final transient AnnotationFailures failures;
  private final transient TagScan tags;
  private final transient BooleanSupplier reactiveTransactions;

  /** Asks the original for its settings only when needed, since they may be beans yet to come. */
  SpringAnnotationInterceptor(
      CacheInterceptor original,
      BeanFactory beans,
      TagScan tags,
      BooleanSupplier reactiveTransactions) {
    this.failures = new AnnotationFailures(original::getErrorHandler, beans);
    this.tags = tags;
    this.reactiveTransactions = reactiveTransactions;
    configure(() -> failures, original::getKeyGenerator, original::getCacheResolver, null);
    setCacheOperationSource(original.getCacheOperationSource());
    setBeanFactory(beans);
  }

  @Override
  protected @Nullable Object execute(
      CacheOperationInvoker invoker, Object target, Method method, Object[] args) {
    var call =
        new AnnotatedCall(
            invoker, method.getReturnType(), failures, tags, reactiveTransactions.getAsBoolean());
    Object result = intercept(call, target, method, args);
    return call.isAsync()
        ? call.completing(result, () -> intercept(call, target, method, args))
        : result;
  }

  @Override
  protected Collection<? extends Cache> getCaches(
      CacheOperationInvocationContext<CacheOperation> context, CacheResolver resolver) {
    if (TagEviction.isOne(context.getOperation())) {
      return List.of(CallCaches.evictingTags(context));
    }
    return CallCaches.viewsOf(
        super.getCaches(context, resolver),
        context,
        context.getOperation() instanceof CacheableOperation);
  }

  private @Nullable Object intercept(
      AnnotatedCall call, Object target, Method method, Object[] args) {
    CallCaches outer = call.caches.enter();
    try {
      return call.caches.following(super.execute(call, target, method, args));
    } finally {
      call.leave(outer);
    }
  }
}
