package dev.latchkey.spring;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Puts Hibernate's second-level cache on Latchkey, if {@code hibernate-jcache} is present. */
@AutoConfiguration
@ConditionalOnClass(
    name = {
      "org.hibernate.cache.jcache.ConfigSettings",
      "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean"
    })
public final class LatchkeyHibernateAutoConfiguration {
  LatchkeyHibernateAutoConfiguration() {}

  @Bean
  static HibernateRegions latchkeyHibernateRegions(ApplicationContext context) {
    return new HibernateRegions(context);
  }
}
