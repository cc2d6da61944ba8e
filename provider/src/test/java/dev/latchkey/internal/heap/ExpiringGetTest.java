package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A get reads the clock before it reads the entry, and anything can happen in between. */
class ExpiringGetTest {
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private final Thread reader = Thread.currentThread();
  private final MovedClock clock = new MovedClock();
  private final AtomicInteger readings = new AtomicInteger();
  private final AtomicReference<Runnable> afterNextReading = new AtomicReference<>(() -> {});
  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final LockingCache<String, String> cache =
      LockingCache.of(
          manager.createCache(
              "expiring",
              new LatchkeyConfiguration<String, String>()
                  .setExpireAfterWrite(LIFETIME)
                  .setClock(this::read)));

  @Test
  void aHitReadsTheClockOnceAndAMissInAnEmptySlotNotAtAll() {
    readings.set(0);
    assertThat(cache.get("key")).isNull();
    assertThat(readings).hasValue(0);
    cache.put("key", "value");
    readings.set(0);

    assertThat(cache.get("key")).isEqualTo("value");

    assertThat(readings).hasValue(1);
  }

  @Test
  void anEntryIsGoneFromTheInstantOfItsDeadline() {
    cache.put("key", "value");
    clock.advance(LIFETIME.minusNanos(1));
    assertThat(cache.get("key")).isEqualTo("value");

    clock.advance(Duration.ofNanos(1));

    assertThat(cache.get("key")).isNull();
  }

  @Test
  void aChangeJustAfterTheReadingIsSeen() {
    cache.put("key", "old");

    afterNextReading.set(() -> cache.put("key", "new"));
    assertThat(cache.get("key")).isEqualTo("new");

    afterNextReading.set(() -> cache.remove("key"));
    assertThat(cache.get("key")).isNull();
  }

  @Test
  void aValueWithNoLifetimeIsNotSeenByAGetThatItOvertakes() {
    var settings = new LatchkeyConfiguration<String, String>().setClock(this::read);
    settings.setExpiryPolicyFactory(
        CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ZERO));
    var fleeting = LockingCache.of(manager.createCache("fleeting", settings));
    fleeting.withTimeToLive(Duration.ofSeconds(1)).put("key", "old");
    var locked = fleeting.getAndLock("key", LIFETIME);
    clock.advance(Duration.ofSeconds(2));

    afterNextReading.set(
        () -> {
          clock.advance(Duration.ofSeconds(1));
          fleeting.putAndUnlock("key", "new", locked.handle());
        });

    assertThat(fleeting.get("key")).isNull();
  }

  private Instant read() {
    Instant now = clock.instant();
    if (Thread.currentThread().equals(reader)) {
      readings.incrementAndGet();
      afterNextReading.getAndSet(() -> {}).run();
    }
    return now;
  }
}
