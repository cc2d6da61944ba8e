package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Caches that stay on the heap in a manager on Redis. */
class LocalCachesTest extends Managers {
  private final Properties shared = RedisServer.shared().properties();

  @ParameterizedTest
  @CsvSource({
    "cache.c.store=heap, true",
    "cache.~C.store=HEAP, true",
    "defaults.store=heap, true",
    "defaults.store=heap cache.c.store=manager, false",
    "cache.other.store=heap, false"
  })
  void aLocalCacheSharesNeitherEntriesNorLocks(String settings, boolean local) throws Exception {
    LockingCache<String, String> mine = cache(given(settings));
    LockingCache<String, String> theirs = cache(given(settings));

    mine.put("k", "v");
    mine.getAndLock("k", LONG);

    assertThat(theirs.get("k")).isEqualTo(local ? null : "v");
    assertThat(theirs.unwrap(LatchkeyCacheMXBean.class).getLocksHeld()).isEqualTo(local ? 0 : 1);
  }

  @Test
  void itTakesWhatOnlyTheHeapCanDoAndNeedsNoServer() {
    try (RedisServer redis = RedisServer.start()) {
      CacheManager manager = manager(redis.properties());
      var local = new LatchkeyConfiguration<String, Object>().setStore(CacheStore.HEAP);
      Cache<String, Object> cache =
          manager.createCache("c", local.setStoreByValue(false).setMaximumMemory(1 << 20));
      var value = new Object();

      cache.put("k", value);
      assertThat(cache.get("k")).isSameAs(value);
      manager.destroyCache("c");

      assertThat(redis.cli("INFO", "commandstats")).doesNotContain("eval");
    }
  }

  @Test
  void destroyingItLeavesASharedCacheOfThatNameAlone() {
    LockingCache<String, String> theirs = cache(shared);
    theirs.put("k", "v");
    CacheManager manager = manager(given("cache.c.store=heap"));

    manager.destroyCache("c");
    manager.<String, String>getCache("c").put("k", "mine");
    manager.destroyCache("c");

    assertThat(theirs.get("k")).isEqualTo("v");
    assertThat(manager.<String, String>getCache("c").get("k")).isNull();
  }

  @Test
  void itStaysWithinTheMemoryBudget() {
    LockingCache<String, byte[]> cache = cache(given("cache.c.store=heap memory-budget=1MB"));

    for (int i = 0; i < 400; i++) {
      cache.put("k" + i, new byte[20_000]);
    }

    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedSize()).isBetween(1L, 100L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cache.c.store=heap cache.c.maximum-memory=1MB",
        "cache.c.store=heap cache.~C.maximum-memory=1MB",
        "cache.~C.store=heap cache.c.store-by-value=false",
        "defaults.store=heap defaults.maximum-memory=1MB cache.c.store-by-value=false"
      })
  void itsSettingsAreCheckedAgainstTheHeap(String settings) {
    assertThat(manager(given(settings)).<String, String>getCache("c").get("k")).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "cache.c.store=heap cache.d.maximum-memory=1MB, store = heap",
    "defaults.store=heap cache.c.store=manager cache.c.maximum-memory=1MB, maxmemory",
    "cache.c.store=redis://:secret@127.0.0.1, manager or heap",
    "store=redis, has no address",
    "credentials=secret, CredentialsSupplier"
  })
  void aWrongSettingFailsTheManager(String settings, String hint) {
    assertThatThrownBy(() -> manager(given(settings)))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(hint)
        .hasMessageNotContaining("secret");
  }

  @Test
  void theLineAtStartUpNamesThem() {
    List<LogRecord> records = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.latchkey.internal.manager.StandardCacheManager");
    logger.setFilter(records::add);
    try {
      manager(given("cache.a.store=heap cache.b.store=heap cache.c.statistics=true"));
      manager(given("defaults.store=heap cache.c.store=manager"));
    } finally {
      logger.setFilter(null);
    }

    assertThat(records.get(0).getMessage()).contains("Redis").endsWith("on the heap: [a, b]");
    assertThat(records.get(1).getMessage()).endsWith("on the heap, except for [c]");
  }

  private Properties given(String settings) {
    Properties properties = shared;
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      properties = with(properties, parts[0], parts[1]);
    }
    return properties;
  }
}
