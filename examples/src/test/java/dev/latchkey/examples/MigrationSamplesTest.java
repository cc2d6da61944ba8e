package dev.latchkey.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The samples and claims in the page on coming from Caffeine. */
class MigrationSamplesTest {
  private final CacheManager manager = open("latchkey.cache.limits.store-by-value", "false");

  @AfterEach
  void close() {
    manager.close();
  }

  @Test
  void aChangeToAValueNeedsAPut() {
    Cache<String, List<String>> carts = manager.createCache("carts", new LatchkeyConfiguration<>());

    carts.put("alice", new ArrayList<>());
    carts.get("alice").add("tea"); // Changes a copy: the cached list is still empty.

    List<String> cart = carts.get("alice");
    cart.add("jam");
    carts.put("alice", cart); // The cached list is now [jam].

    assertThat(carts.get("alice")).containsExactly("jam");
  }

  @Test
  void aLiveObjectKeepsItsStateOnlyByReference() {
    Cache<String, AtomicLong> copied = manager.createCache("copied", new LatchkeyConfiguration<>());
    Cache<String, AtomicLong> shared = manager.getCache("limits");
    for (Cache<String, AtomicLong> cache : List.of(copied, shared)) {
      cache.put("api", new AtomicLong());
      assertThat(cache.get("api").incrementAndGet()).isOne();
    }

    assertThat(copied.get("api")).hasValue(0);
    assertThat(shared.get("api")).hasValue(1);
  }

  @Test
  void getCacheFindsACacheThatOnlyASettingDeclares() {
    assertThat(manager.getCacheNames()).isEmpty();
    assertThat(manager.getCache("unknown")).isNull();
    assertThat(manager.getCache("limits")).isNotNull();
  }

  @Test
  void createCacheGivesADeclaredCacheItsLoaderAndKeepsItsSettings() {
    var configuration = new LatchkeyConfiguration<String, String>();
    configuration.setCacheLoaderFactory(QuickStart.Greeter::new).setReadThrough(true);
    Cache<String, String> limits = manager.createCache("limits", configuration);

    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    LatchkeyConfiguration<String, String> inForce =
        limits.getConfiguration(LatchkeyConfiguration.class);
    assertThat(inForce.isStoreByValue()).isFalse();
    assertThat(limits.get("bob")).isEqualTo("Hello, bob");
  }

  private static CacheManager open(String setting, String value) {
    var settings = new Properties();
    settings.setProperty(setting, value);
    return new LatchkeyCachingProvider().getCacheManager(null, null, settings);
  }
}
