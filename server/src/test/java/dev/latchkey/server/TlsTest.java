package dev.latchkey.server;

import static dev.latchkey.server.Packet.GET;
import static dev.latchkey.server.Packet.SASL_AUTH;
import static dev.latchkey.server.Packet.SET;
import static dev.latchkey.server.Packet.TAP_CONNECT;
import static dev.latchkey.server.Packet.ints;
import static dev.latchkey.server.Packet.request;
import static dev.latchkey.server.Packet.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Collections;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest extends WithServers {
  private static final int DUMP = 0x02;
  private static final int ACKS = 0x10;

  @TempDir private static Path folder;
  private static Path certificate;
  private static Path key;
  private static SSLContext tls;

  @BeforeAll
  static void makeCertificate() throws Exception {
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
    certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
    key = pem("PRIVATE KEY", keys.getKey("a", "secret".toCharArray()).getEncoded());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
  }

  @Test
  void withACertificateTheServerSpeaksOnlyTls() throws IOException {
    MemcachedServer server = start(builder().tls(certificate, key));

    Client client = secure(connect(server).socket);
    client.expect(set("k", 300_000) + "|mg k v", "STORED|VA 300000|" + "x".repeat(300_000));
    assertThat(connect(server).send("version").rest()).doesNotContain("VERSION");
    assertThat(client.send("mn|quit").rest()).isEqualTo("MN|");
    assertThatThrownBy(() -> builder().tls(certificate, certificate).start())
        .hasMessageContainingAll(certificate.toString(), "PKCS #8");
  }

  @Test
  void aBinaryClientSignsInAndDumpsWhatItStored() throws IOException {
    Path users = Files.writeString(folder.resolve("users"), "ann:secret");
    Client client = secure(connect(start(builder().tls(certificate, key).authFile(users))).socket);
    String value = "x".repeat(300_000);

    assertThat(client.call(request(SASL_AUTH, "PLAIN").withValue("\0ann\0secret")).status())
        .isZero();
    assertThat(client.call(store(SET, "k", value)).status()).isZero();
    assertThat(client.callAll(Collections.nCopies(3, request(GET, "k"))))
        .extracting(Packet::value)
        .containsExactly(value, value, value);
    assertThat(client.call(tap(DUMP)).value()).isEqualTo(value);
    assertThat(client.read()).isEqualTo(-1);
  }

  @Test
  void aDumpThatCanNeverBeAcknowledgedEndsInAResetAndNoCloseNotify() throws IOException {
    Socket plain = connect(start(builder().tls(certificate, key))).socket;
    Client reader = secure(plain);
    reader.call(tap(DUMP | ACKS));

    plain.shutdownOutput();

    assertIsReset(reader);
  }

  @Test
  void soDoesADumpThatTheServerFailsToBegin() throws IOException {
    InstantSource failing =
        () -> {
          if (Thread.currentThread().getName().startsWith("latchkey-server-worker")) {
            throw new OutOfMemoryError("on purpose");
          }
          return Instant.now();
        };
    var cache = cache(MemcachedServer.cacheConfiguration().setClock(failing));
    Client reader = secure(connect(start(builder().cache(cache).tls(certificate, key))).socket);

    assertIsReset(reader.write(tap(DUMP).wire()));
  }

  private static void assertIsReset(Client reader) {
    assertThatThrownBy(
            () -> reader.socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isInstanceOf(SocketException.class);
  }

  private static Packet tap(int flags) {
    return request(TAP_CONNECT, "reader").withExtras(ints(flags));
  }

  private static Client secure(Socket plain) throws IOException {
    return new Client(
        tls.getSocketFactory()
            .createSocket(plain, "127.0.0.1", plain.getPort(), /* autoClose= */ true));
  }

  private static Path pem(String label, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(bytes);
    return Files.writeString(
        folder.resolve(label + ".pem"),
        "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
  }
}
