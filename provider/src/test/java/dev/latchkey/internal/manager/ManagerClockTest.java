package dev.latchkey.internal.manager;

import static dev.latchkey.support.Fixtures.manager;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;

class ManagerClockTest {
  private final MovedClock clock = new MovedClock();

  public static class Epoch implements InstantSource {
    @Override
    public Instant instant() {
      return Instant.EPOCH;
    }
  }

  @Test
  void aClockAmongThePropertiesDrivesExpiryAndLeases() throws InterruptedException {
    try (CacheManager manager = withClock(clock)) {
      LockingCache<Object, Object> cache =
          LockingCache.of(manager.createCache("c", new MutableConfiguration<>()));
      cache.put("entry", 1);
      LockHandle handle = cache.lock("job", Duration.ofMinutes(30), Duration.ZERO).handle();

      clock.advance(Duration.ofMinutes(59));
      assertThat(cache.get("entry")).isEqualTo(1);
      assertThatThrownBy(() -> cache.unlock("job", handle)).isInstanceOf(LockLostException.class);

      clock.advance(Duration.ofMinutes(2));
      assertThat(cache.get("entry")).isNull();
    }
  }

  @Test
  void aCachesOwnClockWins() {
    try (CacheManager manager = withClock(clock)) {
      Cache<Object, Object> cache =
          manager.createCache("c", new LatchkeyConfiguration<>().setClock(new Epoch()));
      cache.put("entry", 1);

      clock.advance(Duration.ofDays(1));

      assertThat(cache.get("entry")).isEqualTo(1);
    }
  }

  @Test
  void aFileCanNameTheClocksClass() {
    try (CacheManager manager =
        manager("clock=" + Epoch.class.getName(), "cache.c.expire-after-write=1h")) {
      LockingCache<Object, Object> cache = LockingCache.of(manager.getCache("c"));
      cache.put("entry", 1);

      assertThat(cache.getVersioned("entry").expiresAt())
          .isEqualTo(Instant.EPOCH.plusSeconds(3600));
    }
  }

  @Test
  void whatIsNoClockIsRefused() {
    assertThatThrownBy(() -> withClock(42))
        .hasMessageContainingAll("latchkey.clock", "InstantSource");
  }

  private static CacheManager withClock(Object clock) {
    Properties settings = Fixtures.properties("defaults.expire-after-write=1h");
    settings.put("latchkey.clock", clock);
    return new LatchkeyCachingProvider().getCacheManager(Fixtures.NAME, null, settings);
  }
}
