package dev.latchkey.integration.spring;

import javax.cache.annotation.BeanProvider;
import org.springframework.context.ApplicationContext;

/** The service through which the TCK's annotation tests get their beans. */
public final class TckBeans implements BeanProvider {
  static ApplicationContext context;
  static int lookups;

  @Override
  public <T> T getBeanByType(Class<T> type) {
    lookups++;
    return context.getBean(type);
  }
}
