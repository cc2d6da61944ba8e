package dev.latchkey.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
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
   * The beans with locks that Spring has made itself. A test's mock is none, and needs no proxy.
   */
  private final Set<String> needProxy = ConcurrentHashMap.newKeySet();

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

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (!scan.of(bean.getClass()).isEmpty()) {
      needProxy.add(name);
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getBeanDefinitionNames()) {
      for (LockAdvice advice : scan.of(typeOf(name)).values()) {
        Object bean = beans.getSingleton(name);
        if (bean != null && needProxy.contains(name) && !AopUtils.isAopProxy(bean)) {
          throw new CacheException(
              advice
                  + ": bean '"
                  + name
                  + "' has no proxy, so it would run unlocked. Leave"
                  + " spring.aop.auto on or add @EnableCaching, and do not inject the bean into a BeanPostProcessor.");
        }
        var unused = advice.lock();
      }
    }
  }

  private Class<?> typeOf(String name) {
    try {
      return requireNonNullElse(
          beans.getType(name, /* allowFactoryBeanInit= */ false), Object.class);
    } catch (BeansException lazyAndUnloadable) {
      return Object.class;
    }
  }
}
