package dev.latchkey.cdi;

import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.util.TypeLiteral;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** Starts Weld with exactly the given beans. */
final class Containers {
  private Containers() {}

  static SeContainerInitializer with(Class<?>... beans) {
    return SeContainerInitializer.newInstance()
        .disableDiscovery()
        .addExtensions(new LatchkeyExtension())
        .addBeanClasses(beans);
  }

  static SeContainer start(Class<?>... beans) {
    return with(beans).initialize();
  }

  static CacheManager manager(SeContainer container) {
    return container.select(CacheManager.class).get();
  }

  static Cache<Object, Object> cache(SeContainer container, String name) {
    return container
        .select(new TypeLiteral<Cache<Object, Object>>() {}, NamedCache.Literal.of(name))
        .get();
  }
}
