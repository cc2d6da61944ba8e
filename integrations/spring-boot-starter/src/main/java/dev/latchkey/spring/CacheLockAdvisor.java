package dev.latchkey.spring;

import java.lang.reflect.Method;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AbstractBeanFactoryPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.core.Ordered;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** Puts each {@link LockAdvice} around its method. */
final class CacheLockAdvisor implements PointcutAdvisor, MethodInterceptor, Ordered {
  private final ConfigurableListableBeanFactory beans;
  private final CacheLockScan scan;
  private final StaticMethodMatcherPointcut pointcut;

  CacheLockAdvisor(ConfigurableListableBeanFactory beans, CacheLockScan scan) {
    this.beans = beans;
    this.scan = scan;
    pointcut =
        new StaticMethodMatcherPointcut() {
          @Override
          public boolean matches(Method method, Class<?> beanClass) {
            return scan.find(method, beanClass) != null;
          }
        };
    pointcut.setClassFilter(beanClass -> !scan.methods.of(beanClass).isEmpty());
  }

  @Override
  public Pointcut getPointcut() {
    return pointcut;
  }

  @Override
  public Advice getAdvice() {
    return this;
  }

  /**
   * Just outside the advice for transactions and caches, wherever the application has put those.
   */
  @Override
  public int getOrder() {
    int first = LOWEST_PRECEDENCE;
    for (var other :
        beans
            .getBeansOfType(
                AbstractBeanFactoryPointcutAdvisor.class,
                /* includeNonSingletons= */ false,
                /* allowEagerInit= */ false)
            .values()) {
      Advice advice = other.getAdvice();
      if (advice instanceof AbstractCacheInvoker
          || (OptionalLibraries.TRANSACTIONS && advice instanceof TransactionAspectSupport)) {
        first = Math.min(first, other.getOrder());
      }
    }
    return first == HIGHEST_PRECEDENCE ? first : first - 1;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object target = call.getThis();
    Class<?> beanClass = target == null ? call.getMethod().getDeclaringClass() : target.getClass();
    LockAdvice advice = scan.find(call.getMethod(), beanClass);
    return advice == null ? call.proceed() : advice.around((ProxyMethodInvocation) call);
  }
}
