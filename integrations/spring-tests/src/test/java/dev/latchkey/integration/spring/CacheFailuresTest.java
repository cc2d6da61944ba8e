package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import dev.latchkey.integration.Threads;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a failure of the cache means for an annotated method. A thread cannot be stored. */
class CacheFailuresTest {
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void aResultThatCannotBeStoredIsReturnedAndCounted() {
    try (var context = Apps.withStarter(Catalog.class)) {
      assertEachKindRunsOnce(context.getBean(Catalog.class));
      var meter =
          context
              .getBean(MeterRegistry.class)
              .get("cache.annotation.failures")
              .tag("cache", Catalog.CACHE);
      assertThat(meter.functionCounter().count()).isEqualTo(CallKind.values().length);
    }
  }

  @Test
  void aPutThatFailsDropsTheOldValueAndADirectOneThrows() {
    try (var context = Apps.withStarter(Catalog.class)) {
      Catalog catalog = context.getBean(Catalog.class);
      Cache cache = context.getBean(CacheManager.class).getCache(Catalog.CACHE);
      catalog.put("key", "old");
      catalog.put("key", unstorable());
      assertThat(cache.get("key")).isNull();
      assertThatThrownBy(() -> cache.put("key", unstorable())).isInstanceOf(CacheException.class);
      assertThatThrownBy(() -> cache.get("key", this::unstorable))
          .isInstanceOf(CacheException.class);
    }
  }

  @Test
  void theApplicationsHandlerHearsOfEachFailureOfTheCacheOnce() {
    List<RuntimeException> heard = new CopyOnWriteArrayList<>();
    var lenient =
        new SimpleCacheErrorHandler() {
          @Override
          public void handleCacheGetError(RuntimeException failure, Cache cache, Object key) {
            heard.add(failure);
          }

          @Override
          public void handleCachePutError(
              RuntimeException failure, Cache cache, Object key, Object value) {
            heard.add(failure);
          }
        };
    try (var context = startWith(lenient)) {
      Catalog catalog = context.getBean(Catalog.class);
      assertEachKindRunsOnce(catalog);
      Supplier<Mono<String>> throwing =
          () -> {
            runs.incrementAndGet();
            throw new IllegalStateException("the method's own");
          };
      assertThatThrownBy(() -> catalog.mono("key", throwing).block())
          .hasMessage("the method's own");
      assertThatThrownBy(() -> catalog.syncMono("key", throwing).block())
          .hasMessage("the method's own");
      assertThat(runs).hasValue(2);
      assertThat(heard)
          .hasSize(CallKind.values().length)
          .hasOnlyElementsOfType(CacheException.class);
    }
  }

  @Test
  void aHandlerThatThrowsFailsTheCallWithoutRunningItAgain() {
    try (var context = startWith(new SimpleCacheErrorHandler())) {
      for (CallKind kind : CallKind.values()) {
        assertThatThrownBy(
                () -> kind.call(context.getBean(Catalog.class), "key", this::unstorable),
                "%s",
                kind)
            .hasStackTraceContaining("java.lang.Thread")
            .matches(e -> e instanceof CacheException || e.getCause() instanceof CacheException);
        assertThat(runs.getAndSet(0)).as("%s", kind).isEqualTo(1);
      }
    }
  }

  @Test
  @Tag(TestStore.SHARED)
  void methodsGoOnWhileRedisIsAway() {
    try (var redis = RedisServer.start();
        var context =
            Apps.withStarter(
                Catalog.class,
                "latchkey.store=" + redis.address(),
                "latchkey.store-timeout=200ms")) {
      Catalog catalog = context.getBean(Catalog.class);
      catalog.put("key", "cached");
      redis.kill();
      for (CallKind kind : CallKind.values()) {
        int next = runs.get() + 1;
        assertThat(kind.call(catalog, "key", runs::incrementAndGet)).isEqualTo(next);
      }
      var meter =
          context
              .getBean(MeterRegistry.class)
              .get("cache.annotation.failures")
              .tag("cache", Catalog.CACHE);
      assertThat(meter.functionCounter().count())
          .as("no fill follows a failed read")
          .isEqualTo(runs.get());
      assertThat(catalog.put("key", "new")).isEqualTo("new");
      assertThat(catalog.evictMono("key", Mono.just("done")).block()).isEqualTo("done");
      assertThatThrownBy(
              () -> context.getBean(CacheManager.class).getCache(Catalog.CACHE).get("key"))
          .isInstanceOf(StoreUnavailableException.class);
    }
  }

