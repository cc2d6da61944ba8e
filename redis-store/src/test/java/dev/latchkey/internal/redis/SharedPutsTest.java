package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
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
  void keysThatAreCreatedTogetherAreFoundAsTheIndexGrowsAndShrinks() {
    Map<String, String> all = entries(0, 1500);
    cache.withTimeToLive(LONG).putAll(all);

    assertThat(cache.estimatedSize()).isEqualTo(1500);
    assertThat(cache).hasSize(1500);
    assertThat(Long.valueOf(redis.cli("TTL", prefix(properties) + "e:Sk1499")))
        .isBetween(3500L, 3661L);

    cache.removeAll(entries(20, 1500).keySet());
    assertThat(cache.estimatedSize()).isEqualTo(20);
    assertThat(cache).hasSize(20);

    cache.removeAll(entries(0, 20).keySet());
    assertThat(redis.cli("KEYS", prefix(properties) + "[bd]:*")).isEmpty();
  }

  @Test
  void keysThatAreCreatedTogetherExpire() throws Exception {
    cache.put("stays", "v");
    cache.withTimeToLive(Duration.ofMillis(300)).putAll(entries(0, 500));

    eventually("they are swept", () -> cache.estimatedSize() == 1);
  }

  @Test
  void keysThatAreCreatedTogetherEvictTheOldest() {
    LockingCache<String, String> bounded =
        cache(redis.properties(), new LatchkeyConfiguration<String, String>().setMaximumSize(100));
    bounded.putAll(entries(0, 300));
    bounded.putAll(entries(300, 400));

    assertThat(bounded.estimatedSize()).isEqualTo(100);
    assertThat(bounded.getAll(entries(0, 400).keySet())).isEqualTo(entries(300, 400));
  }

  @Test
  void aKeyThatTheServerEvictedIsCountedOnceWhenItIsPutAgain() {
    cache.putAll(entries(0, 10));
    redis.cli("DEL", prefix(properties) + "e:Sk5");

    cache.putAll(entries(0, 20));

    assertThat(cache.estimatedSize()).isEqualTo(20);
    assertThat(cache.getAll(entries(0, 20).keySet())).isEqualTo(entries(0, 20));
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
