package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.start;
import static dev.latchkey.integration.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** What the annotations do, with the starter or without. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AnnotationsContract {
  record Sku(String code, int size) {}

  record Product(Sku sku, List<String> tags) {}

  static final class Basket {
    final List<String> items = new ArrayList<>();
  }

  enum Way {
    PLAIN,
    SYNC,
    STANDARD
  }

  ConfigurableApplicationContext context;
  Catalog catalog;

  abstract ConfigurableApplicationContext startApplication();

  @BeforeAll
  void startOnce() {
    context = startApplication();
    catalog = context.getBean(Catalog.class);
  }

  @BeforeEach
  void empty() {
    catalog.evictAll();
  }

  @AfterAll
  void stop() {
    context.close();
  }

  @ParameterizedTest
  @EnumSource
  void cachesNull(Way way) {
    assertThat((Object) call(way, "key", () -> null)).isNull();
    assertThat(call(way, "key", () -> "second")).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void cachesARecordWithAViewUnderARecord(Way way) {
    List<String> tags = new ArrayList<>(List.of("a", "b", "c"));
    call(way, new Sku("tea", 1), () -> new Product(new Sku("tea", 1), tags.subList(0, 2)));
    tags.clear();
    assertThat((Object) call(way, new Sku("tea", 1), () -> null))
        .isEqualTo(new Product(new Sku("tea", 1), List.of("a", "b")));
  }

  @ParameterizedTest
  @EnumSource
  void aCallersChangeToAResultStaysItsOwn(Way way) {
    call(way, "key", Basket::new).items.add("after the miss");
    call(way, "key", Basket::new).items.add("after a hit");
    assertThat(this.<Basket>call(way, "key", () -> null).items).isEmpty();
  }

  @Test
  void recordsWorkAsPartsOfASimpleKey() {
    long first = catalog.byParts(new Sku("tea", 1), "fr");
    assertThat(catalog.byParts(new Sku("tea", 1), "fr")).isEqualTo(first);
    assertThat(catalog.byParts(new Sku("tea", 2), "fr")).isNotEqualTo(first);
  }

  @Test
  void putsAndEvicts() {
    catalog.put("a", "put");
    catalog.put("b", "put");
    catalog.evict("a");
    assertThat(catalog.plain("a", () -> "loaded")).isEqualTo("loaded");
    assertThat(catalog.plain("b", () -> "loaded")).isEqualTo("put");
    catalog.evictAll();
    assertThat(cache()).isEmpty();
  }

  @Test
  void putsAndRemovesWithTheStandardAnnotations() {
    catalog.standardPut("a", "put");
    catalog.standardPut("b", "put");
    catalog.standardRemove("a");
    assertThat(catalog.standard("a", () -> "loaded")).isEqualTo("loaded");
    assertThat(catalog.standard("b", () -> "loaded")).isEqualTo("put");
    catalog.standardRemoveAll();
    assertThat(cache()).isEmpty();
  }

  @Test
  void cachesAnExceptionWhereAskedTo() {
    Supplier<String> failing =
        () -> {
          throw new IllegalStateException("sold out");
        };
    assertThatThrownBy(() -> catalog.standard("failing", failing)).hasMessage("sold out");
    assertThatThrownBy(() -> catalog.standard("failing", () -> "fine")).hasMessage("sold out");
  }

  @Test
  void syncRunsOnceForSixteenThreads() {
    var arrived = new AtomicInteger();
    var allArrived = new CompletableFuture<Boolean>();
    var runs = new AtomicInteger();
    List<Integer> results =
        together(
            16,
            () -> {
              if (arrived.incrementAndGet() == 16) {
                allArrived.complete(true);
              }
              return catalog.sync("key", () -> await(allArrived) ? runs.incrementAndGet() : 0);
            });
    assertThat(results).hasSize(16).containsOnly(1);
  }

  @Test
  void syncRecursesOnItsOwnCache() {
    assertThat(fibonacci(50)).isEqualTo(12_586_269_025L);
  }

  @Test
  void syncHoldsUpNoOtherKeyEvenWithTheSameHashCode() {
    assertThat(catalog.sync("Aa", () -> await(start(() -> catalog.sync("BB", () -> "done")))))
        .isEqualTo("done");
  }

  @Test
  void syncPassesOnWhatTheMethodThrowsAndCachesNothing() {
    var checked = new IOException("disk");
    var error = new AssertionError("bug");
    assertThatThrownBy(
            () ->
                catalog.syncChecked(
                    "key",
                    () -> {
                      throw checked;
                    }))
        .isSameAs(checked);
    assertThatThrownBy(
            () ->
                catalog.sync(
                    "key",
                    () -> {
                      throw error;
                    }))
        .isSameAs(error);
    assertThat(catalog.sync("key", () -> "fine")).isEqualTo("fine");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEvictionDuringASyncLoadIsNotUndone(boolean all) {
    Supplier<String> evicting =
        () -> {
          if (all) {
            catalog.evictAll();
          } else {
            catalog.evict("key");
          }
          return "old";
        };
    assertThat(catalog.sync("key", () -> await(start(evicting)))).isEqualTo("old");
    assertThat(catalog.sync("key", () -> "new")).isEqualTo("new");
  }

  @Test
  void syncCountsOneMissAndOnePutAndThenOnlyHits() {
    CacheStatisticsMXBean statistics = cache().unwrap(CacheStatisticsMXBean.class);
    statistics.clear();
    for (int i = 0; i < 4; i++) {
      catalog.sync("key", () -> "value");
    }
    assertThat(meter("cache.gets", "result", "miss")).isEqualTo(1);
    assertThat(meter("cache.gets", "result", "hit")).isEqualTo(3);
    assertThat(meter("cache.puts")).isEqualTo(1);
  }

  Cache<Object, Object> cache() {
    return context.getBean(CacheManager.class).getCache(Catalog.CACHE);
  }

  /** Without the starter, this is Micrometer's {@code JCacheMetrics} reading our MBean. */
  private double meter(String name, String... tags) {
    MeterRegistry registry = context.getBean(MeterRegistry.class);
    return registry.get(name).tag("cache", Catalog.CACHE).tags(tags).functionCounter().count();
  }

  private long fibonacci(int n) {
    return catalog.sync(n, () -> n < 2 ? (long) n : fibonacci(n - 1) + fibonacci(n - 2));
  }

  private <T> T call(Way way, Object key, Supplier<T> body) {
    return switch (way) {
      case PLAIN -> catalog.plain(key, body);
      case SYNC -> catalog.sync(key, body);
      case STANDARD -> catalog.standard(key, body);
    };
  }
}
