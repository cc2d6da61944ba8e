package dev.latchkey.cdi;

import jakarta.enterprise.inject.se.SeContainer;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.annotation.BeanProvider;

/** Gives the TCK its beans. Without this service, its annotation tests pass without running. */
public final class TckBeans implements BeanProvider {
  static final AtomicInteger requests = new AtomicInteger();
  static SeContainer container;

  @Override
  public <T> T getBeanByType(Class<T> type) {
    requests.incrementAndGet();
    return container.select(type).get();
  }
}
