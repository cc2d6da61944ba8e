package dev.latchkey.integration.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.Cache;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.DefaultResourceLoader;

/** How settings get from each of Spring's sources to the provider. */
class SettingsTest {
  @ImportAutoConfiguration(LatchkeyAutoConfiguration.class)
  static class OnlyTheStarter {}

  private final Map<String, Object> variables = new HashMap<>();
  private final List<PropertySource<?>> otherSources = new ArrayList<>();
  private final ListAppender<ILoggingEvent> warnings = new ListAppender<>();
  private final Logger logger = (Logger) LoggerFactory.getLogger("dev.latchkey.spring");
  @TempDir private Path classPath;
  private URLClassLoader loader;
  private ConfigurableApplicationContext context;

  @AfterEach
  void stop() throws IOException {
    System.clearProperty("latchkey.cache.e.feed-retention");
    System.clearProperty("latchkey.allowed-packages");
    logger.detachAppender(warnings);
    logger.setAdditive(true);
    logger.setLevel(null);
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
    assertThat((String) given().get("latchkey.allowed-packages")).startsWith("com.acme,org.acme");
    assertThat(given()).containsEntry("latchkey.structural-keys", "com.acme.Key");
  }

  @Test
  void allowedPackagesAddUpAcrossSpringsSources() throws IOException {
    write("application.yml", "latchkey.allowed-packages: [in.file]");
    variables.put("LATCHKEY_ALLOWED_PACKAGES", "in.variable");
    System.setProperty("latchkey.allowed-packages", "in.system");
    start("latchkey.allowedPackages=in.argument");
    assertThat(((String) given().get("latchkey.allowed-packages")).split(",", -1))
        .contains("in.file", "in.variable", "in.system", "in.argument");
    assertThat(warnings()).isEmpty();
  }

  @Test
  void readsAPrefixInAnyCaseAndASourceThatCannotListItsKeys() throws IOException {
    otherSources.add(
        new PropertySource<>("directory") {
          @Override
          public Object getProperty(String key) {
            return key.equals("latchkey.defaults.feed-retention") ? 7 : null;
          }
        });
    start("Latchkey.cache.a.maximum-size=3");
    assertThat(cache("a").getFeedRetention()).isEqualTo(7);
    assertThat(cache("a").getMaximumSize()).hasValue(3);
  }

  @Test
  void leftoverSettingsAndMicrometerAreWeakerThanLatchkeysFile() throws IOException {
    write(
        "latchkey.properties",
        "latchkey.defaults.maximum-size=100\nlatchkey.defaults.statistics=false");
    start("spring.cache.caffeine.spec=maximumSize=500, expireAfterAccess = 600s,recordStats");
    assertThat(cache("a").getExpireAfterAccess()).hasValue(Duration.ofMinutes(10));
    assertThat(cache("a").getMaximumSize()).hasValue(100);
    assertThat(cache("a").isStatisticsEnabled()).isFalse();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void aLeftoverLifetimeIsReadAsBootReadsIt() throws IOException {
    variables.put("SPRING_CACHE_REDIS_TIME_TO_LIVE", "90000");
    start("spring.cache.type=jcache", "spring.cache.cacheNames[0]=a");
    assertThat(cache("a").getExpireAfterWrite()).hasValue(Duration.ofSeconds(90));
    assertThat(warnings()).isEmpty();
  }

  @Test
  void aLeftoverThatCannotBeHonouredIsNamedInAWarning() throws IOException {
    variables.put("SPRING_CACHE_INFINISPAN_CONFIG", "infinispan.xml");
    start(
        "spring.cache.redis.time-to-live=1m",
        "spring.cache.redis.key-prefix=shop",
        "spring.cache.caffeine.spec=weakKeys,maximumSize=0,expireAfterWrite=1h");
    assertThat(cache("a").getExpireAfterWrite()).hasValue(Duration.ofMinutes(1));
    assertThat(cache("a").getMaximumSize()).isEmpty();
    assertThat(warnings()).hasSize(5);
    assertThat(String.join("\n", warnings()))
        .contains("INFINISPAN_CONFIG", "key-prefix", "weakKeys", "maximumSize", "expireAfterWrite");
  }

  @Test
  void anotherProvidersFileStopsTheApplication() throws IOException {
    write("redisson.yml", "singleServerConfig:\n  database: 1");
    assertThatThrownBy(() -> start("spring.cache.jcache.config=classpath:redisson.yml"))
        .hasMessageContainingAll("redisson.yml", "another provider");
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
      assertThat(names.remove("management.health.latchkey.enabled")).isTrue();
      assertThat(names.removeIf(name -> name.startsWith("management.endpoint.latchkey."))).isTrue();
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
    otherSources.forEach(environment.getPropertySources()::addLast);
    var builder =
        Apps.builder(OnlyTheStarter.class)
            .environment(environment)
            .initializers(starting -> collectWarnings())
            .resourceLoader(new DefaultResourceLoader(loader));
    context = Apps.run(builder, arguments);
  }

  /** Boot resets the loggers as it starts, so this has to run after that. */
  private void collectWarnings() {
    warnings.start();
    logger.addAppender(warnings);
    logger.setAdditive(false);
    logger.setLevel(Level.WARN);
  }

  private List<String> warnings() {
    return warnings.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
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
