package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

/**
 * A manager with many caches that nobody uses. They are so many that no test lasts until it is the
 * turn of "c" to be looked at anyway, so whatever is heard there has come by a notice.
 */
class IdleTest extends Managers {
  private static final int PARTITIONS = 320;
  private static final Duration BRIEF = Duration.ofMillis(300);

  private CacheManager manager;
  private LockingCache<String, String> cache;
  private Heard<String, String> heard;

  @Test
  void cachesWithListenersNeedFewRequestsAndThreadsYetMissNothing() throws Exception {
    Properties properties = RedisServer.properties(RedisCluster.shared().address());
    long threadsBefore = busyThreads();
    openIdleCaches(properties, PARTITIONS / Partitioning.IN_A_CLUSTER);
    List<String> fed = new CopyOnWriteArrayList<>();
    var unused = cache.changes(FeedStart.now()).forEach(change -> fed.add(Heard.describe(change)));
    awaitQuiet();
    eventually("threads are few", () -> busyThreads() - threadsBefore < 25);

    LockingCache<String, String> writer = cache(properties);
    writer.withTimeToLive(LONG).put("k", "lasting");
    writer.withTimeToLive(BRIEF).put("k", "brief");
    writer.lock("abandoned", BRIEF, Duration.ZERO);
    writer.getCacheManager().close();

    eventually("the expiry is heard", () -> heard.changes.size() == 3 && fed.size() == 3);
    assertThat(heard.described()).isEqualTo(fed).last().asString().startsWith("EXPIRED k");
    eventually("the lock has lapsed", () -> figures().getLocksLapsed() == 1);
  }

  @Test
  void neitherALostSubscriptionNorAFlushLeavesListenersDeaf() throws Exception {
    RedisServer redis = closing(RedisServer.start());
    Properties properties = redis.properties();
    openIdleCaches(properties, PARTITIONS);
    LockingCache<String, String> writer = cache(properties);
    awaitQuiet();

    redis.cli("CLIENT", "KILL", "TYPE", "pubsub");
    writer.put("k", "unannounced");
    eventually("the change is heard", () -> heard.changes.size() == 1);

    awaitQuiet();
    redis.cli("HDEL", prefix(properties) + "state", "reader");
    writer.put("k", "unasked for");
    eventually("the change is heard", () -> heard.changes.size() == 2);

    awaitQuiet();
    redis.cli("FLUSHALL");
    writer.put("k", "unrecorded");
    eventually("the gap is noticed", () -> figures().getListenerGaps() == 1);
  }

  @Test
  void aUserWhoMayNotSubscribeStillHearsOfChangesAndExpiry() throws Exception {
    RedisServer redis = closing(RedisServer.start("user default on nopass ~* resetchannels +@all"));
    Properties properties = redis.properties();
    openIdleCaches(properties, PARTITIONS);

    LockingCache<String, String> writer = cache(properties);
    writer.withTimeToLive(BRIEF).put("k", "brief");
    writer.getCacheManager().close();

    eventually("both are heard", () -> heard.changes.size() == 2);
  }

  @Test
  void writesExpireEntriesThemselvesWhenSweepsFallBehind() throws Exception {
    StoreObserver<String, String> neverSweeps = mock();
    when(neverSweeps.isCongested()).thenReturn(true);
    Map<String, Object> settings = Map.of("namespace", "test-" + UUID.randomUUID());
    String address = RedisServer.shared().address();
    var context = new BackendContext(address, settings, 0, getClass().getClassLoader(), threads);
    Store<String, String> store =
        closing(
            closing(new RedisBackend(context))
                .open("c", new LatchkeyConfiguration<>(), neverSweeps));
    var lasting = Write.put(store.writes().pack("v"), Expiry.ETERNAL);
    for (int i = 0; i < 100; i++) {
      store.writes().write("old" + i, lasting, neverSweeps);
      store.writes().touch("old" + i, StoreWrites.ANY_VERSION, BRIEF.toNanos());
    }
    Thread.sleep(1000);
    assertThat(store.usage().entries()).isPositive();

    for (int i = 0; i < 60; i++) {
      store.writes().write("new" + i, lasting, neverSweeps);
    }

    assertThat(store.usage().entries()).isEqualTo(60);
  }

  private void openIdleCaches(Properties properties, int count) {
    manager = manager(properties);
    var settings = new LatchkeyConfiguration<String, String>();
    IntStream.range(1, count).forEach(i -> new Heard<>(manager.createCache("idle" + i, settings)));
    cache = LockingCache.of(manager.createCache("c", settings));
    heard = new Heard<>(cache);
  }

  /** Polling each partition once a minute would already be too much. */
  private void awaitQuiet() throws Exception {
    LatchkeyStoreMXBean status =
        manager.unwrap(ObservableCacheManager.class).storeStatus().orElseThrow();
    eventually(
        "a second passes with hardly a request",
        () -> {
          long before = status.getRequests();
          Thread.sleep(1000);
          return status.getRequests() - before < 6;
        });
  }

  private LatchkeyCacheMXBean figures() {
    return cache.unwrap(LatchkeyCacheMXBean.class);
  }

  /** Leaves out those that a pool keeps for a while in case they are needed again. */
  private static long busyThreads() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().startsWith("latchkey-"))
        .filter(thread -> List.of(thread.getValue()).toString().contains("dev.latchkey"))
        .count();
  }
}
