package dev.latchkey.internal.redis;

import static dev.latchkey.locking.Change.Type.REMOVED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import javax.cache.integration.CacheWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Removals by tag between managers: in caches that only the other has open, and after outages. */
class NamespaceTagsTest extends Managers {
  private final Proxy proxy = closing(new Proxy(RedisServer.shared().port()));
  private final Properties direct = RedisServer.shared().properties();
  private final CacheManager here = manager(with(direct, "store", proxy.address()));
  private final LockingCache<String, String> there = cache(direct);

  NamespaceTagsTest() throws IOException {}

  @Test
  void anEvictionRemovesAndStampsInACacheThatOnlyAnotherHasOpen() throws Exception {
    there.withTags("a").putAll(entries(0, 300));
    there.withTags("b").put("stays", "v");
    LoadTicket<String> older = there.withTags("a").beginLoad("older");
    var feed = there.changes(FeedStart.now());

    evict(here, "a");

    assertThat(there).hasSize(1);
    assertThat(take(feed, 300)).allMatch(change -> change.type() == REMOVED);
    assertThat(older.complete("old")).isFalse();
    assertThat(here.getCacheNames()).isEmpty();
  }

  @Test
  void thereALockedEntryGoesWhenItsLockEnds() {
    there.withTags("a").put("k", "old");
    var lock = there.getAndLock("k", LONG);

    evict(here, "a");

    assertThat(there.get("k")).isEqualTo("old");
    lock.close();
    assertThat(there.get("k")).isNull();
  }

  @Test
  void aCacheWithoutTagsIsLeftAloneAndStillRefusesItsFirstLoadWithOne() {
    String loaded =
        there
            .withTags("a")
            .get(
                "k",
                key -> {
                  evict(here, "a");
                  return RedisServer.shared().cli("EXISTS", prefix(direct) + "removals");
                });

    assertThat(loaded).isEqualTo("0");
    assertThat(there.get("k")).isNull();
  }

  @Test
  void anEvictionFindsACacheAgainAfterItsServerHasLostEverything() {
    RedisServer redis = closing(RedisServer.start());
    Properties properties = redis.properties();
    LockingCache<String, String> cache = cache(properties);
    cache.withTags("a").put("k", "v");
    redis.cli("FLUSHALL");
    cache.withTags("a").put("k", "v");

    evict(manager(properties), "a");

    assertThat(cache.get("k")).isNull();
  }

  /** In a cluster the list is on one node, and a server that evicts can take a part of it. */
  @ParameterizedTest
  @CsvSource({"caches, caches, false", "caches, state, false", "caches, state, true"})
  void anEvictionFindsACacheThatTheListHasLost(String lost, String alsoLost, boolean openHere) {
    String namespace = direct.getProperty("latchkey.namespace");
    String list = namespace + ":{tags}:";
    if (openHere) {
      open(here, "c", true);
    }
    evict(here, "earlier");
    there.withTags("a").put("k", "v");
    there.withTags("b").put("stays", "v");
    there.getCacheManager().close();
    RedisServer.shared().cli("DEL", list + lost, list + alsoLost);
    if (openHere) {
      RedisServer.shared().cli("DEL", namespace + ":caches");
    }

    evict(here, "a");

    assertThat(cache(direct)).extracting(entry -> entry.getKey()).containsOnly("stays");
  }

  @Test
  void whatIsWrittenWhileAnotherDestroysTheCacheKeepsItsTags() throws Exception {
    for (int round = 0; round < 5; round++) {
      open(here, "c", true);
      var destroyed = new AtomicBoolean();
      var written = new AtomicInteger();
      Future<?> writer =
          threads.submit(
              () -> {
                while (!destroyed.get()) {
                  there.withTags("a").put("k" + written.incrementAndGet(), "v");
                }
              });
      eventually("the writer runs", () -> written.get() > 1);
      here.destroyCache("c");
      destroyed.set(true);
      writer.get();

      evict(here, "a");

      assertThat(there).isEmpty();
    }
  }

