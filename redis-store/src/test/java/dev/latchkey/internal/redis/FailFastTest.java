package dev.latchkey.internal.redis;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an outage costs. Calls that each waited anew would run into the test's own time limit. */
class FailFastTest extends Managers {
  private static final Set<String> KEYS =
      IntStream.range(0, 1000).mapToObj(i -> "k" + i).collect(toSet());

  /**
   * Does to each key class what a minute would. Its script has no flags, so any slot is open to it.
   */
  private static final String LAPSE_KEY_CLASSES =
      """
      for _, state in ipairs(redis.call('KEYS', '*:state')) do
        for _, field in ipairs(redis.call('HKEYS', state)) do
          if string.sub(field, 1, 2) == 'k:' then
            local record = cmsgpack.unpack(redis.call('HGET', state, field))
            for _, listing in pairs(record.fingerprints) do
              listing.ready = 1
            end
            redis.call('HSET', state, field, cmsgpack.pack(record))
          end
        end
      end
      """;

  record Id(int number) {}

  @Test
  void aThousandCallsToAServerThatHangsShareOneTimeoutAndAProbeEndsIt() throws Exception {
    RedisServer redis = closing(RedisServer.start());
    LockingCache<String, String> cache = cache(with(redis.properties(), "store-timeout", "500ms"));
    redis.freeze();

    assertThat(cache.invokeAll(KEYS, (entry, arguments) -> null).values())
        .hasSameSizeAs(KEYS)
        .allSatisfy(
            result -> assertThatThrownBy(result::get).isInstanceOf(EntryProcessorException.class));
    assertThatThrownBy(() -> cache.put("k", "v"))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("Redis at 127.0.0.1:" + redis.port(), "was not carried out");
    assertThat(status(cache).getOutages()).hasSize(1);

    redis.thaw();
    eventually("the outage is over", () -> status(cache).getOutages().isEmpty());
    assertThat(onceBack(() -> cache.putIfAbsent("k", "v"))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis://%s", "redis-sentinel://%s/primary", "redis-cluster://%s"})
  void aCacheOpensWithoutWaitingForAServerThatIsNotThere(String address) {
    RedisServer gone = closing(RedisServer.start());
    gone.kill();
    Properties properties = RedisServer.properties(address.formatted("127.0.0.1:" + gone.port()));

    Cache<String, String> cache = cache(with(properties, "store-timeout", "1h"));
    var unused = new Heard<>(cache);

    assertThat(status(cache).getOutages()).singleElement().asString().contains("cannot be reached");
  }

  @Test
  void aBusyServerIsAwayAndNotMisconfigured() throws Exception {
    RedisServer redis = closing(RedisServer.start("busy-reply-threshold 10"));
    var unused = threads.submit(() -> redis.cli("EVAL", "while true do end", 0));
    eventually("it is busy", () -> redis.cli("PING").contains("BUSY"));

    Cache<String, String> cache = cache(RedisServer.properties(redis.address() + "/1"));
    assertThat(status(cache).getOutages()).singleElement().asString().contains("BUSY");

    redis.cli("SCRIPT", "KILL");
    assertThat(onceBack(() -> cache.putIfAbsent("k", "v"))).isTrue();
  }

  @Test
  void theOtherNodesGoOnTakingWritesInBulkAndUnderKeysOfAnyClass() throws Exception {
    RedisCluster cluster = closing(RedisCluster.start("cluster-node-timeout 600000"));
    Properties properties = with(RedisServer.properties(cluster.address()), "store-timeout", "1s");
    Cache<Id, String> cache =
        cache(properties, new LatchkeyConfiguration<Id, String>().setTypes(Id.class, String.class));
    Map<Id, String> entries =
        IntStream.range(0, 300).mapToObj(Id::new).collect(toMap(id -> id, id -> "new"));
    entries.keySet().forEach(id -> cache.put(id, "old"));
    cluster.nodes().get(0).kill();
    cluster
        .nodes()
        .subList(1, 3)
        .forEach(node -> assertThat(node.cli("EVAL", LAPSE_KEY_CLASSES, 0)).isEmpty());
    assertThatThrownBy(() -> cache.getAll(entries.keySet()))
        .isInstanceOf(StoreUnavailableException.class);

    assertThatThrownBy(() -> cache.putAll(entries)).isInstanceOf(StoreUnavailableException.class);

    List<String> values = new ArrayList<>();
    for (Id id : entries.keySet()) {
      try {
        values.add(cache.get(id));
      } catch (StoreUnavailableException e) {
        assertThat(e).hasMessageContaining(":" + cluster.nodes().get(0).port());
      }
    }
    assertThat(values).hasSizeBetween(100, 299).containsOnly("new");
  }

  @Test
  void aNodeThatHangsHoldsUpNoRenewalOrExpiryOnTheOthers() throws Exception {
    RedisCluster cluster = closing(RedisCluster.start("cluster-node-timeout 600000"));
    Properties properties = with(RedisServer.properties(cluster.address()), "hold-lease", "2s");
    LockingCache<String, String> cache = cache(with(properties, "store-timeout", "1h"));
    var heard = new Heard<>(cache);
    RedisServer hanging = cluster.nodes().get(0);
    String stuck = keyOn(hanging, cache, "stuck");
    String held = keyOn(cluster.nodes().get(1), cache, "held");
    String expiring = keyOn(cluster.nodes().get(1), cache, "expiring");
    var inside = new CountDownLatch(2);
    var mayEnd = new CountDownLatch(1);
    List<Future<?>> calls =
        List.of(process(cache, stuck, inside, mayEnd), process(cache, held, inside, mayEnd));
    inside.await();

    hanging.freeze();
    cache.touch(expiring, Duration.ofSeconds(3));
    eventually(
        "it has expired", () -> heard.described().toString().contains("EXPIRED " + expiring));
    mayEnd.countDown();

    calls.get(1).get();
    assertThat(cache.get(held)).isEqualTo("processed");
    hanging.thaw();
  }

  private Future<?> process(
      Cache<String, String> cache, String key, CountDownLatch inside, CountDownLatch mayEnd) {
    return threads.submit(
        () ->
            cache.invoke(
                key,
                (entry, arguments) -> {
                  inside.countDown();
                  try {
                    mayEnd.await();
                  } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                  }
                  entry.setValue("processed");
                  return null;
                }));
  }

  private static String keyOn(RedisServer node, Cache<String, String> cache, String start) {
    for (int i = 0; ; i++) {
      cache.put(start + i, "v");
      if (!node.cli("KEYS", "*" + start + i).isEmpty()) {
        return start + i;
      }
    }
  }

  private static LatchkeyStoreMXBean status(Cache<?, ?> cache) {
    return cache.getCacheManager().unwrap(ObservableCacheManager.class).storeStatus().orElseThrow();
  }
}
