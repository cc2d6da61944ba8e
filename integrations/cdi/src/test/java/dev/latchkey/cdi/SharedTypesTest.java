package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.Test;

/** The snapshot of a key follows the manager's {@code shared-types}, as the cache's copy does. */
class SharedTypesTest {
  /** Equal only to itself, so a list with a copy of it is another key. */
  static final class Tariff {}

  @ApplicationScoped
  static class Prices {
    private int calls;

    @CacheResult
    int price(List<Tariff> tariffs) {
      tariffs.clear();
      return ++calls;
    }
  }

  static class Managers {
    @Produces
    @ApplicationScoped
    CacheManager manager() {
      Properties settings = new Properties();
      settings.setProperty("latchkey.shared-types", Tariff.class.getName());
      return Caching.getCachingProvider().getCacheManager(URI.create("tariffs"), null, settings);
    }

    void close(@Disposes CacheManager manager) {
      manager.close();
    }
  }

  @Test
  void anArgumentWithASharedObjectIsDetachedBeforeTheMethodChangesIt() {
    try (SeContainer container = Containers.start(Prices.class, Managers.class)) {
      Prices prices = container.select(Prices.class).get();
      Tariff tariff = new Tariff();

      assertThat(prices.price(new ArrayList<>(List.of(tariff)))).isEqualTo(1);
      assertThat(prices.price(new ArrayList<>(List.of(tariff)))).isEqualTo(1);
      assertThat(prices.price(new ArrayList<>())).isEqualTo(2);
    }
  }
}
