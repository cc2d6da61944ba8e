package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.latchkey.internal.config.FixedExpiryPolicy;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LatchkeyConfigurationTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final LatchkeyConfiguration<String, Long> configuration = new LatchkeyConfiguration<>();

  @Test
  void theManualsExampleChainsInAnyOrder() {
    var prices =
        new LatchkeyConfiguration<String, Long>()
            .setTypes(String.class, Long.class)
            .setMaximumSize(50_000)
            .setExpireAfterWrite(Duration.ofMinutes(10))
            .setStatisticsEnabled(true);

    assertThat(prices.getValueType()).isEqualTo(Long.class);
    assertThat(prices.getMaximumSize()).hasValue(50_000);
    assertThat(prices.getExpireAfterWrite()).hasValue(Duration.ofMinutes(10));
    assertThat(prices.isStatisticsEnabled()).isTrue();
  }

  @Test
  void everyInheritedSetterReturnsOurType() throws Exception {
    var setters =
        Arrays.stream(MutableConfiguration.class.getMethods())
            .filter(method -> method.getReturnType() == MutableConfiguration.class)
            .toList();
    assertThat(setters).isNotEmpty();
    for (var setter : setters) {
      var ours =
          LatchkeyConfiguration.class.getMethod(setter.getName(), setter.getParameterTypes());
      assertThat(ours.getReturnType()).as(setter.getName()).isEqualTo(LatchkeyConfiguration.class);
    }
  }

  @Test
  void startsWithTheDocumentedDefaults() {
    assertThat(configuration.getMaximumSize()).isEmpty();
    assertThat(configuration.getMaximumMemory()).isEmpty();
    assertThat(configuration.getExpireAfterWrite()).isEmpty();
    assertThat(configuration.getExpireAfterAccess()).isEmpty();
    assertThat(configuration.isEvictable()).isTrue();
    assertThat(configuration.getLockedWrites()).isEqualTo(LockedWrites.REFUSE);
    assertThat(configuration.getFeedRetention()).isEqualTo(10_000);
    assertThat(configuration.getBusyTimeout()).isEqualTo(Duration.ofMinutes(2));
    assertThat(configuration.getClock()).isNull();
  }

  @Test
  void equalsAPlainConfigurationBothWaysWhileOurSettingsAreUntouched() {
    var plain = new MutableConfiguration<String, Long>().setTypes(String.class, Long.class);
    var ours = new LatchkeyConfiguration<>(plain);

    assertThat(ours).isEqualTo(plain).hasSameHashCodeAs(plain);
    assertThat(plain).isEqualTo(ours);
    assertThat(ours.setMaximumSize(1)).isNotEqualTo(plain);
  }

  static Stream<Consumer<LatchkeyConfiguration<?, ?>>> changes() {
    return Stream.of(
        c -> c.setMaximumSize(1),
        c -> c.setMaximumMemory(1),
        c -> c.setExpireAfterWrite(MINUTE),
        c -> c.setExpireAfterAccess(MINUTE),
        c -> c.setStoreByValue(false),
        c -> c.setStatisticsEnabled(true),
        c -> c.setEvictable(false),
        c -> c.setLockedWrites(LockedWrites.BREAK_LOCK),
        c -> c.setFeedRetention(1),
        c -> c.setJmxShowKeys(true),
        c -> c.setJmxBreakLocks(true),
        c -> c.setStoreEncoded(true),
        c -> c.setBusyTimeout(MINUTE));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void eachSettingIsComparedCopiedSerializedAndInherited(
      Consumer<LatchkeyConfiguration<?, ?>> change) throws Exception {
    var before = new LatchkeyConfiguration<>(configuration);
    change.accept(configuration);

    assertThat(configuration).isNotEqualTo(before);
    assertThat(new LatchkeyConfiguration<>(configuration)).isEqualTo(configuration);
    assertThat(serialized(configuration)).isEqualTo(configuration);
    assertThat(before.withDefaults(configuration)).isEqualTo(configuration);
  }

  /** JCache's {@code equals} overlooks this setting, so the test above cannot cover it. */
  @Test
  void managementIsInheritedUnlessSet() {
    var defaults = new LatchkeyConfiguration<>().setManagementEnabled(true);
    assertThat(configuration.withDefaults(defaults).isManagementEnabled()).isTrue();

    configuration.setManagementEnabled(false);
    assertThat(configuration.withDefaults(defaults).isManagementEnabled()).isFalse();
  }

  @Test
  void theClockIsCopiedButNotSerialized() throws Exception {
    InstantSource clock = () -> Instant.EPOCH;
    configuration.setClock(clock);

    assertThat(new LatchkeyConfiguration<>(configuration).getClock()).isSameAs(clock);
    assertThat(serialized(configuration).getClock()).isNull();
  }

  @Test
  void refusesWhatIsNotPositive() {
    for (int bad : new int[] {0, -1}) {
      List<Runnable> calls =
          List.of(
              () -> configuration.setMaximumSize(bad),
              () -> configuration.setMaximumMemory(bad),
              () -> configuration.setFeedRetention(bad),
              () -> configuration.setBusyTimeout(Duration.ofSeconds(bad)),
              () -> configuration.setExpireAfterWrite(Duration.ofSeconds(bad)),
              () -> configuration.setExpireAfterAccess(Duration.ofSeconds(bad)));
      for (Runnable call : calls) {
        assertThatIllegalArgumentException()
            .isThrownBy(call::run)
            .withMessageContaining("must be positive");
      }
    }
    assertThatNullPointerException().isThrownBy(() -> configuration.setLockedWrites(null));
    assertThat(configuration).isEqualTo(new LatchkeyConfiguration<>());
  }

  @Test
  void combinesBothWaysToExpireUntilOneIsWithdrawn() {
    configuration.setExpireAfterWrite(MINUTE).setExpireAfterAccess(MINUTE);
    assertThat(configuration.getExpiryPolicyFactory().create())
        .isEqualTo(new FixedExpiryPolicy(MINUTE, MINUTE));

    configuration.setExpireAfterWrite(null);
    assertThat(configuration.getExpiryPolicyFactory().create())
        .isEqualTo(new FixedExpiryPolicy(null, MINUTE));
  }

  @Test
  void anExpiryPolicyReplacesAFixedLifetime() {
    var policy = CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_DAY);
    configuration.setExpireAfterWrite(MINUTE).setExpiryPolicyFactory(policy);

    assertThat(configuration.getExpireAfterWrite()).isEmpty();
    assertThat(configuration.getExpiryPolicyFactory()).isSameAs(policy);
  }

  @Test
  void neverRunsAUsersExpiryFactory() {
    configuration.setExpiryPolicyFactory(
        () -> {
          throw new AssertionError("The factory was run");
        });

    assertThat(new LatchkeyConfiguration<>(configuration).getExpireAfterWrite()).isEmpty();
  }

  private static LatchkeyConfiguration<?, ?> serialized(Object original) throws Exception {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(original);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      return (LatchkeyConfiguration<?, ?>) in.readObject();
    }
  }
}
