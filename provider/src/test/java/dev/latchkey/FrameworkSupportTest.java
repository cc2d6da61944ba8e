package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;

/** What the provider offers to integrations. Soft locks are tested with Hibernate itself. */
class FrameworkSupportTest {

  @Test
  void privateManagersShareNothingAndCloseApart() {
    try (CacheManager survivor = new PrivateCacheManager()) {
      Cache<String, String> kept = survivor.createCache("rows", new MutableConfiguration<>());
      kept.put("key", "mine");
      try (CacheManager other = new PrivateCacheManager()) {
        assertThat(other.getCache("rows")).isNull();
      }
      assertThat(kept.get("key")).isEqualTo("mine");
    }
  }

  @Test
  void anObserverSeesEarlierAndLaterCachesOnce() {
    try (CacheManager manager = open("latchkey.cache.declared.maximum-size", "1")) {
      List<String> seen = new ArrayList<>();
      manager.createCache("earlier", new MutableConfiguration<>());
      manager.unwrap(ObservableCacheManager.class).observeCaches(c -> seen.add(c.getName()));
      manager.createCache("later", new MutableConfiguration<>());
      manager.getCache("declared");
      manager.getCache("declared");
      assertThat(seen).containsExactly("earlier", "later", "declared");
    }
  }

  @Test
  void aLooseNameIgnoresCaseAndPunctuationAndOverridesTheExactOne() {
    try (CacheManager manager =
        open(
            "latchkey.cache.~USER_PROFILES.maximum-size", "7",
            "latchkey.cache.userProfiles.maximum-size", "1",
            "latchkey.cache.userProfiles.feed-retention", "2")) {
      assertThat(settings(manager, "userProfiles").getMaximumSize()).hasValue(7);
      assertThat(settings(manager, "userProfiles").getFeedRetention()).isEqualTo(2);
      assertThat(settings(manager, "user-profiles").getMaximumSize()).hasValue(7);
      assertThat(settings(manager, "user-profiles").getFeedRetention()).isEqualTo(10_000);
      assertThat(manager.getCache("userProfiles2")).isNull();
    }
  }

  @Test
  void theKeysCoverTheManagerAndTheDefaults() {
    assertThat(LatchkeyCachingProvider.settingKeys())
        .contains("latchkey.store", "latchkey.memory-budget", "latchkey.defaults.busy-timeout");
  }

  private static CacheManager open(String... keysAndValues) {
    var properties = new Properties();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      properties.setProperty(keysAndValues[i], keysAndValues[i + 1]);
    }
    return new LatchkeyCachingProvider().getCacheManager(null, null, properties);
  }

  @SuppressWarnings("unchecked")
  private static LatchkeyConfiguration<?, ?> settings(CacheManager manager, String name) {
    return manager.getCache(name).getConfiguration(LatchkeyConfiguration.class);
  }
}
