package dev.latchkey.spring;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.jcache.interceptor.DefaultJCacheOperationSource;
import org.springframework.cache.jcache.interceptor.JCacheAspectSupport;
import org.springframework.cache.jcache.interceptor.JCacheInterceptor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ReactiveTransactionManager;

/**
 * Replaces the interceptors of {@code @EnableCaching} with subclasses that have the same settings,
 * and listens to the context's transaction managers. An application's own subclass is left alone.
 * It also checks each bean's tags.
 *
 * <p>It has priority because Spring creates the interceptors as soon as anything may need a proxy,
 * which can be while the ordinary post-processors are still being created.
 */
final class InterceptorInstaller
    implements BeanPostProcessor, BeanFactoryAware, PriorityOrdered, SmartInitializingSingleton {
  @SuppressWarnings("NullAway.Init") // Spring sets it first.
  private BeanFactory beans;

  @SuppressWarnings("NullAway.Init")
  private TagScan tags;

  private volatile boolean reactiveTransactions;

  /** The name of an interceptor that would ignore the annotations for tags. */
  private volatile @Nullable String ignoresTags;

  @Override
  public void setBeanFactory(BeanFactory beans) {
    this.beans = beans;
    this.tags = new TagScan(beans);
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    tags.check(bean.getClass());
    if (wouldIgnoreTags(bean)) {
      ignoresTags = name;
    }
    if (bean.getClass() == AnnotationCacheOperationSource.class
        && bean.equals(new AnnotationCacheOperationSource(/* publicMethodsOnly= */ false))) {
      return new TagEviction.Operations();
    } else if (bean.getClass() == CacheInterceptor.class) {
      return new SpringAnnotationInterceptor(
          (CacheInterceptor) bean, beans, tags, () -> reactiveTransactions);
    } else if (bean.getClass() == JCacheInterceptor.class) {
      return new JCacheAnnotationInterceptor((JCacheInterceptor) bean, beans, tags);
    } else if (bean.getClass() == DefaultJCacheOperationSource.class) {
      return new JCacheAnnotationInterceptor.Operations((DefaultJCacheOperationSource) bean, beans);
    }
    if (OptionalLibraries.TRANSACTIONS) {
      ThreadTransaction.listenTo(bean);
      if (OptionalLibraries.REACTOR && bean instanceof ReactiveTransactionManager) {
        reactiveTransactions = true;
      }
    }
    return bean;
  }

  private static boolean wouldIgnoreTags(Object bean) {
    if (bean instanceof CacheAspectSupport springs) {
      return bean.getClass() != CacheInterceptor.class
          || !(springs.getCacheOperationSource() instanceof TagEviction.Operations);
    }
    return bean instanceof JCacheAspectSupport && bean.getClass() != JCacheInterceptor.class;
  }

  /** Covers lazy beans and prototypes too. */
  @Override
  public void afterSingletonsInstantiated() {
    if (beans instanceof ListableBeanFactory all) {
      for (String name : all.getBeanDefinitionNames()) {
        Class<?> type = all.getType(name, /* allowFactoryBeanInit= */ false);
        if (type != null) {
          tags.check(type);
        }
      }
    }
    String method = ignoresTags == null ? null : tags.anyMethod().orElse(null);
    if (method != null) {
      throw new CacheException(
          "%s has tags, which the bean '%s' would ignore. Use @EnableCaching with proxies and Spring's own interceptors."
              .formatted(method, ignoresTags));
    }
  }
}
