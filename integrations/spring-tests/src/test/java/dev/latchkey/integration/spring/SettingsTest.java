package dev.latchkey.integration.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.integration.Apps;
import dev.latchkey.spring.LatchkeyAutoConfiguration;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.DefaultResourceLoader;

/** How settings get from each of Spring's sources to the provider. */
class SettingsTest {
  @ImportAutoConfiguration(LatchkeyAutoConfiguration.class)
  static class OnlyTheStarter {}

  private final Map<String, Object> variables = new HashMap<>();
  @TempDir private Path classPath;
  private URLClassLoader loader;
  private ConfigurableApplicationContext context;

  @AfterEach
  void stop() throws IOException {
    System.clearProperty("latchkey.cache.e.feed-retention");
    if (context != null) {
      context.close();
    }
    if (loader != null) {
      loader.close();
    }
  }

  @Test
  void yamlKeepsTheDotsAndCaseOfCacheNames() throws IOException {
    write(
        "application.yml",
        """
        sizes.small: 5
        latchkey:
          memoryBudget: 10%
          defaults:
            expireAfterWrite: 10m
          cache:
            com.acme.Order:
              maximum-size: 1
            com.acme.order:
              maximumSize: 2
            "[user:id]":
              maximum_size: 3
            "[com.acme.Shop.find(java.lang.String[])]":
              maximum-size: 4
            404:
              maximum-size: ${sizes.small}
        """);
    start();
    assertThat(cache("com.acme.Order").getMaximumSize()).hasValue(1);
    assertThat(cache("com.acme.order").getMaximumSize()).hasValue(2);
    assertThat(cache("user:id").getMaximumSize()).hasValue(3);
    assertThat(cache("com.acme.Shop.find(java.lang.String[])").getMaximumSize()).hasValue(4);
    assertThat(cache("404").getMaximumSize()).hasValue(5);
    assertThat(cache("other").getExpireAfterWrite()).hasValue(Duration.ofMinutes(10));
    assertThat(given()).containsEntry("latchkey.memory-budget", "10%");
  }

  @Test
  void variablesReachCachesThatAreNamedNowhereElse() throws IOException {
    variables.put("LATCHKEY_MEMORYBUDGET", "10%");
    variables.put("LATCHKEY_DEFAULTS_EXPIRE_AFTER_WRITE", "10m");
    variables.put("LATCHKEY_CACHE_COM_ACME_ORDER_MAXIMUM_SIZE", "1");
    variables.put("LATCHKEY_CACHE_USERPROFILES_MAXIMUMSIZE", "2");
    variables.put("LATCHKEY_PORT", "defined by Kubernetes");
    variables.put("LATCHKEY_CACHE_SERVICE_HOST", "defined by Kubernetes");
    start();
    assertThat(cache("com.acme.Order").getMaximumSize()).hasValue(1);
    assertThat(cache("userProfiles").getMaximumSize()).hasValue(2);
    assertThat(cache("user-profiles").getMaximumSize()).hasValue(2);
    assertThat(cache("other").getMaximumSize()).isEmpty();
    assertThat(cache("other").getExpireAfterWrite()).hasValue(Duration.ofMinutes(10));
    assertThat(given()).containsEntry("latchkey.memory-budget", "10%");
  }

  @Test
  void eachSourceOverridesTheWeakerOnes() throws IOException {
    write("latchkey.properties", retentions("aBcde", 1));
    write("application.properties", retentions("Bcde", 2));
    for (String name : List.of("C", "D", "E")) {
      variables.put("LATCHKEY_CACHE_" + name + "_FEEDRETENTION", "3");
    }
    System.setProperty("latchkey.cache.e.feed-retention", "5");
    start("latchkey.cache.d.feedRetention=4", "latchkey.cache.e.feed-retention=4");
    assertThat(List.of("a", "B", "c", "d", "e"))
        .extracting(name -> cache(name).getFeedRetention())
        .containsExactly(1, 2, 3, 4, 5);
  }

  @Test
  void springsJCacheConfigNamesTheFile() throws IOException {
    write("other.properties", retentions("a", 7));
    start("spring.cache.jcache.config=classpath:other.properties");
    assertThat(cache("a").getFeedRetention()).isEqualTo(7);
  }

  @Test
  void statisticsCanBeSwitchedOffDespiteMicrometer() throws IOException {
    start("latchkey.defaults.statistics=false");
    assertThat(cache("any").isStatisticsEnabled()).isFalse();
  }

  @Test
  void aMistakeStopsTheApplicationAndNamesTheKey() {
    assertThatThrownBy(() -> start("latchkey.cache.Orders.maximum-sise=1"))
        .hasMessageContainingAll("latchkey.cache.Orders.maximum-sise", "maximum-size");
    assertThatThrownBy(() -> start("latchkey.defaults.expire-after-write=10"))
        .hasMessageContainingAll("latchkey.defaults.expire-after-write", "unit");
    assertThatThrownBy(() -> start("latchkey.memory-budget=1%", "latchkey.memoryBudget=2%"))
        .hasMessageContainingAll("latchkey.memory-budget", "two spellings");
  }

  @Test
  void settingsForOtherStoresPassThroughWithListsAsCommaSeparatedText() throws IOException {
    write("application.yml", "latchkey.allowedPackages: [com.acme, org.acme]");
    variables.put("LATCHKEY_STRUCTURALKEYS", "com.acme.Key");
    start();
    assertThat(given())
        .containsEntry("latchkey.allowed-packages", "com.acme,org.acme")
        .containsEntry("latchkey.structural-keys", "com.acme.Key");
  }

  @Test
  void theMetadataDescribesEverySetting() throws IOException {
    var starter = LatchkeyCacheManager.class.getProtectionDomain().getCodeSource().getLocation();
    try (var alone = new URLClassLoader(new URL[] {starter}, null);
        var json = alone.getResourceAsStream("META-INF/spring-configuration-metadata.json")) {
      var metadata =
          JsonParserFactory.getJsonParser().parseMap(new String(json.readAllBytes(), UTF_8));
      var names =
          ((List<?>) metadata.get("properties"))
              .stream()
                  .map(property -> (String) ((Map<?, ?>) property).get("name"))
                  .collect(toSet());
      assertThat(names.remove("latchkey.cache")).isTrue();
      assertThat(names).isEqualTo(LatchkeyCachingProvider.settingKeys());
    }
  }

  private void start(String... arguments) throws IOException {
    loader = new URLClassLoader(new URL[] {classPath.toUri().toURL()}, getClass().getClassLoader());
    var environment =
        new StandardEnvironment() {
          @Override
          public Map<String, Object> getSystemEnvironment() {
            return variables;
          }
        };
    var builder =
        Apps.builder(OnlyTheStarter.class)
            .environment(environment)
            .resourceLoader(new DefaultResourceLoader(loader));
    context = Apps.run(builder, arguments);
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(classPath.resolve(name), text);
  }

  /** Sets the retention of one cache for each letter. */
  private static String retentions(String letters, int retention) {
    return letters.replaceAll("\\w", "latchkey.cache.$0.feed-retention=" + retention + "\n");
  }

  private Map<Object, Object> given() {
    return context.getBean(CacheManager.class).getProperties();
  }

  @SuppressWarnings("unchecked")
  private LatchkeyConfiguration<?, ?> cache(String name) {
    Object cache = context.getBean(LatchkeyCacheManager.class).getCache(name).getNativeCache();
    return ((Cache<Object, Object>) cache).getConfiguration(LatchkeyConfiguration.class);
  }
}
