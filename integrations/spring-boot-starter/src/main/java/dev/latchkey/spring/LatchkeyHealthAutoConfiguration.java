package dev.latchkey.spring;

import javax.cache.CacheManager;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** Adds the {@code latchkey} health indicator, whose interface moved in Spring Boot 4. */
@AutoConfiguration(after = LatchkeyAutoConfiguration.class)
@ConditionalOnBean(LatchkeyAutoConfiguration.class)
@ConditionalOnMissingBean(name = LatchkeyHealthAutoConfiguration.INDICATOR)
@ConditionalOnExpression(
    "'${management.health.latchkey.enabled:${management.health.defaults.enabled:true}}'.equalsIgnoreCase('true')")
public final class LatchkeyHealthAutoConfiguration {
  static final String INDICATOR = "latchkeyHealthIndicator";

  LatchkeyHealthAutoConfiguration() {}

  // Not @Configurations: as members with @Bean methods they share the conditions above.
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  static class Boot3 {
    @Bean(INDICATOR)
    org.springframework.boot.actuate.health.HealthIndicator indicator(
        @Qualifier(LatchkeyAutoConfiguration.JCACHE_MANAGER) CacheManager manager) {
      return () -> {
        StoreHealth health = StoreHealth.of(manager);
        return org.springframework.boot.actuate.health.Health.status(health.status())
            .withDetails(health.details())
            .build();
      };
    }
  }

  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  static class Boot4 {
    @Bean(INDICATOR)
    org.springframework.boot.health.contributor.HealthIndicator indicator(
        @Qualifier(LatchkeyAutoConfiguration.JCACHE_MANAGER) CacheManager manager) {
      return () -> {
        StoreHealth health = StoreHealth.of(manager);
        return org.springframework.boot.health.contributor.Health.status(health.status())
            .withDetails(health.details())
            .build();
      };
    }
  }
}
