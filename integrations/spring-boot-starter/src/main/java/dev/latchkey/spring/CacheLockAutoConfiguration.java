package dev.latchkey.spring;

import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.transaction.ReactiveTransactionManager;
import reactor.core.publisher.Mono;

/**
 * Makes {@link dev.latchkey.locking.CacheLock} work. It has no condition, so that without a manager
 * of Latchkey's such a method fails the start rather than run unlocked.
 */
@AutoConfiguration
public final class CacheLockAutoConfiguration {
  CacheLockAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CacheLockScan latchkeyCacheLockScan(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new CacheLockScan(beans, environment);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CacheLockAdvisor latchkeyCacheLockAdvisor(
      ConfigurableListableBeanFactory beans, CacheLockScan scan) {
    return new CacheLockAdvisor(beans, scan);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CacheLockChecks latchkeyCacheLockChecks(
      ConfigurableListableBeanFactory beans, CacheLockScan scan) {
    return new CacheLockChecks(beans, scan);
  }

  // Not a @Configuration, so that no component scan finds it.
  @ConditionalOnClass({Mono.class, ReactiveTransactionManager.class})
  static class Reactive {
    private Reactive() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static InnerTransactions latchkeyInnerTransactions() {
      return new InnerTransactions();
    }
  }
}
