package dev.latchkey.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.se.SeContainer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class RefreshedResultsTest {
  private static final String SETTING = "latchkey.defaults.refresh-after-write";

  @CacheDefaults(cacheName = "refreshed")
  static class Service {
    @CacheResult(exceptionCacheName = "failures")
    String find(@CacheKey String key, Callable<String> body) throws Exception {
      return body.call();
    }

    @CacheResult(exceptionCacheName = "failures")
    CompletableFuture<String> later(
        @CacheKey String key, Supplier<CompletableFuture<String>> body) {
      return body.get();
    }

    @CacheResult
    Uni<String> uni(@CacheKey String key, Supplier<String> item) {
      return Uni.createFrom().item(item);
    }
  }

  @AutoClose private final SeContainer container;
  private final Service service;
  private final Cache<Object, Object> cache;

  RefreshedResultsTest(StoreUnderTest store) throws InterruptedException {
    System.setProperty(SETTING, "20ms");
    try {
      container = store.start(Service.class);
      service = container.select(Service.class).get();
      cache = Containers.cache(container, "refreshed");
    } finally {
      System.clearProperty(SETTING);
    }
    List.of("a", "b", "c", "d", "e").forEach(key -> cache.put(ParameterKey.of(key), "old"));
    Thread.sleep(25);
  }

  @Test
  void oneCallerGetsTheNewValueWhichAChangeOutdatesAndANullRemoves() throws Exception {
    Supplier<String> rival = () -> service.later("a", () -> completedFuture("rival")).join();
    assertThat(service.find("a", () -> "after " + CompletableFuture.supplyAsync(rival).get()))
        .isEqualTo("after old");
    assertThat(service.later("b", () -> completedFuture("new")).get()).isEqualTo("new");
    assertThat(service.uni("c", () -> "new").await().indefinitely()).isEqualTo("new");
    assertThat(service.find("d", () -> null)).isNull();
    assertThat(service.find("e", () -> "outdated " + cache.remove(ParameterKey.of("e"))))
        .isEqualTo("outdated true");

    assertThat(cache)
        .extracting(Cache.Entry::getValue)
        .containsExactlyInAnyOrder("after old", "new", "new");
  }

  @Test
  void aFailureGivesTheOldValueAndIsNotCached() throws Exception {
    assertThat(service.find("a", RefreshedResultsTest::failing)).isEqualTo("old");
    assertThat(service.later("b", () -> failedFuture(new IOException())).get()).isEqualTo("old");
    assertThat(service.later("c", RefreshedResultsTest::failing).get()).isEqualTo("old");
    assertThat(service.uni("d", RefreshedResultsTest::failing).await().indefinitely())
        .isEqualTo("old");

    assertThat(Containers.cache(container, "failures")).isEmpty();
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  private static <T> T failing() {
    throw new IllegalStateException("The database is away.");
  }
}
