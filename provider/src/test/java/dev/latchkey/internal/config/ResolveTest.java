package dev.latchkey.internal.config;

import static dev.latchkey.internal.config.Fixtures.cache;
import static dev.latchkey.internal.config.Fixtures.properties;
import static dev.latchkey.internal.config.Fixtures.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.EternalExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResolveTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration HOUR = Duration.ofHours(1);

  private final LatchkeyConfiguration<Object, Object> code = new LatchkeyConfiguration<>();
  private final Settings limited =
      settings(
          "defaults.maximum-size=10",
          "defaults.maximum-memory=1KB",
          "defaults.expire-after-write=1h");

  @Test
  void everySettingReachesTheConfiguration() {
    var settings =
        settings(
            "cache.a.maximum-size=1",
            "cache.a.maximum-memory=2B",
            "cache.a.expire-after-access=1m",
            "cache.a.store-by-value=FALSE",
            "cache.a.statistics=True",
            "cache.a.management=true",
            "cache.a.evictable=false",
            "cache.a.locked-writes=Break-Lock",
            "cache.a.feed-retention=3",
            "cache.a.busy-timeout=1h");

    assertThat(cache(settings, "a"))
        .isEqualTo(
            code.setMaximumSize(1)
                .setMaximumMemory(2)
                .setExpireAfterAccess(MINUTE)
                .setStoreByValue(false)
                .setStatisticsEnabled(true)
                .setManagementEnabled(true)
                .setEvictable(false)
                .setLockedWrites(LockedWrites.BREAK_LOCK)
                .setFeedRetention(3)
                .setBusyTimeout(HOUR));
    assertThat(cache(settings, "a").isManagementEnabled()).isTrue();
    assertThat(cache(settings, "b")).isEqualTo(new MutableConfiguration<>());
  }

  @Test
  void ownSettingsBeatCodeWhichBeatsDefaults() {
    var settings = settings("defaults.maximum-size=1", "cache.a.maximum-size=3");
    code.setMaximumSize(2);

    assertThat(settings.resolve("a", code, defaults -> {}).getMaximumSize()).hasValue(3);
    assertThat(settings.resolve("b", code, defaults -> {}).getMaximumSize()).hasValue(2);
    assertThat(cache(settings, "b").getMaximumSize()).hasValue(1);
    assertThat(code.getMaximumSize()).hasValue(2);
  }

  @Test
  void aSetterCountsEvenWhenItRepeatsTheBuiltInValue() {
    var settings = settings("defaults.statistics=true", "defaults.expire-after-write=1h");
    code.setStatisticsEnabled(false).setExpiryPolicyFactory(EternalExpiryPolicy.factoryOf());

    assertThat(settings.resolve("a", code, defaults -> {})).isEqualTo(code);
  }

  @Test
  void aPlainConfigurationKeepsWhatDiffersFromJcachesDefaults() {
    var settings =
        settings(
            "defaults.statistics=false",
            "defaults.management=false",
            "defaults.store-by-value=true",
            "defaults.expire-after-access=1h");
    var plain =
        new MutableConfiguration<>()
            .setStatisticsEnabled(true)
            .setManagementEnabled(true)
            .setStoreByValue(false)
            .setExpiryPolicyFactory(
                CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_DAY));

    assertThat(settings.resolve("a", plain, defaults -> {})).isEqualTo(plain);
    assertThat(settings.resolve("a", plain, defaults -> {}).isManagementEnabled()).isTrue();
  }

  @Test
  void acceptsABareConfiguration() {
    record Bare(Class<String> getKeyType, Class<Long> getValueType, boolean isStoreByValue)
        implements Configuration<String, Long> {}

    var resolved = limited.resolve("a", new Bare(String.class, Long.class, false), defaults -> {});

    assertThat(resolved.getKeyType()).isEqualTo(String.class);
    assertThat(resolved.getValueType()).isEqualTo(Long.class);
    assertThat(resolved.isStoreByValue()).isFalse();
    assertThat(resolved.getMaximumSize()).hasValue(10);
  }

  @Test
  void aDefaultLimitHoldsBesideAnOwnLimitOfTheOtherKindUnlessDeclined() {
    code.setMaximumSize(500);
    assertThat(limited.resolve("a", code, defaults -> {}).getMaximumMemory()).hasValue(1024);

    code.setMaximumMemory(OptionalLong.empty());
    assertThat(limited.resolve("a", code, defaults -> {}).getMaximumMemory()).isEmpty();

    var settings = settings("defaults.maximum-size=1", "cache.a.maximum-size=none");
    assertThat(settings.resolve("a", code, defaults -> {}).getMaximumSize()).isEmpty();
  }

  @Test
  void aCacheThatIsNotEvictableKeepsOnlyItsOwnLimitsAndExpiry() {
    assertThat(limited.resolve("a", code.setEvictable(false), defaults -> {})).isEqualTo(code);

    code.setMaximumSize(5).setMaximumMemory(6).setExpireAfterAccess(MINUTE);
    assertThat(limited.resolve("a", code, defaults -> {})).isEqualTo(code);
  }

  @Test
  void anAdjustmentOverridesTheDefaultsButNotTheCachesOwnSettings() {
    var settings =
        settings("defaults.evictable=true", "defaults.maximum-size=9", "cache.b.evictable=true");

    assertThat(settings.resolve("a", code, defaults -> defaults.setEvictable(false)))
        .isEqualTo(new LatchkeyConfiguration<>().setEvictable(false));
    assertThat(settings.resolve("b", code, defaults -> defaults.setEvictable(false)))
        .isEqualTo(new LatchkeyConfiguration<>().setMaximumSize(9));
  }

  @Test
  void aFallbackYieldsToADefaultFromAWeakerSource() {
    var settings =
        settings(
            Fixtures.NAME,
            properties("defaults.maximum-size=1"),
            properties("fallback.maximum-size=2", "fallback.feed-retention=3"));

    assertThat(cache(settings, "a")).isEqualTo(code.setMaximumSize(1).setFeedRetention(3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"defaults.", "cache.a."})
  void combinesBothWaysToExpireAtOneLevel(String scope) {
    var both = settings(scope + "expire-after-write=1h", scope + "expire-after-access=1m");

    assertThat(cache(both, "a").getExpiryPolicyFactory())
        .isEqualTo(new FixedExpiryPolicy(HOUR, MINUTE).factory());
  }

  @Test
  void eachWayToExpireComesFromItsOwnStrongestLevel() {
    var both = new FixedExpiryPolicy(HOUR, MINUTE).factory();
    var bySource =
        settings(
            Fixtures.NAME,
            properties("cache.a.expire-after-write=1h"),
            properties("cache.a.expire-after-access=1m"));
    code.setExpireAfterAccess(MINUTE);

    assertThat(cache(bySource, "a").getExpiryPolicyFactory()).isEqualTo(both);
    assertThat(
            settings("defaults.expire-after-write=1h")
                .resolve("a", code, defaults -> {})
                .getExpiryPolicyFactory())
        .isEqualTo(both);
    assertThat(
            settings("cache.a.expire-after-write=1h")
                .resolve("a", code, defaults -> {})
                .getExpireAfterWrite())
        .hasValue(HOUR);
  }

  @Test
  void neverSwitchesOffOnlyTheWayThatItNames() {
    var settings =
        settings(
            "defaults.expire-after-write=1h",
            "cache.a.expire-after-write=never",
            "cache.b.expire-after-access=never",
            "cache.c.expire-after-access=1m",
            "cache.c.expire-after-write=never");

    assertThat(cache(settings, "a")).isEqualTo(code);
    assertThat(cache(settings, "b").getExpireAfterWrite()).hasValue(HOUR);
    assertThat(cache(settings, "c").getExpireAfterAccess()).hasValue(MINUTE);
  }

  @Test
  void aResolvedConfigurationMakesALikeCacheUnderAnotherName() {
    var settings = settings("defaults.expire-after-write=1h", "cache.a.maximum-size=3");
    var first = cache(settings, "a");

    assertThat(settings.resolve("b", first, defaults -> {})).isEqualTo(first).isNotSameAs(first);
    assertThat(settings().resolve("b", first, defaults -> {})).isEqualTo(first);
  }

  @Test
  void whatCameFromDefaultsStaysADefault() {
    var first = cache(limited, "a");

    assertThat(limited.resolve("b", first, defaults -> defaults.setEvictable(false)))
        .isEqualTo(code.setEvictable(false));
    assertThat(
            settings("defaults.maximum-size=7")
                .resolve("b", first, defaults -> {})
                .getMaximumSize())
        .hasValue(7);
    assertThat(
            limited
                .resolve("b", first.setExpireAfterAccess(MINUTE), defaults -> {})
                .getExpireAfterAccess())
        .hasValue(MINUTE);
  }

  @Test
  void aCacheThatIsNotEvictableTakesNoDefaultRefresh() {
    var settings = settings("defaults.refresh-after-write=1m", "cache.kept.evictable=false");

    assertThat(cache(settings, "any").getRefreshAfterWrite()).hasValue(MINUTE);
    assertThat(cache(settings, "kept").getRefreshAfterWrite()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"defaults", "cache.a"})
  void aRefreshThatComesNoSoonerThanTheExpiryIsRefusedAtOnce(String level) {
    var settings = settings(level + ".refresh-after-write=1m", level + ".expire-after-write=60s");

    assertThatThrownBy(() -> settings.checkCacheSettings(cache -> Optional.empty()))
        .hasMessageContainingAll(level + ".refresh-after-write", "shorter than expire-after-write");
  }

  @ParameterizedTest
  @ValueSource(strings = {"com.acme.Order", "user:id", "my cache", "defaults", "a.statistics", ""})
  void theSettingIsWhatFollowsTheLastDot(String name) {
    var settings = settings("cache." + name + ".maximum-size=3");

    assertThat(settings.declares(name)).isTrue();
    assertThat(settings.declares(name + "x")).isFalse();
    assertThat(cache(settings, name).getMaximumSize()).hasValue(3);
  }
}
