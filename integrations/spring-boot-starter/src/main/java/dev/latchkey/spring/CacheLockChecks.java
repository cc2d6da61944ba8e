package dev.latchkey.spring;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/**
 * Fails the start if a locked method is wrong or would run unlocked, also in a lazy bean or a
 * prototype.
 */
final class CacheLockChecks
    implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
  /**
   * A locked method of each bean that Spring has made itself. A test's mock is none, and needs no
   * proxy.
   */
  private final Map<String, LockAdvice> needProxy = new ConcurrentHashMap<>();

  private final ConfigurableListableBeanFactory beans;
  private final CacheLockScan scan;

  CacheLockChecks(ConfigurableListableBeanFactory beans, CacheLockScan scan) {
    this.beans = beans;
    this.scan = scan;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  /** Unlike the step before initialization, this also sees what a factory bean makes. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    for (LockAdvice advice : scan.methods.of(bean.getClass())) {
      needProxy.put(
          bean instanceof FactoryBean ? BeanFactory.FACTORY_BEAN_PREFIX + name : name, advice);
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    needProxy.forEach(
        (name, advice) -> {
          if (beans.containsSingleton(BeanFactoryUtils.transformedBeanName(name))
              && !mayLock(beans.getBean(name))) {
            throw new CacheException(
                advice
                    + ": bean '"
                    + name
                    + "' has no proxy for its locks, so it would run unlocked. Leave"
                    + " spring.aop.auto on or add @EnableCaching, and do not inject the bean into a BeanPostProcessor.");
          }
        });
    scan.methods.ofAll(beans).forEach(LockAdvice::lock);
  }

  /** A proxy that does not show its advice or its target gets the benefit of the doubt. */
  private static boolean mayLock(Object bean) {
    if (!(bean instanceof Advised proxy)) {
      return AopUtils.isAopProxy(bean);
    }
    Object target = AopProxyUtils.getSingletonTarget(bean);
    return Stream.of(proxy.getAdvisors()).anyMatch(CacheLockAdvisor.class::isInstance)
        || target == null
        || mayLock(target);
  }
}
