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
