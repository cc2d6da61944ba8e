package dev.latchkey.integration.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.spring.LatchkeyCacheManager;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

/** Health and meters, through an outage. */
@Tag(TestStore.SHARED)
class MonitoringTest {
  @AutoClose private final RedisServer redis = RedisServer.start();

  static class NoBeans {}

  @Test
  void anOutageIsReportedAndLeavesTheApplicationInService() throws Exception {
    redis.kill();
    try (var context =
        start("spring.cache.cache-names=products,local", "latchkey.cache.local.store=heap")) {
      MeterRegistry meters = context.getBean(MeterRegistry.class);
      context.getBean(LatchkeyCacheManager.class).getCache("local").put("k", "v");

      assertThat(status(context, "latchkey")).isEqualTo("DEGRADED");
      assertThat(status(context)).isEqualTo("UP");
      assertThat(meters.get("cache.size").tag("cache", "products").gauge().value()).isNaN();
      assertThat(meters.get("cache.size").tag("cache", "local").gauge().value()).isOne();
      assertThat(meters.get("latchkey.store.outages").gauge().value()).isOne();
      assertThat(meters.get("latchkey.store.errors").functionCounter().count()).isPositive();

      redis.restart();
      for (int i = 0; i < 3000 && !status(context, "latchkey").equals("UP"); i++) {
        Thread.sleep(10);
      }

      assertThat(status(context, "latchkey")).isEqualTo("UP");
      assertThat(meters.get("cache.size").tag("cache", "products").gauge().value()).isZero();
      assertThat(meters.get("latchkey.store.requests").functionTimer().mean(NANOSECONDS))
          .isPositive();
    }
  }

  @Test
  void theIndicatorCanBeSwitchedOff() {
    try (var context = start("management.health.latchkey.enabled=false")) {
      assertThat(context.containsBean("latchkeyHealthIndicator")).isFalse();
    }
  }

  private ConfigurableApplicationContext start(String... settings) {
    Stream<String> common =
        Stream.of(
            "latchkey.store=" + redis.address(),
            "spring.jmx.enabled=true",
            "management.endpoints.jmx.exposure.include=health");
    return Apps.withStarter(
        NoBeans.class, Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
  }

  /** The endpoint's classes differ between the versions of Spring Boot. */
  private static String status(ConfigurableApplicationContext context, String... path) {
    Object health =
        ReflectionTestUtils.invokeMethod(
            context.getBean("healthEndpoint"), "healthForPath", (Object) path);
    return String.valueOf(ReflectionTestUtils.<Object>invokeMethod(health, "getStatus"));
  }
}
