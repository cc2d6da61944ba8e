package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.script.SingleScripts;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.RestoreParams;

/** Opens what release 0.1.0 left on a server. WriteFormat1.java says how the dump was made. */
class FirstFormatTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = with(redis.properties(), "namespace", "old");
  private final Map<String, String> facts = new HashMap<>();

  @BeforeEach
  void restore() throws IOException {
    try (InputStream dump = getClass().getResourceAsStream("format-1.dump");
        Jedis jedis = new Jedis(RedisServer.HOST, redis.port())) {
      for (String line : new String(dump.readAllBytes(), UTF_8).lines().toList()) {
        String[] words = line.split(" ", -1);
        if (words[0].equals("key")) {
          jedis.restore(
              HexFormat.of().parseHex(words[1]),
              Long.parseLong(words[2]),
              HexFormat.of().parseHex(words[3]),
              RestoreParams.restoreParams().absTtl());
        } else {
          facts.put(words[0], words[1]);
        }
      }
    }
  }

  @Test
  void opensWholeAlsoInSeveralManagersAtOnce() throws Exception {
    inParallel(4, () -> cache(properties));

    assertThat(format()).isEqualTo("2");
    assertWhole(cache(properties));
  }

  @Test
  void opensWholeIfTheServerWasAwayAtFirst() throws Exception {
    redis.cli("SAVE");
    redis.kill();
    LockingCache<String, String> cache = cache(properties);

    redis.restart();

    eventually("the cache is converted", () -> format().equals("2"));
    assertWhole(cache);
  }

  @Test
  void aConversionThatWasInterruptedIsFinishedByTheNextManagers() throws Exception {
    copyTimedEntry(2000);

    try (Jedis jedis = new Jedis(RedisServer.HOST, redis.port())) {
      SingleScripts.attach(jedis, prefix(properties));
    }

    assertThat(format()).as("what 0.1.0 checks").isNotIn("1", "2");
    assertThat(Long.valueOf(redis.cli("ZCARD", prefix(properties) + "index"))).isBetween(1L, 2000L);
    inParallel(3, () -> cache(properties));
    LockingCache<String, String> cache = cache(properties);
    assertThat(cache.estimatedSize()).isEqualTo(2003);
    assertThat(cache).hasSize(2003);
    assertThat(redis.cli("EXISTS", prefix(properties) + "index", prefix(properties) + "deadlines"))
        .isEqualTo("0");
  }

  @Test
  void itsEntriesStillExpire() throws Exception {
    redis.cli("SETRANGE", prefix(properties) + "e:Stimed", 12, "\u0001");
    redis.cli("ZADD", prefix(properties) + "deadlines", 1, "Stimed");

    LockingCache<String, String> cache = cache(properties);

    eventually("a sweep has found it", () -> cache.estimatedSize() == 2);
  }

  @Test
  void theEntriesOfACacheThatIsNotEvictableLoseTheTtlByWhichRedisCouldEvictThem() throws Exception {
    var kept = new LatchkeyConfiguration<String, String>().setEvictable(false);
    assertThat(redis.cli("INFO", "keyspace")).contains("expires=1,");

    LockingCache<String, String> cache = cache(properties, kept);

    assertThat(redis.cli("INFO", "keyspace")).contains("expires=0,");
    redis.cli("CONFIG", "SET", "maxmemory", "1", "maxmemory-policy", "volatile-lru");
    assertThatThrownBy(() -> cache.put("more", "v")).hasMessageContaining("is full");
    assertThat(cache).hasSize(3);
    assertThat(cache.getVersioned("timed").expiresAt())
        .isEqualTo(Instant.parse(facts.get("expires")));
  }

  @Test
  void aSnapshotThatIsRestoredUnderAnOpenCacheIsConvertedByTheFirstCall() throws Exception {
    redis.cli("SAVE");
    LockingCache<String, String> cache = cache(properties);

    redis.restart();

    eventually("the server is back", () -> cache.estimatedSize() == 3);
    assertWhole(cache);
  }

  @Test
  void itsEntriesAreDroppedByAReleaseThatDisagreesOnTheirKeysClass(@TempDir Path folder)
      throws Exception {
    Release changed = closing(new Release(Release.compile(folder, "number"), properties, true));
    assertThat(changed.orders.estimatedSize()).isOne();

    changed.orders.remove(changed.key(1));

    assertThat(changed.orders.estimatedSize()).isZero();
  }

  @Test
  void itsEntriesAreKeptByAReleaseThatAgrees(@TempDir Path folder) throws Exception {
    Release same = closing(new Release(Release.compile(folder, "id"), properties, true));

    same.orders.remove(same.key(2));

    assertThat(same.orders.get(same.key(1))).isEqualTo("old");
  }

  private void assertWhole(LockingCache<String, String> cache) throws InterruptedException {
    long version = Long.parseLong(facts.get("version"));
    assertThat(cache.getAll(Set.of("cleared", "eternal", "timed", "locked", "removed")))
        .isEqualTo(Map.of("eternal", "a", "timed", "b", "locked", "c"));
    assertThat(cache).hasSize(3);
    assertThat(cache.getVersioned("eternal").version()).isEqualTo(version);
    assertThat(cache.getVersioned("timed").expiresAt())
        .isEqualTo(Instant.parse(facts.get("expires")));
    assertThatThrownBy(() -> cache.put("locked", "x")).isInstanceOf(EntryLockedException.class);

    var handle = new LockHandle(Long.parseLong(facts.get("token")));
    assertThat(cache.locks(10))
        .map(lock -> lock.key() + " " + lock.fencingToken() + " " + lock.owner())
        .containsExactly("locked " + handle.fencingToken() + " unknown");
    assertThat(cache.putAndUnlock("locked", "e", handle)).isGreaterThan(handle.fencingToken());
    assertThat(take(cache.changes(FeedStart.after(facts.get("position"))), 6))
        .map(Heard::describe)
        .containsExactly(
            "CREATED eternal null>a",
            "CREATED timed null>b",
            "CREATED locked null>c",
            "CREATED removed null>d",
            "REMOVED removed d>null",
            "UPDATED locked c>e");
  }

  /** Makes more entries out of what 0.1.0 wrote for one. */
  private void copyTimedEntry(int copies) {
    String copy =
        """
        local call, prefix = redis.call, ARGV[1]
        for i = 1, ARGV[2] do
          call('COPY', prefix .. 'e:Stimed', prefix .. 'e:Stimed' .. i)
          for _, set in ipairs({prefix .. 'index', prefix .. 'deadlines'}) do
            call('ZADD', set, call('ZSCORE', set, 'Stimed'), 'Stimed' .. i)
          end
        end
        """;
    assertThat(redis.cli("EVAL", copy, 0, prefix(properties), copies)).isEmpty();
  }

  private String format() {
    return redis.cli("HGET", prefix(properties) + "state", "format");
  }
}
