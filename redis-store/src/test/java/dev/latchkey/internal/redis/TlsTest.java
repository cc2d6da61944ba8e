package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Credentials;
import dev.latchkey.CredentialsSupplier;
import dev.latchkey.SslContextSupplier;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.Certificate;
import dev.latchkey.redis.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheException;
import javax.net.ssl.SSLContext;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each store's own TLS, the name that is checked, and what a failed handshake says. */
class TlsTest extends Managers {
  private static final Certificate FOR_NAME = Certificate.of("dns:localhost");
  private static final Certificate FOR_ADDRESS = Certificate.of("ip:127.0.0.1");

  private final int port = RedisServer.freePort();
  private final String byAddress = "rediss://127.0.0.1:" + port;

  public static final class NamedContext implements SslContextSupplier {
    @Override
    public SSLContext get() throws Exception {
      return FOR_NAME.context(/* asClient= */ false);
    }
  }

  @Test
  void twoStoresInOneJvmTrustDifferentCertificates() {
    int otherPort = RedisServer.freePort();
    server(FOR_ADDRESS);
    closing(RedisServer.start(FOR_NAME.serverSettings(otherPort)));
    Properties other = RedisServer.properties("rediss://localhost:" + otherPort);

    assertWorks(trusting(FOR_ADDRESS, byAddress));
    assertWorks(with(other, "ssl-context", NamedContext.class.getName()));
  }

  @Test
  void aClusterThatAnnouncesAddressesIsCheckedAgainstTheConfiguredName() throws Exception {
    startCluster();

    assertWorks(trusting(FOR_NAME, "rediss-cluster://localhost:" + port));
  }

  @Test
  void anAnnouncedServerNeedsACertificateForTheConfiguredNameOrItsOwn() {
    Certificate stranger = Certificate.of("dns:stranger.invalid");
    for (Certificate shown : List.of(FOR_NAME, FOR_ADDRESS, stranger)) {
      int primaryPort = RedisServer.freePort();
      int sentinelPort = RedisServer.freePort();
      closing(RedisServer.start(shown.serverSettings(primaryPort)));
      closing(
          RedisServer.startSentinel(
              FOR_NAME.serverSettings(
                  sentinelPort,
                  "tls-ca-cert-file " + shown.certificate(),
                  "tls-replication yes",
                  "sentinel monitor main 127.0.0.1 " + primaryPort + " 1")));
      Properties properties =
          RedisServer.properties("rediss-sentinel://localhost:" + sentinelPort + "/main");
      properties.put(
          "latchkey.ssl-context", (SslContextSupplier) () -> FOR_NAME.context(false, shown));

      if (shown.equals(stranger)) {
        assertFailure(properties).hasMessageContaining("not valid for localhost or 127.0.0.1");
      } else {
        assertWorks(properties);
      }
    }
  }

  @Test
  void anUntrustedCertificateIsToldFromOneForAnotherName() {
    server(FOR_NAME);

    assertFailure(trusting(FOR_ADDRESS, "rediss://localhost:" + port))
        .hasMessageContainingAll("is not trusted", "latchkey.ssl-context");
    assertFailure(trusting(FOR_NAME, byAddress))
        .hasMessageContainingAll("not valid for 127.0.0.1", "host name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aServerThatWantsAClientCertificateSaysSoAndTakesOne(String protocol) {
    server(FOR_ADDRESS, "tls-auth-clients yes", "tls-protocols " + protocol);
    Properties properties = trusting(FOR_ADDRESS, byAddress);

    assertFailure(properties).hasMessageContaining("client certificate");

    properties.put("latchkey.ssl-context", (SslContextSupplier) () -> FOR_ADDRESS.context(true));
    assertWorks(properties);
  }

  @Test
  void onlyTheConfiguredProtocolsAndCiphersAreOffered() {
    server(FOR_ADDRESS, "tls-protocols TLSv1.2");
    Properties properties = trusting(FOR_ADDRESS, byAddress);

    assertWorks(with(properties, "ssl-protocols", "TLSv1.2"));
    assertFailure(with(properties, "ssl-protocols", "TLSv1.3"))
        .hasMessageContaining("a protocol and a cipher in common");
    assertFailure(with(properties, "ssl-ciphers", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"))
        .hasMessageContaining("a protocol and a cipher in common");
    assertFailure(with(properties, "ssl-ciphers", "ROT13")).hasMessageContaining("ssl-ciphers");
  }

  @Test
  void theWrongSchemeForAPortIsNamed() {
    RedisServer redis = server(FOR_ADDRESS);

    assertFailure(RedisServer.properties("redis://127.0.0.1:" + port))
        .hasMessageContaining("use rediss, not redis");
    Properties tlsOnPlain = trusting(FOR_ADDRESS, "rediss://127.0.0.1:" + redis.port());
    assertFailure(with(tlsOnPlain, "store-timeout", "2s"))
        .hasMessageContaining("use redis, not rediss");
  }

  @Test
  void aContextForAnAddressWithoutTlsIsRefused() {
    assertThatThrownBy(() -> manager(trusting(FOR_ADDRESS, "redis://127.0.0.1:" + port)))
        .hasMessageContainingAll("latchkey.ssl-context", "has no TLS");
  }

  @Test
  void theManualsSampleLogsInWithATokenFromAFile(@TempDir Path folder) throws Exception {
    server(FOR_ADDRESS, "user app on >token ~* &* +@all");
    Path tokenFile = Files.writeString(folder.resolve("token"), "token\n");
    SSLContext sslContext = FOR_ADDRESS.context(/* asClient= */ false);
    Properties settings = RedisServer.properties(byAddress);

    CredentialsSupplier tokens = () -> new Credentials("app", Files.readString(tokenFile).strip());
    SslContextSupplier tls = () -> sslContext;
    settings.put("latchkey.credentials", tokens);
    settings.put("latchkey.ssl-context", tls);

    assertWorks(settings);
  }

  private RedisServer server(Certificate certificate, String... more) {
    return closing(RedisServer.start(certificate.serverSettings(port, more)));
  }

  private void startCluster() throws Exception {
    RedisServer node =
        server(
            FOR_NAME,
            "tls-cluster yes",
            "cluster-enabled yes",
            "cluster-port " + RedisServer.freePort(),
            "cluster-announce-ip 127.0.0.1");
    node.cli("CLUSTER", "ADDSLOTSRANGE", 0, 16383);
    eventually("the cluster is up", () -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
  }

  private static Properties trusting(Certificate certificate, String address) {
    Properties properties = RedisServer.properties(address);
    SslContextSupplier contexts = () -> certificate.context(/* asClient= */ false);
    properties.put("latchkey.ssl-context", contexts);
    return properties;
  }

  private void assertWorks(Properties properties) {
    LockingCache<String, String> cache = cache(properties);
    cache.put("k", "v");
    assertThat(cache.get("k")).isEqualTo("v");
  }

  private AbstractThrowableAssert<?, ?> assertFailure(Properties properties) {
    return assertThatThrownBy(() -> cache(properties).get("k")).isInstanceOf(CacheException.class);
  }
}
