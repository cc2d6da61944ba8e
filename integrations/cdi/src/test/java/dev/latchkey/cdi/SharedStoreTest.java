package dev.latchkey.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.redis.testing.RedisServer;
import jakarta.enterprise.inject.se.SeContainer;
import java.io.IOException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Annotated methods on a Redis that other instances use, or that is away. */
class SharedStoreTest {
  @CacheDefaults(cacheName = "shared")
  static class Service {
    @CacheResult
    Object find(@CacheKey Object key, Supplier<Object> body) {
      return body.get();
    }

    @CacheResult(skipGet = true)
    Object refresh(@CacheKey Object key, Supplier<Object> body) {
      return body.get();
    }

    @CacheResult(exceptionCacheName = "failures")
    Object failing(@CacheKey Object key, Runnable body) throws IOException {
      body.run();
      throw new IOException();
    }

    @CacheResult
    CompletableFuture<String> findLater(String key) {
      return completedFuture("later");
    }

    @CachePut
    void save(Object key, @CacheValue Object value) {}

    @CacheRemove
    String remove(Object key) {
      return "removed";
    }
  }

  @BeforeEach
  void needRedis() {
    RedisServer.assumeInstalled();
  }

  @Test
  void noResultOrExceptionUndoesAChangeInAnotherInstance() {
    Properties settings = RedisServer.shared().properties();
    try (SeContainer one = StoreUnderTest.startOn(settings, Service.class);
        SeContainer two = StoreUnderTest.startOn(settings, Service.class)) {
      Service here = one.select(Service.class).get();
      Service there = two.select(Service.class).get();

      here.find("kept", () -> "first");
      here.find("missed", () -> there.remove("missed"));
      here.refresh("refreshed", () -> there.remove("refreshed"));
      assertThatThrownBy(() -> here.failing("a", Containers.cache(two, "failures")::clear))
          .isInstanceOf(IOException.class);

      assertThat(there.find("kept", () -> "second")).isEqualTo("first");
      assertThat(Containers.cache(two, "shared")).hasSize(1);
      assertThat(Containers.cache(two, "failures")).isEmpty();
    }
  }

  @Test
  void resultsThatAreKeptNearFollowAnotherInstance() throws Exception {
    Properties settings = RedisServer.shared().properties();
    settings.setProperty("latchkey.cache.shared.near-cache", "true");
    settings.setProperty("latchkey.near-cache-lease", "1s");
    try (SeContainer one = StoreUnderTest.startOn(settings, Service.class);
        SeContainer two = StoreUnderTest.startOn(settings, Service.class)) {
      Service here = one.select(Service.class).get();
      Service there = two.select(Service.class).get();

      keepNear(one, "first");
      there.save("k", "saved");
      assertThat(here.find("k", () -> "unused")).isEqualTo("saved");
      keepNear(one, "saved");
      there.remove("k");
      assertThat(here.find("k", () -> "loaded")).isEqualTo("loaded");
    }
  }

  private static void keepNear(SeContainer container, String result) throws Exception {
    Service service = container.select(Service.class).get();
    var figures = Containers.cache(container, "shared").unwrap(LatchkeyCacheMXBean.class);
    long before = figures.getNearHits();
    for (int i = 0; figures.getNearHits() == before; i++) {
      assertThat(i).as("tries").isLessThan(4000);
      assertThat(service.find("k", () -> result)).isEqualTo(result);
      Thread.sleep(10);
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatCannotBeStoredIsReturnedAndDropsTheOldValue(StoreUnderTest store) {
    try (SeContainer container = store.start(Service.class)) {
      Service service = container.select(Service.class).get();
      Cache<Object, Object> cache = Containers.cache(container, "shared");
      Thread thread = Thread.currentThread();
      List.of("a", "b", "c").forEach(key -> service.save(key, "old"));

      service.save("a", thread);
      assertThat(service.refresh("b", () -> thread)).isSameAs(thread);
      assertThat(service.refresh("c", () -> null)).isNull();
      assertThat(service.find("d", () -> thread)).isSameAs(thread);
      assertThat(service.find(thread, () -> "found")).isEqualTo("found");

      assertThat(cache).isEmpty();
      assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getAnnotationFailures()).isEqualTo(4);
    }
  }

  @Test
  void noPutOrRemovalIsLostToAnOutage() throws Exception {
    try (RedisServer redis = RedisServer.start()) {
      Properties settings = redis.properties();
      settings.setProperty("latchkey.store-timeout", "500ms");
      try (SeContainer container = StoreUnderTest.startOn(settings, Service.class)) {
        Service service = container.select(Service.class).get();
        List.of("saved", "removed", "untouched").forEach(key -> service.save(key, "old"));

        redis.freeze();
        assertThat(service.find("untouched", () -> "uncached")).isEqualTo("uncached");
        service.save("saved", "new");
        service.remove("removed");
        redis.thaw();

        for (int i = 0; !service.find("untouched", () -> "uncached").equals("old"); i++) {
          assertThat(i).as("tries").isLessThan(4000);
          Thread.sleep(10);
        }
        assertThat(service.find("saved", () -> "loaded")).isEqualTo("loaded");
        assertThat(service.find("removed", () -> "loaded")).isEqualTo("loaded");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void methodsRunOnceWhileTheStoreIsAway(boolean usedBefore) throws Exception {
    try (RedisServer redis = RedisServer.start();
        SeContainer container = StoreUnderTest.startOn(redis.properties(), Service.class)) {
      Service service = container.select(Service.class).get();
      if (usedBefore) {
        service.save("a", "old");
      }
      redis.kill();

      assertThat(service.find("a", new AtomicInteger()::incrementAndGet)).isEqualTo(1);
      assertThat(service.findLater("a").get()).isEqualTo("later");
      assertThat(service.remove("a")).isEqualTo("removed");
    }
  }
}
