package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Puts that share a script call behave as if each had been sent alone. */
class SharedPutsTest extends Managers {
  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = redis.properties();
  private final LockingCache<String, String> cache = cache(properties);

  @Test
  void eachCallerGetsItsOwnVersionAndLifetime() throws Exception {
    Set<Long> versions = ConcurrentHashMap.newKeySet();
    AtomicInteger callers = new AtomicInteger();

    inParallel(
        16,
        () -> {
          int caller = callers.getAndIncrement();
          for (int i = 0; i < 100; i++) {
            Duration lifetime = LONG.multipliedBy(1 + (caller + i / 20) % 3);
            LockingCache<String, String> timed = cache.withTimeToLive(lifetime);
            String key = caller + "-" + i % 5;
            Instant before = Instant.now();

            long version = timed.putVersioned(key, "v" + i);

            assertThat(versions.add(version)).isTrue();
            assertThat(versions.add(timed.putVersioned("shared", key))).isTrue();
            var stored = cache.getVersioned(key);
            assertThat(stored.version()).isEqualTo(version);
            assertThat(stored.value()).isEqualTo("v" + i);
            assertThat(stored.expiresAt())
                .isBetween(
                    before.plus(lifetime).minusSeconds(1),
                    Instant.now().plus(lifetime).plusSeconds(1));
          }
          return null;
        });

    assertThat(cache.estimatedSize()).isEqualTo(16 * 5 + 1);
  }

  @Test
  void aKeyThatIsLockedOrInALaterFormatFailsOnlyItsOwnPut() {
    Map<String, String> all = entries(0, 100);
    entries(0, 60).keySet().forEach(key -> cache.put(key, "old"));
    cache.getAndLock("k20", LONG);

    assertThatThrownBy(() -> cache.putAll(all)).isInstanceOf(EntryLockedException.class);

    all.put("k20", "old");
    assertThat(cache.getAll(all.keySet())).isEqualTo(all);

    redis.cli("SETRANGE", prefix(properties) + "e:Sk30", 2, "\u0004");
    all.remove("k20");
    all.replaceAll((key, value) -> "new");
    assertThatThrownBy(() -> cache.putAll(all)).hasMessageContaining("newer format");
    assertThat(redis.cli("GETRANGE", prefix(properties) + "e:Sk30", -3, -1)).isEqualTo("v30");
  }

  @Test
  void aLifetimeThatAnOverwriteExtendsOrEndsIsFollowedByRedisAndBySweeps() throws Exception {
    String entry = prefix(properties) + "e:Sk";
    cache.withTimeToLive(LONG).put("k", "v");
    cache.withTimeToLive(LONG.multipliedBy(2)).put("k", "v");
    assertThat(Long.valueOf(redis.cli("TTL", entry))).isBetween(7100L, 7261L);
    cache.withTimeToLive(Duration.ofSeconds(Long.MAX_VALUE)).put("k", "v");
    assertThat(redis.cli("TTL", entry)).isEqualTo("-1");

    cache.withTimeToLive(Duration.ofMillis(300)).put("k", "v");
    cache.withTimeToLive(Duration.ofMillis(900)).put("k", "v");

    eventually("it is swept", () -> cache.estimatedSize() == 0);
  }
}
