package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Servers that are full or evict, and what a cache leaves on one. */
class MemoryTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();

  @Test
  void aFullServerRefusesPutsButLetsLocksEndAndEntriesGo() throws Exception {
    LockingCache<String, Long> cache =
        cache(properties, new LatchkeyConfiguration<String, Long>().setEvictable(false));
    cache.put("a", 1L);
    cache.put("b", 1L);
    var lock = cache.getAndLock("a", LONG);

    redis.cli("CONFIG", "SET", "maxmemory", "1");

    assertThatThrownBy(() -> cache.put("c", 1L)).hasMessageContainingAll("is full", "maxmemory");
    assertThatThrownBy(() -> incrementByInvoke(cache, "b")).hasMessageContaining("is full");
    assertThatThrownBy(() -> cache.putAndUnlock("a", 2L, lock.handle()))
        .hasMessageContaining("is full");
    cache.unlock("a", lock.handle());
    assertThat(cache.get("a")).isOne();
    assertThat(cache.getAndRemove("b")).isOne();
    cache.clear();
    redis.cli("CONFIG", "SET", "maxmemory", "0");
    assertThat(cache.putIfAbsent("a", 3L)).isTrue();
  }

  @Test
  void aServerThatMayEvictLocksGrantsThemOnlyByChoice() throws Exception {
    redis.cli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru");

    assertThatThrownBy(() -> incrementUnderLock(cache(properties), "k"))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("allkeys", "lock-on-evicting-server");

    LockingCache<String, Long> cache = cache(with(properties, "lock-on-evicting-server", "TRUE"));
    incrementUnderLock(cache, "k");
    assertThat(cache.get("k")).isOne();
  }

  @Test
  void clearAndIterationFindEveryEntryAfterTheIndexWasEvicted() {
    redis.cli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-random");
    LockingCache<String, String> cache = cache(properties);
    cache.put("a", "v");
    redis.cli("DEL", prefix(properties) + "buckets", prefix(properties) + "state");
    cache.put("b", "v");
    assertThat(cache).hasSize(2);
    redis.cli("DEL", prefix(properties) + "b:1");

    cache.clear();

    assertThat(redis.cli("KEYS", "*")).isEqualTo(prefix(properties) + "state");
  }

  @Test
  void anEntryThatTheServerEvictsLeavesTheIndexAndReachesTheFeed() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    cache.put("k", "v");
    var feed = cache.changes(FeedStart.now());

    redis.cli("EVAL", "redis.call('DEL', redis.call('KEYS', '*:e:*')[1])", 0);

    assertThat(take(feed, 1).get(0).type()).isEqualTo(Change.Type.EVICTED);
    assertThat(cache.estimatedSize()).isZero();
  }

  @Test
  void theServersEvictionReachesTheFeedAlsoIfAWriteFindsItBeforeTheSweeper() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    var feed = cache.changes(FeedStart.now());
    for (int i = 0; i < 5; i++) {
      cache.put("k", "v");
      redis.cli("EVAL", "redis.call('DEL', redis.call('KEYS', '*:e:*')[1])", 0);
    }
    cache.put("k", "v");

    assertThat(feed.poll(100, PATIENCE))
        .filteredOn(change -> change.type() == Change.Type.EVICTED)
        .hasSize(5);
  }

  @Test
  void theMaximumSizeHoldsHoweverManyOfTheOldestEntriesAreLocked() throws Exception {
    int locked = 2 * StoredFormat.BATCH + 10;
    int limit = locked + 20;
    LockingCache<String, String> cache =
        cache(properties, new LatchkeyConfiguration<String, String>().setMaximumSize(limit));
    List<LockedEntry<String, String>> locks = new ArrayList<>();
    for (int i = 0; i < locked; i++) {
      cache.put("locked" + i, "v");
      locks.add(cache.getAndLock("locked" + i, LONG));
    }

    for (int i = 0; i < 100; i++) {
      cache.put("free" + i, "v");
    }
    eventually("the limit is kept", () -> cache.estimatedSize() == limit);
    assertThat(locks).allMatch(lock -> cache.containsKey(lock.key()));

    locks.forEach(LockedEntry::close);
    cache.put("last", "v");
    assertThat(cache.containsKey("locked0")).isFalse();
  }

  @Test
  void endedLocksAndExpiredEntriesLeaveNothing() throws Exception {
    LockingCache<String, Long> cache = cache(properties);
    cache.lock("unlocked", LONG, Duration.ZERO).close();
    cache.lock("lapsed", Duration.ofMillis(1), Duration.ZERO);
    cache.invoke("looked at", (entry, arguments) -> entry.exists());
    incrementUnderLock(cache.withTimeToLive(Duration.ofMillis(1)), "expired");

    String state = prefix(properties) + "state";
    String stamps = prefix(properties) + "stamps";
    eventually("the expiry is stamped", () -> redis.cli("ZCARD", stamps).equals("1"));
    redis.cli("ZINCRBY", stamps, -LONG.toNanos() / 1000, redis.cli("ZRANGE", stamps, 0, 0));
    eventually("only the state is left", () -> redis.cli("KEYS", "*").equals(state));
    assertThat(redis.cli("HKEYS", state).lines())
        .containsExactlyInAnyOrder("format", "version", "floor");
  }

  @Test
  void aNativeTimeToLiveBacksTheDeadlineExceptUnderALock() {
    LockingCache<String, String> cache = cache(properties);
    String ttl = "return redis.call('TTL', redis.call('KEYS', '*:e:*')[1])";
    cache.withTimeToLive(LONG).put("k", "v");
    assertThat(Long.valueOf(redis.cli("EVAL", ttl, 0))).isBetween(3600L, 3661L);

    try (var unused = cache.getAndLock("k")) {
      assertThat(redis.cli("EVAL", ttl, 0)).isEqualTo("-1");
    }

    assertThat(Long.valueOf(redis.cli("EVAL", ttl, 0))).isBetween(3600L, 3661L);
    cache.touch("k", Duration.ofSeconds(Long.MAX_VALUE));
    assertThat(redis.cli("EVAL", ttl, 0)).isEqualTo("-1");
  }

  @Test
  void closingKeepsTheDataAndDestroyingLeavesNoKeyButResetsNoVersion() throws Exception {
    LockingCache<String, String> first = cache(properties);
    first.changes(FeedStart.now()).close();
    long version = 0;
    for (int i = 0; i < 300; i++) {
      version = first.withTimeToLive(LONG).putVersioned("k" + i, "v");
      first.lock("k" + i, LONG, Duration.ZERO);
    }
    first.close();
    assertThat(this.<String>cache(properties).get("k0")).isEqualTo("v");

    manager(properties).destroyCache("c");

    assertThat(redis.cli("KEYS", "*")).isEmpty();
    assertThat(this.<String>cache(properties).putVersioned("k299", "v")).isGreaterThan(version);
  }

  @Test
  void theStreamIsBoundedInBytesAsWellAsInChanges() {
    LockingCache<String, byte[]> cache = cache(properties);
    var feed = cache.changes(FeedStart.now());

    for (int i = 0; i < 50; i++) {
      cache.put("k", new byte[1 << 20]);
    }

    assertThat(Long.valueOf(redis.cli("XLEN", prefix(properties) + "changes"))).isBetween(16L, 34L);
    assertThatThrownBy(() -> feed.poll(1, PATIENCE)).isInstanceOf(FeedGapException.class);
  }

  @Test
  void settingsThatCannotHoldAreRefused() {
    assertThatThrownBy(() -> cache(properties, new LatchkeyConfiguration<>().setMaximumMemory(99)))
        .hasMessageContainingAll("Cache 'c'", "maximum-memory", "maxmemory");
    assertThatThrownBy(
            () -> cache(properties, new LatchkeyConfiguration<>().setClock(InstantSource.system())))
        .hasMessageContaining("setClock");
    assertThatThrownBy(
            () -> cache(properties, new LatchkeyConfiguration<>().setStoreByValue(false)))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> manager(with(properties, "hold-lease", "1ms")))
        .hasMessageContaining("latchkey.hold-lease");
  }
}
