package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import javax.cache.expiry.AccessedExpiryPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary that serves reads, but lacks replicas or cannot save its data. */
class RefusedWritesTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();

  @ParameterizedTest
  @ValueSource(strings = {"NOREPLICAS", "MISCONF"})
  void anApplicationStartsAndReads(String code) throws Exception {
    LockingCache<String, String> running = cache(properties);
    var feed = running.changes(FeedStart.now());
    running.put("k", "v");
    running.withTimeToLive(Duration.ofMillis(500)).put("brief", "v");
    running.getAndLock("k", Duration.ofMillis(400));

    refuseWrites(code);

    var settings = new LatchkeyConfiguration<String, String>();
    settings.setExpiryPolicyFactory(
        AccessedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_DAY));
    LockingCache<String, String> starting = cache(properties, settings);
    eventually("the lease and the lifetime are over", () -> starting.get("brief") == null);
    assertThat(starting.get("k")).isEqualTo("v");
    assertThat(starting).map(entry -> entry.getKey()).containsExactly("k");
    assertThat(starting.estimatedSize()).isPositive();
    assertThat(take(feed, 2)).map(change -> change.key()).containsExactly("k", "brief");
    assertThatThrownBy(() -> starting.put("other", "v"))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining(code);

    redis.cli("CONFIG", "SET", "min-replicas-to-write", 0, "stop-writes-on-bgsave-error", "no");
    starting.put("other", "v");
    assertThat(running.get("other")).isEqualTo("v");
  }

  private void refuseWrites(String code) throws Exception {
    if (code.equals("NOREPLICAS")) {
      redis.cli("CONFIG", "SET", "min-replicas-to-write", 1);
    } else {
      Path folder = Path.of(redis.cli("CONFIG", "GET", "dir").lines().toList().get(1));
      Files.createDirectory(folder.resolve("dump.rdb")); // In the way of the snapshot.
      redis.cli("CONFIG", "SET", "save", "3600 1");
      redis.cli("BGSAVE");
    }
    eventually("writes are refused", () -> redis.cli("DEL", "nothing").startsWith(code));
  }
}
