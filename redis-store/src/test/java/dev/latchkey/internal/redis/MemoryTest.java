package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that are full or evict, and what a cache leaves on one. */
class MemoryTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();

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

    assertThat(redis.cli("KEYS", prefix(properties) + "*")).isEqualTo(prefix(properties) + "state");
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
    eventually(
        "only the state is left", () -> redis.cli("KEYS", prefix(properties) + "*").equals(state));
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

  @ParameterizedTest
  @ValueSource(strings = {"iteration", "removeAll", "clear", "sweeps"})
  void nothingIsLeftOfEntriesThatTheServerEvicted(String finder) throws Exception {
    LockingCache<String, String> cache = cache(properties);
    cache.withTimeToLive(LONG).putAll(entries(0, 1000));
    redis.cli("EVAL", "redis.call('DEL', unpack(redis.call('KEYS', '*:e:*')))", 0);

    switch (finder) {
      case "iteration" -> assertThat(cache).isEmpty();
      case "removeAll" -> cache.removeAll();
      case "clear" -> cache.clear();
      default -> {
        cache.close();
        LockingCache<String, String> reopened = cache(properties);
        eventually("sweeps have found them", () -> reopened.estimatedSize() == 0);
      }
    }

    assertThat(redis.cli("KEYS", prefix(properties) + "*").lines())
        .isSubsetOf(prefix(properties) + "state", prefix(properties) + "stamps");
  }

  @Test
  void anIterationMeetsEachEntryOnceWhileTheIndexGrowsAndShrinks() {
    LockingCache<String, String> cache = cache(properties);
    Map<String, String> lasting = entries(0, 600);
    Map<String, String> passing = entries(600, 6000);
    cache.putAll(lasting);
    List<String> met = new ArrayList<>();

    for (var entry : cache) {
      met.add(entry.getKey());
      if (met.size() % 300 == 1) {
        cache.putAll(passing);
      } else if (met.size() % 300 == 150) {
        cache.removeAll(passing.keySet());
      }
    }

    assertThat(met).containsExactlyInAnyOrderElementsOf(lasting.keySet());
    assertThat(cache.estimatedSize()).isEqualTo(lasting.size());
  }

  @Test
  void theOldestEntriesGoFirstAndTheIndexStaysPacked() {
    LockingCache<String, String> cache =
        cache(properties, new LatchkeyConfiguration<String, String>().setMaximumSize(2000));

    entries(0, 3000).forEach(cache.withTimeToLive(LONG)::put);

    assertThat(cache.getAll(entries(0, 3000).keySet())).isEqualTo(entries(1000, 3000));
    String encodings =
        """
        local found = {}
        for i, name in ipairs(redis.call('KEYS', '*}:[bd]:*')) do
          found[i] = redis.call('OBJECT', 'ENCODING', name)
        end
        return found
        """;
    assertThat(redis.cli("EVAL", encodings, 0).lines()).hasSize(126).containsOnly("listpack");
  }

  @Test
  void aCacheThatBecomesNotEvictableTakesItsEntriesFromRedis() {
    this.<String>cache(properties).withTimeToLive(LONG).putAll(entries(0, 1000));
    assertThat(redis.cli("INFO", "keyspace")).contains("expires=1000,");

    LockingCache<String, String> kept =
        cache(properties, new LatchkeyConfiguration<String, String>().setEvictable(false));
    kept.getAndLock("k0").close();
    kept.touch("k1", LONG.multipliedBy(2));
    kept.withTimeToLive(LONG).putAll(entries(2, 2000));

    assertThat(redis.cli("INFO", "keyspace")).contains("expires=0,");
    assertThat(kept.getVersioned("k0").expiresAt()).isBefore(Instant.now().plus(LONG));
  }

  @Test
  void aCacheThatNobodyHasOpenIsSweptAndStopsRecordingButOneWithAnIdleReaderGoesOn()
      throws Exception {
    String position;
    try (LockingCache<String, String> abandoned =
        cache(properties, new LatchkeyConfiguration<String, String>().setEvictable(false))) {
      position = abandoned.changes(FeedStart.now()).position();
      abandoned.withTimeToLive(Duration.ofSeconds(1)).putAll(entries(0, 300));
      abandoned.getCacheManager().close();
    }
    String state = prefix(properties) + "state";
    redis.cli("HINCRBY", state, "read", -Duration.ofDays(8).toNanos() / 1000);
    var manager = manager(properties);
    var followed = LockingCache.of(manager.createCache("followed", new LatchkeyConfiguration<>()));
    var heard = LockingCache.of(manager.createCache("heard", new LatchkeyConfiguration<>()));
    try (var idle = followed.changes(FeedStart.now())) {
      var unused = new Heard<>(heard);
      List<String> others =
          List.of(state.replace("{c:", "{followed:"), state.replace("{c:", "{heard:"));
      long sixDaysAgo = Instant.now().minus(Duration.ofDays(6)).toEpochMilli() * 1000;
      others.forEach(other -> redis.cli("HSET", other, "read", sixDaysAgo));

      eventually(
          "the entries and changes are gone",
          () ->
              redis
                  .cli("EXISTS", prefix(properties) + "buckets", prefix(properties) + "changes")
                  .equals("0"));

      assertThat(others)
          .allMatch(other -> Long.parseLong(redis.cli("HGET", other, "read")) > sixDaysAgo);
      followed.put("k", "v");
      assertThat(take(idle, 1)).hasSize(1);
    }
    var late = cache(properties).changes(FeedStart.after(position));
    assertThatThrownBy(() -> late.poll(1, PATIENCE)).isInstanceOf(FeedGapException.class);
  }

  @Test
  void aManagersClockIsRefusedAtOnce() {
    properties.put("latchkey.clock", InstantSource.system());
    assertThatThrownBy(() -> new LatchkeyCachingProvider().getCacheManager(null, null, properties))
        .hasMessageContainingAll("Bad setting latchkey.clock", "server's clock");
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
