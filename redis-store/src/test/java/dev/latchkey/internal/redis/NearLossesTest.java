package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.internal.redis.script.SingleScripts;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** How long a writer waits when the server has lost track of near caches, and how it knows to. */
class NearLossesTest extends NearCaches {
  private final RedisServer redis = RedisServer.shared();
  private final Properties plain = prepared(redis.properties());

  @Test
  void theLongestLeaseIsWaitedOutThoughAJvmWithAShorterOneNoticesTheLossFirst() throws Exception {
    Proxy proxy = closing(new Proxy(redis.port()));
    LockingCache<String, String> writer = cache(plain);
    LockingCache<String, String> reader = cache(near(behind(proxy, plain), "2s"));
    cache(near(plain, "100ms"));
    writer.put("k", "old");
    keepNear(reader, "k");
    writer.put("other", "v");
    proxy.stall(true);

    loseKeys(redis, plain);
    eventually(
        "there is a session again",
        () -> redis.cli("HEXISTS", prefix(plain) + "state", "near").equals("1"));
    writer.put("k", "new");

    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
  }

  @Test
  void anEvictionByTagWaitsThoughTheListOfCachesWithTagsIsLostToo() throws Exception {
    Proxy proxy = closing(new Proxy(redis.port()));
    LockingCache<String, String> writer = cache(plain);
    LockingCache<String, String> reader = cache(near(behind(proxy, plain), "1s"));
    writer.withTags("a").put("k", "old");
    keepNear(reader, "k");
    writer.put("other", "v");
    proxy.stall(true);

    loseKeys(redis, plain);
    NamespaceTags everywhere = writer.getCacheManager().unwrap(NamespaceTags.class);
    everywhere.evict(Set.of("a"), /* atOnce= */ true, /* transaction= */ null);

    assertThat(readWhileStalled(reader, proxy, "k")).isNull();
  }

  @Test
  void thePartitionsOfOneNodeWaitOutTheirLeasesTogether() throws Exception {
    Duration lease = Duration.ofMillis(400);
    RedisCluster cluster = RedisCluster.shared();
    Properties properties = prepared(RedisServer.properties(cluster.address()));
    LockingCache<String, String> writer = cache(properties);
    try (LockingCache<String, String> reader = cache(near(properties, lease.toMillis() + "ms"))) {
      Map<String, String> entries = entries(0, 200);
      writer.putAll(entries);
      eventually(
          "every partition has its session",
          () -> {
            long misses = figures(reader).getNearMisses();
            reader.getAll(entries.keySet());
            return figures(reader).getNearMisses() == misses;
          });
      writer.clear();
    }
    long before = figures(writer).getNearWaitNanos();

    cluster.nodes().forEach(node -> loseKeys(node, properties));
    writer.clear();

    assertThat(Duration.ofNanos(figures(writer).getNearWaitNanos() - before))
        .as("the wait in 16 partitions on 3 nodes")
        .isBetween(lease.dividedBy(2), lease.multipliedBy(12));
  }

  @Test
  void aRenewalThatArrivesLateAcknowledgesNothingForTheSessionThatItsRetryBegan() throws Exception {
    Proxy proxy = closing(new Proxy(redis.port()));
    LockingCache<String, String> writer = cache(plain);
    LockingCache<String, String> reader = cache(near(behind(proxy, plain), "1h"));
    writer.put("k", "old");
    keepNear(reader, "k");
    proxy.stall(true);
    Future<?> write = threads.submit(() -> writer.put("k", "new"));
    eventually("the server has it", () -> "new".equals(writer.get("k")));

    try (Jedis jedis = new Jedis(RedisServer.HOST, redis.port())) {
      long id = Long.parseLong(onSessions("return (next(sessions))"));
      SingleScripts.renewLostSession(jedis, prefix(plain), id, Duration.ofHours(1));
    }

    assertStillWaiting(write);
    proxy.stall(false);
    write.get();
    assertThat(reader.get("k")).isEqualTo("new");
  }

  @Test
  void aServerWhoseClockIsSetBackWaitsNoLongerThanALeaseForADeadJvm() throws Exception {
    Proxy proxy = closing(new Proxy(redis.port()));
    LockingCache<String, String> writer = cache(plain);
    LockingCache<String, String> reader = cache(near(behind(proxy, plain), "1s"));
    writer.put("k", "old");
    keepNear(reader, "k");
    proxy.stall(true);

    onSessions(
        """
        near[3] = near[3] + 3600e6
        for _, session in pairs(sessions) do
          session.ends = near[3]
        end
        """);
    Future<?> write = threads.submit(() -> writer.put("k", "new"));
    eventually("the write ends", write::isDone);

    String secondsLeft =
        """
        local _, session = next(sessions)
        return session and session.ends / 1e6 - redis.call('TIME')[1] or 0
        """;
    assertThat(Long.parseLong(onSessions(secondsLeft))).as("for later writes").isLessThan(3);
    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
  }

  @Test
  void anEpochThatSeemsToLieAheadIsWaitedOutOnceAndNotByEveryWriter() throws Exception {
    LockingCache<String, String> first = cache(near(plain, "200ms"));
    LockingCache<String, String> second = cache(near(plain, "200ms"));
    first.put("k", "v");
    second.put("k", "v");
    onSessions("near[1] = near[1] + 3600e6");

    first.put("k", "v");
    String epoch = onSessions("return near[1]");
    eventually("the wait is over", () -> onSessions("return sessions.lost and 1").isEmpty());
    second.put("k", "v");

    assertThat(onSessions("return near[1]")).isEqualTo(epoch);
  }

  /** A manager that has heard nothing of near caches for five minutes takes them to be gone. */
  @Test
  void anIdleWriterIsRemindedOfNearCachesByItsSweeps() {
    Properties unused = redis.properties();
    cache(unused);
    try (Jedis jedis = new Jedis(RedisServer.HOST, redis.port())) {
      assertThat(SingleScripts.sweep(jedis, prefix(plain))).isLessThan(Duration.ofMinutes(3));
      assertThat(SingleScripts.sweep(jedis, prefix(unused))).isGreaterThan(LONG);
    }
  }

  /** Runs Lua that may read and change {@code near} and {@code sessions}. */
  private String onSessions(String code) {
    String script =
        """
        local near = {struct.unpack('>dddddd', redis.call('HGET', ARGV[1], 'near'))}
        local sessions = cmsgpack.unpack(redis.call('HGET', ARGV[1], 'sessions'))
        local result = (function() %s end)()
        redis.call('HSET', ARGV[1], 'sessions', cmsgpack.pack(sessions),
            'near', struct.pack('>dddddd', unpack(near, 1, 6)))
        return result
        """
            .formatted(code);
    return redis.cli("EVAL", script, 0, prefix(plain) + "state");
  }

  /** Does to one namespace what a flush does to all. */
  private static void loseKeys(RedisServer server, Properties properties) {
    String pattern = properties.getProperty("latchkey.namespace") + ":*";
    try (Jedis jedis = new Jedis(RedisServer.HOST, server.port())) {
      jedis.eval(
          "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end",
          0,
          pattern);
    }
  }
}
