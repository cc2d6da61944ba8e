package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Caches that are given more than the server holds. */
class FullServerTest extends Managers {
  private static final int LIMIT = 8 << 20;
  private static final byte[] PAGE = new byte[4000];

  /** About how many pages fit, beside what an empty server needs. */
  private static final int PAGES = 1600;

  private final RedisServer redis = closing(RedisServer.start("maxmemory " + LIMIT));
  private final Properties properties = redis.properties();

  @ParameterizedTest
  @ValueSource(strings = {"noeviction", "volatile-lru", "volatile-random"})
  void aCacheLosesItsOldEntriesAndNothingElseDoes(String policy) throws Exception {
    redis.cli("CONFIG", "SET", "maxmemory-policy", policy);
    CacheManager manager = manager(properties);
    LockingCache<Integer, byte[]> counters = open(manager, "counters", /* evictable= */ false);
    LockingCache<Integer, byte[]> small = open(manager, "small", /* evictable= */ true);
    LockingCache<Integer, byte[]> pages = open(manager, "pages", /* evictable= */ true);
    fill(counters.withTimeToLive(LONG), 0, 50);
    fill(counters, 50, 100);
    fill(small, 0, 100);
    fill(pages.withTimeToLive(LONG), -2, 0);
    var lock = pages.getAndLock(-1, LONG);

    AtomicInteger next = new AtomicInteger();
    inParallel(
        8,
        () -> {
          for (int key; (key = next.getAndIncrement()) < 3 * PAGES; ) {
            pages.put(key, PAGE);
          }
          return null;
        });

    assertThat(pages.getAll(keys(3 * PAGES - 500, 3 * PAGES))).hasSize(500);
    assertThat(pages.getAll(keys(-2, PAGES))).containsOnlyKeys(-1);
    assertThat(counters.getAll(keys(0, 100))).hasSize(100);
    assertThat(small.getAll(keys(0, 100))).hasSize(100);
    assertThat(figure(redis, "used_memory")).isBetween(LIMIT * 7L / 10, LIMIT * 9L / 10);
    assertThat(pages.unwrap(LatchkeyCacheMXBean.class).getEvictions())
        .isEqualTo(3 * PAGES + 2 - pages.estimatedSize());
    pages.putAndUnlock(-1, PAGE, lock.handle());
  }

  @Test
  void aNewCacheGetsItsShareFromOneThatNobodyHasOpen() {
    try (CacheManager earlier = manager(properties)) {
      fill(open(earlier, "large", /* evictable= */ true), 0, 2 * PAGES);
    }
    CacheManager manager = manager(properties);
    LockingCache<Integer, byte[]> late = open(manager, "late", /* evictable= */ true);

    fill(late, 0, PAGES / 4);
    assertThat(late.estimatedSize()).isEqualTo(PAGES / 4);
    fill(late, PAGES / 4, 2 * PAGES);

    long large = open(manager, "large", /* evictable= */ true).estimatedSize();
    assertThat(late.estimatedSize()).isBetween(large * 8 / 10, large * 12 / 10);
  }