  @Test
  void anOutageThatBeginsAfterTheWalkStillDropsWhatWasLeftForTheWriter() throws Exception {
    CacheWriter<String, String> writer = mock();
    var settings =
        new LatchkeyConfiguration<String, String>()
            .setWriteThrough(true)
            .setCacheWriterFactory(() -> writer);
    var cache = LockingCache.of(here.createCache("c", settings));
    for (Runnable removal : List.<Runnable>of(() -> cache.removeByTag("a"), cache::removeAll)) {
      there.withTags("a").putAll(Map.of("row#1", "v", "row#2", "v", "row#3", "v"));
      proxy.dropReplyTo("row#");

      assertThatThrownBy(removal::run).isInstanceOf(StoreUnavailableException.class);

      assertThat(onceBack(() -> cache.getAll(Set.of("row#1", "row#2", "row#3")))).isEmpty();
    }
  }

  @Test
  void aMissedRemovalDropsItsTagAndNoMoreBeforeTheNextRead() throws Exception {
    LockingCache<String, String> cache = open(here, "c", true);
    there.withTags("a").putAll(entries(0, 300));
    there.withTags("b").put("stays", "v");
    LoadTicket<String> older = there.withTags("a").beginLoad("older");

    whileCutOff(() -> cache.removeByTag("a"));

    assertThat(onceBack(() -> cache.get("k99"))).isNull();
    assertThat(there).hasSize(1);
    assertThat(older.complete("old")).isFalse();
  }

  @Test
  void aMissedEvictionReachesTheCachesOfOthersUnlessTheyAreNotEvictable() throws Exception {
    LockingCache<String, String> kept = open(there.getCacheManager(), "kept", false);
    there.withTags("a").put("k", "v");
    there.withTags("b").put("stays", "v");
    kept.withTags("a").put("k", "v");

    whileCutOff(() -> evict(here, "a"));

    eventually("the entry is gone", () -> there.get("k") == null);
    here.close();
    assertThat(there.get("stays")).isEqualTo("v");
    assertThat(kept.get("k")).isEqualTo("v");
  }

  @Test
  void tooManyMissedTagsDropEveryEntryThatHasOne() throws Exception {
    CacheManager impatient =
        manager(with(with(direct, "store", proxy.address()), "store-timeout", "1s"));
    LockingCache<String, String> cache = open(impatient, "c", true);
    there.withTags("t0").put("first", "v");
    there.withTags("another").put("second", "v");
    there.put("plain", "v");

    whileCutOff(
        () ->
            evict(
                impatient, IntStream.range(0, 4200).mapToObj(i -> "t" + i).toArray(String[]::new)));

    assertThat(onceBack(() -> cache.getAll(Set.of("first", "second", "plain"))))
        .isEqualTo(Map.of("plain", "v"));
  }

  @Test
  void inAClusterTagsSpanThePartitions() {
    Properties properties = RedisServer.properties(RedisCluster.shared().address());
    LockingCache<String, String> cache = cache(properties);
    cache.withTags("a", "b").putAll(entries(0, 100));
    cache.withTags("b").putAll(entries(100, 200));
    assertThat(cache.getByAllTags(Set.of("a", "b"))).isEqualTo(entries(0, 100));

    assertThat(cache.removeByTag("a")).isEqualTo(100);
    evict(manager(properties), "b");

    assertThat(cache).isEmpty();
  }

  private void whileCutOff(Runnable call) {
    proxy.cutOff(true);
    assertThatThrownBy(call::run).isInstanceOf(StoreUnavailableException.class);
    proxy.cutOff(false);
  }

  private static void evict(CacheManager manager, String... tags) {
    manager.unwrap(NamespaceTags.class).evict(List.of(tags), /* atOnce= */ true, null);
  }

  private static LockingCache<String, String> open(
      CacheManager manager, String name, boolean evictable) {
    var settings = new LatchkeyConfiguration<String, String>().setEvictable(evictable);
    return LockingCache.of(manager.createCache(name, settings));
  }
}
