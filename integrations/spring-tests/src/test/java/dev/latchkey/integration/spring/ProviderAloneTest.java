package dev.latchkey.integration.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.integration.Apps;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.cache.CacheManager;
import org.springframework.cache.jcache.JCacheCacheManager;
import org.springframework.context.ConfigurableApplicationContext;

class ProviderAloneTest extends AnnotationsContract {
  @Override
  ConfigurableApplicationContext startApplication() {
    return Apps.withProviderAlone(Catalog.class, Catalog.CACHE, "failures");
  }

  @Test
  void runsOnSpringsOwnAdapterAndTheIntendedSpringBoot() {
    assertThat(context.getBean(CacheManager.class)).isExactlyInstanceOf(JCacheCacheManager.class);
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("test.boot.version"));
  }
}
