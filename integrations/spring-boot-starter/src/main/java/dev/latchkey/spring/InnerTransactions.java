package dev.latchkey.spring;

import dev.latchkey.internal.methodlock.LockScope;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.reactive.TransactionCallback;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ties a reactive transaction to the locks that it begins under, so that it confirms them before it
 * commits and keeps them until it has ended.
 *
 * <p>Only code inside such a transaction can register with it. So this puts a step just inside
 * {@code @Transactional}, and inside each {@link TransactionalOperator} that is a bean.
 */
final class InnerTransactions implements BeanPostProcessor {
  private static final String SPRINGS_OPERATOR = TransactionalOperator.class.getName() + "Impl";

  private final Advisor step = new Step();

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean.getClass().getName().equals(SPRINGS_OPERATOR)) {
      return new Operator((TransactionalOperator) bean);
    }
    for (Object each = bean;
        each instanceof Advised proxy && !proxy.isFrozen();
        each = AopProxyUtils.getSingletonTarget(each)) {
      Advisor[] advisors = proxy.getAdvisors();
      for (int i = advisors.length - 1; i >= 0 && proxy.indexOf(step) < 0; i--) {
        if (advisors[i].getAdvice() instanceof TransactionInterceptor) {
          proxy.addAdvisor(i + 1, step);
        }
      }
    }
    return bean;
  }

  private static Mono<?> joinLocks() {
    return Mono.deferContextual(
        context -> {
          LockScope scope = ReactorLocks.scopeOf(context).with(LockScope.current());
          return scope.isEmpty()
              ? Mono.empty()
              : ReactorTransaction.subscribersLocks().doOnNext(locks -> locks.keep(scope));
        });
  }

  private record Operator(TransactionalOperator springs) implements TransactionalOperator {
    @Override
    public <T> Mono<T> transactional(Mono<T> work) {
      return springs.transactional(joinLocks().then(work));
    }

    @Override
    public <T> Flux<T> execute(TransactionCallback<T> action) {
      return springs.execute(
          transaction -> joinLocks().thenMany(action.doInTransaction(transaction)));
    }
  }

  private static final class Step extends StaticMethodMatcherPointcutAdvisor {
    private static final long serialVersionUID = 1;

    Step() {
      super((MethodInterceptor) Step::proceed);
    }

    @Override
    public boolean matches(Method method, Class<?> beanClass) {
      return method.getReturnType() == Mono.class || method.getReturnType() == Flux.class;
    }

    private static @Nullable Object proceed(MethodInvocation call) throws Throwable {
      Object result = call.proceed();
      if (result instanceof Mono<?> mono) {
        return joinLocks().then(mono);
      }
      return result instanceof Flux<?> flux ? joinLocks().thenMany(flux) : result;
    }
  }
}
