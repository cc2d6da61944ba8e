package dev.latchkey.spring;

import java.lang.reflect.Method;
import java.util.Collection;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.jcache.interceptor.DefaultJCacheOperationSource;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;

/** Spring's interceptor for JCache's annotations, with an {@link AnnotatedCall} for each call. */
final class JCacheAnnotationInterceptor extends JCacheInterceptor {
  private static final long serialVersionUID = 1;

  private final transient AnnotationFailures failures;
  private final transient TagScan tags;

  JCacheAnnotationInterceptor(JCacheInterceptor original, BeanFactory beans, TagScan tags) {
    this.tags = tags;
    this.failures = new AnnotationFailures(original::getErrorHandler, beans);
    setErrorHandler(failures);
    setCacheOperationSource(original.getCacheOperationSource());
  }

  @Override
  protected @Nullable Object execute(
      CacheOperationInvoker invoker, Object target, Method method, Object[] args) {
    var call =
        new AnnotatedCall(
            invoker, /* returnType= */ null, failures, tags, /* reactiveTransactions= */ false);
    CallCaches outer = call.caches.enter();
    try {
      return super.execute(call, target, method, args);
    } finally {
      call.leave(outer);
    }
  }

  /** The interceptor has no hook for its caches, so each operation's resolver makes the views. */
  static final class Operations extends DefaultJCacheOperationSource {
    Operations(DefaultJCacheOperationSource original, BeanFactory beans) {
      super(
          original::getCacheManager,
          original::getCacheResolver,
          original::getExceptionCacheResolver,
          original::getKeyGenerator);
      setBeanFactory(beans);
    }

    @Override
    protected CacheResolver getCacheResolver(
        @Nullable CacheResolverFactory factory, CacheMethodDetails<?> details) {
      return withViews(super.getCacheResolver(factory, details), details);
    }

    @Override
    protected CacheResolver getExceptionCacheResolver(
        @Nullable CacheResolverFactory factory, CacheMethodDetails<CacheResult> details) {
      CacheResolver resolver =
          withViews(super.getExceptionCacheResolver(factory, details), details);
      return context -> {
        Collection<? extends Cache> views = resolver.resolveCaches(context);
        for (Cache view : views) {
          if (view instanceof AnnotatedCache own) {
            own.holdsExceptions = true;
          }
        }
        return views;
      };
    }

    /** With {@code skipGet}, a result replaces the entry, as a put does. */
    private static CacheResolver withViews(CacheResolver resolver, CacheMethodDetails<?> details) {
      boolean loads = details.getCacheAnnotation() instanceof CacheResult read && !read.skipGet();
      return context -> CallCaches.viewsOf(resolver.resolveCaches(context), context, loads);
    }
  }
}
