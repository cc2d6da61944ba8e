package dev.latchkey.integration.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Credentials;
import dev.latchkey.CredentialsSupplier;
import dev.latchkey.SslContextSupplier;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import dev.latchkey.redis.testing.Certificate;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.spring.LatchkeyAutoConfiguration;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.lang.reflect.Proxy;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ClassUtils;

/** Where {@code latchkey.store = redis} finds its connection, without Spring Data Redis. */
@Tag(TestStore.SHARED)
class RedisConnectionTest {
  private static final String HOST = RedisServer.HOST;
  private static final String PASSWORD = "p@ss:w/rd%+?#,";
  private static final Certificate CERTIFICATE = Certificate.of("ip:" + HOST);

  private final int tlsPort = RedisServer.freePort();

  @AutoClose
  private final RedisServer redis =
      RedisServer.start(CERTIFICATE.serverSettings(tlsPort, "tls-auth-clients yes"));

  private Consumer<GenericApplicationContext> beans = context -> {};

  @ImportAutoConfiguration({LatchkeyAutoConfiguration.class, SslAutoConfiguration.class})
  static class Application {}

  @BeforeEach
  void addUser() {
    redis.cli("ACL", "SETUSER", "a@b", "on", ">" + PASSWORD, "~*", "&*", "+@all");
  }

  @Test
  void takesHostPortDatabaseAndLogin() {
    assertClient(
        List.of("db=3", "user=a@b"),
        "host=" + HOST,
        "port=" + redis.port(),
        "database=3",
        "username=a@b",
        "password=" + PASSWORD);
  }

  @Test
  void aUrlOverridesThem() {
    String login = "a%40b:" + URLEncoder.encode(PASSWORD, UTF_8);

    assertClient(
        List.of("db=2", "user=a@b"),
        "url=redis://" + login + "@" + HOST + ":" + redis.port() + "/2",
        "database=3",
        "password=other");
  }

  @Test
  void takesSentinelsWithTheirOwnPassword() {
    try (var sentinel =
        RedisServer.startSentinel(
            "requirepass s@cret", "sentinel monitor main " + HOST + " " + redis.port() + " 1")) {
      assertClient(
          List.of("db=1"),
          "sentinel.master=main",
          "sentinel.nodes[0]=" + HOST + ":" + sentinel.port(),
          "sentinel.password=s@cret",
          "database=1");
    }
  }

  @Test
  void takesClusterNodesAsACluster() {
    assertThatThrownBy(() -> assertClient(List.of(), "cluster.nodes=" + HOST + ":" + redis.port()))
        .hasMessageContaining("runs in standalone mode");
  }

  @Test
  void takesAnSslBundleWithItsOptions() {
    String bundle = "spring.ssl.bundle.pem.cache.";
    List<String> settings =
        List.of(
            "host=" + HOST,
            "port=" + tlsPort,
            "ssl.bundle=cache",
            bundle + "truststore.certificate=file:" + CERTIFICATE.certificate(),
            bundle + "keystore.certificate=file:" + CERTIFICATE.certificate(),
            bundle + "keystore.private-key=file:" + CERTIFICATE.key(),
            bundle + "options.enabled-protocols=TLSv1.2");
    assertClient(List.of("laddr=" + HOST + ":" + tlsPort), settings.toArray(String[]::new));

    redis.cli("CONFIG", "SET", "tls-protocols", "TLSv1.3");
    assertThatThrownBy(() -> assertClient(List.of(), settings.toArray(String[]::new)))
        .hasMessageContaining("protocol");
  }

  @Test
  void takesSuppliersThatAreBeans() {
    beans =
        context -> {
          context.registerBean(
              CredentialsSupplier.class, () -> () -> new Credentials("a@b", PASSWORD));
          context.registerBean(SslContextSupplier.class, () -> () -> CERTIFICATE.context(true));
        };

    assertClient(List.of("user=a@b"), "url=rediss://" + HOST + ":" + tlsPort);
  }