  @Test
  void anIdleCacheGivesWayToAnotherNamespace() throws Exception {
    LockingCache<Integer, byte[]> idle = open(manager(properties), "c", /* evictable= */ true);
    fill(idle, 0, 2 * PAGES);
    long before = idle.estimatedSize();

    fill(open(manager(redis.properties()), "c", /* evictable= */ false), 0, PAGES / 8);

    eventually("it has shrunk", () -> idle.estimatedSize() < before - PAGES / 16);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatIsNotEvictableIsRefusedOnlyWhenNothingElseIsLeft(boolean hidesMemory) throws Exception {
    if (hidesMemory) {
      redis.cli("ACL", "SETUSER", "default", "-info");
    }
    CacheManager manager = manager(with(properties, "lock-on-evicting-server", "true"));
    LockingCache<Integer, byte[]> pages = open(manager, "pages", /* evictable= */ true);
    LockingCache<Integer, byte[]> kept = open(manager, "kept", /* evictable= */ false);
    fill(pages, 0, 2 * PAGES);
    assertThat(pages.getAll(keys(2 * PAGES - 500, 2 * PAGES))).hasSize(500);

    assertThatThrownBy(() -> fill(kept, 0, 2 * PAGES))
        .hasMessageContainingAll("is full", "maxmemory");

    assertThat(pages.estimatedSize()).isZero();
    int stored = (int) kept.estimatedSize();
    assertThat(kept.getAll(keys(0, stored))).hasSize(stored).hasSizeGreaterThan(PAGES * 9 / 10);
  }

  @Test
  void withNoRoomAtAllAnEvictableEntryGoesAtOnceAndALockedOneStays() throws Exception {
    LockingCache<String, Long> cache = cache(properties);
    cache.putAll(Map.of("locked", 1L, "free", 1L));
    var lock = cache.getAndLock("locked", LONG);

    redis.cli("CONFIG", "SET", "maxmemory", "1");

    cache.put("free", 2L);
    cache.putAll(Map.of("a", 1L, "b", 1L));
    incrementByInvoke(cache, "c");
    assertThat(cache.get("d", key -> 1L)).isOne();
    assertThatThrownBy(() -> cache.putAndUnlock("locked", 2L, lock.handle()))
        .hasMessageContaining("is full");
    assertThat(cache).map(entry -> entry.getKey() + entry.getValue()).containsExactly("locked1");
    cache.unlock("locked", lock.handle());
    cache.clear();
    redis.cli("CONFIG", "SET", "maxmemory", "0");
    assertThat(cache.putIfAbsent("locked", 3L)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void recordedChangesGiveWayToEntries(boolean evictable) throws Exception {
    LockingCache<Integer, byte[]> cache = open(manager(properties), "c", evictable);
    var feed = cache.changes(FeedStart.now());

    for (int round = 0; round < PAGES / 25; round++) {
      fill(cache, 0, 50);
      assertThat(take(feed, 50)).noneMatch(change -> change.type() == Change.Type.EVICTED);
    }

    assertThat(cache.estimatedSize()).isEqualTo(50);
    assertThat(figure(redis, "used_memory")).isLessThan(LIMIT * 9L / 10);
  }

  @Test
  void smallEntriesAreNotCrowdedOutByWhatIsKeptAboutThem() {
    redis.cli("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
    LockingCache<String, String> cache = cache(properties);

    for (int i = 0; i < 40_000; i += 500) {
      cache.withTimeToLive(LONG).putAll(entries(i, i + 500));
    }

    assertThat(cache.getAll(entries(32_000, 40_000).keySet())).hasSize(8000);
    assertThat(cache.estimatedSize()).isLessThan(40_000);
  }

  @Test
  void aCacheKeepsAShareOfAServerThatOthersKeepFull() {
    redis.cli("CONFIG", "SET", "maxmemory-policy", "volatile-ttl");
    String others = "for i = 1, 2000 do redis.call('SETEX', i, 600, ('x'):rep(4000)) end";
    redis.cli("EVAL", others, 0);
    LockingCache<Integer, byte[]> cache = open(manager(properties), "c", /* evictable= */ true);

    fill(cache, 0, PAGES / 5);

    assertThat(cache.estimatedSize()).isEqualTo(PAGES / 5);
  }

  @Test
  void eachNodeOfAClusterMakesItsOwnRoom() {
    RedisCluster cluster = RedisCluster.shared();
    RedisServer tight = cluster.nodes().get(0);
    CacheManager manager = manager(RedisServer.properties(cluster.address()));
    LockingCache<Integer, byte[]> cache = open(manager, "c", /* evictable= */ true);
    tight.cli("CONFIG", "SET", "maxmemory", figure(tight, "used_memory") + (2 << 20));
    try {
      fill(cache, 0, 2 * PAGES);

      assertThat(cache.getAll(keys(2 * PAGES - 300, 2 * PAGES))).hasSize(300);
      assertThat(cache.getAll(keys(0, 300)).size()).isBetween(150, 250);
    } finally {
      tight.cli("CONFIG", "SET", "maxmemory", "0");
      manager.destroyCache("c");
    }
  }

  private static LockingCache<Integer, byte[]> open(
      CacheManager manager, String name, boolean evictable) {
    return LockingCache.of(
        manager.createCache(
            name, new LatchkeyConfiguration<Integer, byte[]>().setEvictable(evictable)));
  }

  private static void fill(LockingCache<Integer, byte[]> cache, int from, int to) {
    IntStream.range(from, to).forEach(key -> cache.put(key, PAGE));
  }

  private static Set<Integer> keys(int from, int to) {
    return IntStream.range(from, to).boxed().collect(Collectors.toSet());
  }

  private static long figure(RedisServer server, String name) {
    return Long.parseLong(server.cli("INFO").replaceFirst("(?s).*\n" + name + ":(\\d+).*", "$1"));
  }
}
