package dev.latchkey.spring;

import static java.lang.System.Logger.Level.WARNING;

import java.util.List;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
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
  private static final System.Logger LOG = System.getLogger(InterceptorInstaller.class.getName());

  @SuppressWarnings("NullAway.Init") // Spring sets it first.
  private BeanFactory beans;

  @SuppressWarnings("NullAway.Init")
  private TagScan tags;

  private volatile boolean reactiveTransactions;
  private volatile boolean cachingEnabled;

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
    var unused = tags.methods.of(bean.getClass());
    if (bean instanceof AbstractCacheInvoker) {
      cachingEnabled = true;
    }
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
    List<TagExpressions> tagged = tags.methods.ofAll((ListableBeanFactory) beans);
    if (tagged.isEmpty()) {
      return;
    }
    if (ignoresTags != null) {
      throw new CacheException(
          "%s has tags, which the bean '%s' would ignore. Use @EnableCaching with proxies and Spring's own interceptors."
              .formatted(tagged.get(0), ignoresTags));
    } else if (!cachingEnabled) {
      // No failure, since leaving that annotation out is how a profile turns caching off.
      LOG.log(WARNING, tagged.get(0) + " has tags, which do nothing without @EnableCaching.");
    }
  }
}
