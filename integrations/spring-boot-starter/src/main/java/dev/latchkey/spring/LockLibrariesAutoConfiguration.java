package dev.latchkey.spring;

import net.javacrumbs.shedlock.core.LockProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.integration.support.locks.LockRegistry;

/** Serves ShedLock and Spring Integration, if neither the application nor another starter does. */
@AutoConfiguration(after = LatchkeyAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnSingleCandidate(LatchkeyCacheManager.class)
public final class LockLibrariesAutoConfiguration {
  LockLibrariesAutoConfiguration() {}

  // Not @Configurations: as members with @Bean methods they share the conditions above.
  @ConditionalOnClass(LockProvider.class)
  static class ShedLock {
    /** Never lazy, so that it warns at the start. */
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean(LockProvider.class)
    LatchkeyLockProvider latchkeyLockProvider(LatchkeyCacheManager caches) {
      return new LatchkeyLockProvider(
          caches.getLockingCache("shedlock", String.class, Object.class));
    }
  }

  @ConditionalOnClass(LockRegistry.class)
  static class Integration {
    /**
     * Lazy, since most users of the library lock nothing, and should get no cache and no warning.
     */
    @Bean
    @Lazy
    @ConditionalOnMissingBean(LockRegistry.class)
    LatchkeyLockRegistry latchkeyLockRegistry(LatchkeyCacheManager caches) {
      return new LatchkeyLockRegistry(
          caches.getLockingCache("lock-registry", String.class, Object.class));
    }

    @Bean
    EarlyStart latchkeyLockRegistryStart(ConfigurableListableBeanFactory beans) {
      return new EarlyStart(beans, LatchkeyLockRegistry.class, LockRegistry.class);
    }
  }
}
