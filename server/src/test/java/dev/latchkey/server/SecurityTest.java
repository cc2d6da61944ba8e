package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest extends WithServers {
  @TempDir Path folder;

  @Test
  void aClientSignsInWithASetThatStoresNothing() throws IOException {
    MemcachedServer server = withUsers("\uFEFFann:secret \r\n\r\n# staff\r\nbob : a:b c");

    connect(server).expect("set auth 0 0 10|ann secret|get auth", "STORED|END");
    connect(server).expect("set auth 0 0 9|bob a:b c", "STORED");
  }

  @ParameterizedTest
  @CsvSource({
    "get k, unauthenticated",
    "tap, unauthenticated",
    "balse, unauthenticated",
    "ms k 10|ann secret, unauthenticated",
    "set k 0 0 1000000, unauthenticated",
    "set k 0 0 9|ann secre, authentication failure",
    "set k 0 0 10|bob secret, authentication failure",
    "set k 0 0 0|, authentication failure"
  })
  void anythingElseClosesTheConnection(String request, String error) throws IOException {
    Client client = connect(withUsers("ann:secret\nbob:other"));

    assertThat(client.send(request + "|mn").rest()).isEqualTo("CLIENT_ERROR " + error + "|");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hunter2", "ann:", ":hunter2", "a b:hunter2"})
  void aBadAuthFileStopsTheStartWithoutShowingIt(String text) {
    assertThatThrownBy(() -> withUsers(text))
        .hasMessageContainingAll("auth file", "user:password")
        .hasMessageNotContaining("hunter2");
  }

  /** Checks only the decision, so that no test can ever listen beyond loopback. */
  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
  void listeningBeyondLoopbackNeedsAuthenticationOrConsent(String host) throws IOException {
    InetAddress address = InetAddress.getByName(host);

    assertThatThrownBy(builder().listen("127.0.0.1", host)::permittedAddresses)
        .hasMessageContainingAll(host, "--auth-file", "--allow-unauthenticated-remote");
    assertThat(builder().listen(host).authFile(folder).permittedAddresses())
        .containsExactly(address);
    assertThat(builder().listen(host).allowUnauthenticatedRemote(true).permittedAddresses())
        .containsExactly(address);
  }

  @Test
  void withACertificateTheServerSpeaksOnlyTls() throws Exception {
    String file = folder.resolve("keys.p12").toString();
    Programs.run(
        Programs.inThisJdk("keytool"),
        "-genkeypair",
        "-alias",
        "a",
        "-keyalg",
        "EC",
        "-dname",
        "CN=localhost",
        "-storepass",
        "secret",
        "-keystore",
        file);
    KeyStore keys = KeyStore.getInstance(Path.of(file).toFile(), "secret".toCharArray());
    Path certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
    Path key = pem("PRIVATE KEY", keys.getKey("a", "secret".toCharArray()).getEncoded());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);

    MemcachedServer server = start(builder().tls(certificate, key));
    Client client =
        closing(new Client(tls.getSocketFactory().createSocket("127.0.0.1", server.port())));

    client.expect(set("k", 300_000) + "|mg k v", "STORED|VA 300000|" + "x".repeat(300_000));
    assertThat(connect(server).send("version").rest()).doesNotContain("VERSION");
    assertThat(client.send("mn|quit").rest()).isEqualTo("MN|");
    assertThatThrownBy(() -> builder().tls(certificate, certificate).start())
        .hasMessageContainingAll(certificate.toString(), "PKCS #8");
  }

  private Path pem(String label, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(bytes);
    return Files.writeString(
        folder.resolve(label + ".pem"),
        "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
  }

  private MemcachedServer withUsers(String text) throws IOException {
    return start(builder().authFile(Files.writeString(folder.resolve("users"), text)));
  }
}
