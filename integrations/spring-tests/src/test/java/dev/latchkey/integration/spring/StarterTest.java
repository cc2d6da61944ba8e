package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.start;
import static dev.latchkey.integration.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.integration.Apps;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.context.ConfigurableApplicationContext;

class StarterTest extends AnnotationsContract {
  private static final Duration LEASE = Duration.ofMinutes(5);

  @Override
  ConfigurableApplicationContext startApplication() {
    return Apps.withStarter(Catalog.class);
  }

  @Test
  void aSyncHitDoesNotWaitForAProcessorOnItsKey() {
    catalog.put("key", "cached");
    String seen =
        cache().invoke("key", (entry, unused) -> await(start(() -> catalog.sync("key", () -> ""))));
    assertThat(seen).isEqualTo("cached");
  }

  @Test
  void aLoadOfALockedKeyReturnsItsValueWithoutStoringIt() throws InterruptedException {
    try (var locked = LockingCache.of(cache()).lock("key", LEASE, Duration.ZERO)) {
      assertThat(catalog.sync(locked.key(), () -> "loaded")).isEqualTo("loaded");
      assertThat(
              await(catalog.syncFuture("key", () -> CompletableFuture.completedFuture("loaded"))))
          .isEqualTo("loaded");
    }
    assertThat(cache()).isEmpty();
  }

  @Test
  void threadsThatFirstUseACacheTogetherGetTheSameOne() {
    assertThat(together(16, () -> caches().getCache("contested")))
        .containsOnly(caches().getCache("contested"));
  }

  @Test
  void putIfAbsentReturnsWhatWasThere() {
    Cache cache = caches().getCache(Catalog.CACHE);
    assertThat(cache.putIfAbsent("key", null)).isNull();
    assertThat(cache.putIfAbsent("key", "second").get()).isNull();
    assertThat(cache.invalidate()).isTrue();
    assertThat(cache.invalidate()).isFalse();
  }

  @Test
  void aLockingCacheHasItsTypesAndSharesEntriesWithSpring() {
    caches().getLockingCache("typed", String.class, Long.class).put("key", 1L);
    Cache spring = caches().getCache("typed");
    assertThat(spring.get("key", Long.class)).isEqualTo(1);
    assertThatThrownBy(() -> caches().getLockingCache("typed", String.class, String.class))
        .isInstanceOf(ClassCastException.class)
        .hasMessageContaining("typed");

    spring.put("key", null);
    assertThat(spring.<Long>get("key", () -> null)).isNull();
    assertThat(spring.get("key")).as("null does not fit, so it is not cached").isNull();
  }

  @Test
  void aCacheThatAnAnnotationCreatedCanBeLockedToo() {
    catalog.put("key", 1L);
    var locking = caches().getLockingCache(Catalog.CACHE, String.class, Long.class);
    try (var locked = locking.getAndLock("key")) {
      locking.putAndUnlock("key", locked.value() + 1, locked.handle());
    }
    assertThat(catalog.plain("key", () -> 0L)).isEqualTo(2);
  }

  @Test
  void metersFollowACacheThatIsCreatedLaterThroughJCache() {
    CacheManager manager = context.getBean(CacheManager.class);
    manager.createCache("late", new MutableConfiguration<>());
    manager.destroyCache("late");
    var late = LockingCache.of(manager.createCache("late", new MutableConfiguration<>()));
    late.put("a", 1);
    late.put("b", 2);
    late.remove("b");
    try (var locked = late.getAndLock("a", LEASE)) {
      assertThatThrownBy(() -> late.getAndLock(locked.key()))
          .isInstanceOf(EntryLockedException.class);
      assertThatThrownBy(() -> late.lock(locked.key(), LEASE, Duration.ofMillis(20)))
          .isInstanceOf(EntryLockedException.class);
      System.gc();
      assertThat(measure("cache.locks.held")).isEqualTo(1);
    }
    assertThat(measure("cache.locks.held")).isZero();
    assertThat(measure("cache.locks.granted")).isEqualTo(1);
    assertThat(measure("cache.locks.refused")).isEqualTo(2);
    for (String name : List.of("cache.locks.waiting", "cache.locks.holding")) {
      var timer =
          context.getBean(MeterRegistry.class).get(name).tag("cache", "late").functionTimer();
      assertThat(timer.count()).isOne();
      assertThat(timer.totalTime(TimeUnit.MILLISECONDS)).isBetween(20.0, 60_000.0);
    }
    assertThat(measure("cache.locks.lapsed")).isZero();
    assertThat(measure("cache.puts")).isEqualTo(2);
    assertThat(measure("cache.removals")).isEqualTo(1);
    assertThat(measure("cache.evictions")).isZero();
    assertThat(measure("cache.size")).isEqualTo(1);
  }

  @Test
  void metersCountReloadsAndTheirFailures() throws InterruptedException {
    CacheManager manager = context.getBean(CacheManager.class);
    var settings = new LatchkeyConfiguration<>().setRefreshAfterWrite(Duration.ofMillis(1));
    var late = LockingCache.of(manager.createCache("refreshed", settings));
    late.putAll(Map.of("a", 1, "b", 1, "failing", 1));
    Thread.sleep(5);

    late.get("a", key -> 2);
    late.get("b", key -> 2);
    late.get("failing", key -> Integer.valueOf("no number"));

    assertThat(measure("refreshed", "cache.refreshes")).isEqualTo(2);
    assertThat(measure("refreshed", "cache.refresh.failures")).isEqualTo(1);
  }

  private double measure(String name) {
    return measure("late", name);
  }

  private double measure(String cache, String name) {
    var meter = context.getBean(MeterRegistry.class).get(name).tag("cache", cache).meter();
    return meter.measure().iterator().next().getValue();
  }

  private LatchkeyCacheManager caches() {
    return context.getBean(LatchkeyCacheManager.class);
  }
}
