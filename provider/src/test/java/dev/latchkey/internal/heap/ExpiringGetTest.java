package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheManager;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A get reads the clock before it reads the entry, and anything can happen in between. */
class ExpiringGetTest {
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private final OvertakingClock clock = new OvertakingClock();
  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final LockingCache<String, String> cache =
      LockingCache.of(
          manager.createCache(
              "expiring",
              new LatchkeyConfiguration<String, String>()
                  .setExpireAfterWrite(LIFETIME)
                  .setClock(clock)));

  @Test
  void aHitReadsTheClockOnceAndAMissInAnEmptySlotNotAtAll() {
    clock.readings = 0;
    assertThat(cache.get("key")).isNull();
    assertThat(clock.readings).isEqualTo(0);
    cache.put("key", "value");
    clock.readings = 0;

    assertThat(cache.get("key")).isEqualTo("value");

    assertThat(clock.readings).isEqualTo(1);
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

    clock.afterNextReading(() -> cache.put("key", "new"));
    assertThat(cache.get("key")).isEqualTo("new");

    clock.afterNextReading(() -> cache.remove("key"));
    assertThat(cache.get("key")).isNull();
  }

  @Test
  void aValueWithNoLifetimeIsNotSeenByAGetThatItOvertakes() {
    var settings = new LatchkeyConfiguration<String, String>().setClock(clock);
    settings.setExpiryPolicyFactory(
        CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ZERO));
    var fleeting = LockingCache.of(manager.createCache("fleeting", settings));
    fleeting.withTimeToLive(Duration.ofSeconds(1)).put("key", "old");
    var locked = fleeting.getAndLock("key", LIFETIME);
    clock.advance(Duration.ofSeconds(2));

    clock.afterNextReading(
        () -> {
          clock.advance(Duration.ofSeconds(1));
          fleeting.putAndUnlock("key", "new", locked.handle());
        });

    assertThat(fleeting.get("key")).isNull();
  }

  @Test
  void anUpdateWithNoLifetimeIsNotSeenWithTheDeadlineBeforeIt() {
    var settings = new LatchkeyConfiguration<String, String>();
    settings.setExpiryPolicyFactory(
        ModifiedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ZERO));
    var fleeting = LockingCache.of(manager.createCache("fleeting", settings));
    var lasting = fleeting.withTimeToLive(LIFETIME);
    var writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 200_000; i++) {
                lasting.put("key", "lasting");
                fleeting.put("key", "fleeting");
              }
            });

    Set<String> seen = new HashSet<>();
    while (!writer.isDone()) {
      seen.add(fleeting.get("key"));
    }

    writer.join();
    assertThat(seen).doesNotContain("fleeting");
  }
}