  @Test
  @Tag(TestStore.SHARED)
  void noPutOrEvictionIsLostToAnOutage() {
    try (var redis = RedisServer.start();
        var context =
            Apps.withDatabase(
                Catalog.class,
                "latchkey.store=" + redis.address(),
                "latchkey.store-timeout=500ms")) {
      Catalog catalog = context.getBean(Catalog.class);
      Cache cache = context.getBean(CacheManager.class).getCache(Catalog.CACHE);
      List<String> changed = List.of("put", "evict", "mono", "first", "second", "third");
      changed.forEach(key -> catalog.put(key, "old"));
      catalog.put("untouched", "old");

      redis.freeze();
      assertThat(catalog.plain("untouched", () -> "uncached")).isEqualTo("uncached");
      catalog.put("put", "new");
      catalog.evict("evict");
      catalog.evictMono("mono", Mono.just("done")).block();
      context
          .getBean(TransactionTemplate.class)
          .executeWithoutResult(
              status -> {
                catalog.evict("first");
                catalog.put("second", "new");
                catalog.put("third", "new");
              });
      redis.thaw();

      Threads.eventually(() -> cache.get("untouched") != null);
      assertThat(changed).allMatch(key -> cache.get(key) == null);
    }
  }

  @Test
  @Tag(TestStore.SHARED)
  void futuresAndPublishersWaitForAPausedRedisInPlaceOfTheirCaller() {
    try (var redis = RedisServer.start();
        var context =
            Apps.withStarter(
                Catalog.class, "latchkey.store=" + redis.address(), "latchkey.store-timeout=30s")) {
      Catalog catalog = context.getBean(Catalog.class);
      Cache cache = context.getBean(CacheManager.class).getCache(Catalog.CACHE);
      Supplier<List<CompletableFuture<?>>> calls =
          () ->
              List.of(
                  catalog.future("a", () -> completedFuture(1)),
                  catalog.syncFuture("b", () -> completedFuture(1)),
                  catalog.mono("c", () -> Mono.just(1)).toFuture(),
                  catalog.syncFlux("d", () -> Flux.just(1)).collectList().toFuture(),
                  catalog.putFuture("e", completedFuture(1)),
                  catalog.evictMono("f", Mono.just(1)).toFuture(),
                  catalog.replaceAllMono("g", Mono.just(1)).toFuture(),
                  cache.retrieve("h", () -> completedFuture(1)));
      calls.get().forEach(Threads::await); // Loads the classes, so that the pause is long enough.
      redis.cli("CLIENT", "PAUSE", 1500);
      List<CompletableFuture<?>> results = calls.get();
      assertThat(results).noneMatch(CompletableFuture::isDone);
      assertThat(results).allMatch(result -> await(result) != null);
    }
  }

  private void assertEachKindRunsOnce(Catalog catalog) {
    for (CallKind kind : CallKind.values()) {
      assertThat(kind.call(catalog, "key", this::unstorable)).isInstanceOf(Thread.class);
      assertThat(runs.getAndSet(0)).as("%s", kind).isEqualTo(1);
    }
  }

  private Object unstorable() {
    runs.incrementAndGet();
    return Thread.currentThread();
  }

  private static ConfigurableApplicationContext startWith(CacheErrorHandler handler) {
    var configurer =
        new CachingConfigurer() {
          @Override
          public CacheErrorHandler errorHandler() {
            return handler;
          }
        };
    return Apps.run(
        Apps.builder(PriceService.CacheAdviceInside.class, Catalog.class)
            .initializers(
                context -> context.getBeanFactory().registerSingleton("configurer", configurer)));
  }
}