  @Test
  void aServiceConnectionOverridesTheProperties() throws Exception {
    Class<?> type = detailsType();
    SslBundle bundle =
        SslBundle.of(
            SslStoreBundle.of(CERTIFICATE.store(), null, CERTIFICATE.store()),
            SslBundleKey.of(Certificate.PASSWORD));
    Object standalone =
        answering(
            Class.forName(type.getName() + "$Standalone"),
            Map.of("getHost", HOST, "getPort", tlsPort, "getDatabase", 4, "getSslBundle", bundle));
    Object details =
        answering(
            type,
            Map.of(
                "getStandalone",
                standalone,
                "getUsername",
                "a@b",
                "getPassword",
                PASSWORD,
                "getSslBundle",
                bundle));
    beans = context -> context.getBeanFactory().registerSingleton("details", details);

    assertClient(List.of("db=4", "user=a@b"), "host=" + HOST, "port=" + redis.port());
  }

  @Test
  void aServiceConnectionCanNameSentinels() throws Exception {
    try (var sentinel =
        RedisServer.startSentinel("sentinel monitor main " + HOST + " " + redis.port() + " 1")) {
      Class<?> type = detailsType();
      Object node =
          Class.forName(type.getName() + "$Node")
              .getConstructor(String.class, int.class)
              .newInstance(HOST, sentinel.port());
      Object sentinels =
          answering(
              Class.forName(type.getName() + "$Sentinel"),
              Map.of("getMaster", "main", "getNodes", List.of(node), "getDatabase", 5));
      Object details = answering(type, Map.of("getSentinel", sentinels));
      beans = context -> context.getBeanFactory().registerSingleton("details", details);

      assertClient(List.of("db=5"), "host=" + HOST, "port=" + redis.port());
    }
  }

  @ParameterizedTest
  @CsvSource({"timeout=300, 300 ms", "timeout=1ms, 50 ms", "latchkey.store-timeout=200ms, 200 ms"})
  void takesTheTimeoutUnlessLatchkeyHasItsOwn(String setting, String reported) {
    redis.cli("CLIENT", "PAUSE", 60_000);
    String weaker = setting.startsWith("timeout") ? "database=0" : "timeout=9s";

    try (var context = start("url=" + redis.address(), setting, weaker)) {
      var cache = context.getBean(LatchkeyCacheManager.class).getCache("c");
      assertThatThrownBy(() -> cache.get("k")).hasMessageContaining("(" + reported + ")");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "url=redis://:secret^@127.0.0.1, the url is not",
    "host=secret@127.0.0.1, host or node is malformed",
    "sentinel.master=main, need each other",
    "masterreplica.nodes=127.0.0.1:1, which node is the primary"
  })
  void aSettingThatCannotBeUsedStopsTheApplication(String setting, String problem) {
    assertThatThrownBy(() -> start(setting))
        .hasMessageContainingAll("spring.data.redis", problem)
        .hasMessageNotContaining("secret");
  }

  private void assertClient(List<String> fields, String... settings) {
    try (var context = start(settings)) {
      var cache = context.getBean(LatchkeyCacheManager.class).getCache("c");
      cache.put("k", "v");
      assertThat(cache.get("k", String.class)).isEqualTo("v");
      assertThat(redis.cli("CLIENT", "LIST").lines())
          .anySatisfy(client -> assertThat(client.split(" ", -1)).containsAll(fields));
    }
  }

  /** A setting is under {@code spring.data.redis} unless it has a prefix of its own. */
  private ConfigurableApplicationContext start(String... settings) {
    Stream<String> full =
        Stream.of(settings)
            .map(
                each ->
                    each.matches("(spring|latchkey)\\..*") ? each : "spring.data.redis." + each);
    return Apps.run(
        Apps.builder(Application.class)
            .initializers(context -> beans.accept((GenericApplicationContext) context)),
        Stream.concat(Stream.of("latchkey.store=redis"), full).toArray(String[]::new));
  }

  private static Class<?> detailsType() throws ClassNotFoundException {
    String boot3 = "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails";
    return Class.forName(
        ClassUtils.isPresent(boot3, null)
            ? boot3
            : "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");
  }

  private static Object answering(Class<?> type, Map<String, Object> answers) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) ->
            method.getDeclaringClass() == Object.class
                ? method.invoke(answers, arguments)
                : answers.get(method.getName()));
  }
}
