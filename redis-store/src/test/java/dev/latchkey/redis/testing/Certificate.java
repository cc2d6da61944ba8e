package dev.latchkey.redis.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate and its key, in PEM files that last as long as the JVM. */
public record Certificate(Path certificate, Path key, KeyStore store) {
  /** The password of the store and of its key. */
  public static final String PASSWORD = "unimportant";

  /** Makes one for a name such as {@code dns:localhost} or {@code ip:127.0.0.1}. */
  public static Certificate of(String name) {
    try {
      Path folder = Files.createTempDirectory("latchkey-tls");
      Path file = folder.resolve("store.p12");
      List<String> keytool = new ArrayList<>();
      keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
      keytool.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", "a"));
      keytool.addAll(List.of("-keyalg", "EC", "-dname", "CN=" + name, "-ext", "san=" + name));
      keytool.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
      new ProcessBuilder(keytool).start().onExit().join();
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
      Path certificate = pem(folder, "CERTIFICATE", store.getCertificate("a").getEncoded());
      Path key = pem(folder, "PRIVATE KEY", store.getKey("a", PASSWORD.toCharArray()).getEncoded());
      Stream.of(folder, file, certificate, key).forEach(each -> each.toFile().deleteOnExit());
      return new Certificate(certificate, key, store);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns the lines of redis.conf with which a server shows this certificate on that port, and
   * accepts it from clients, followed by more lines.
   */
  public String[] serverSettings(int tlsPort, String... more) {
    return Stream.concat(
            Stream.of(
                "tls-port " + tlsPort,
                "tls-cert-file " + certificate,
                "tls-key-file " + key,
                "tls-ca-cert-file " + certificate,
                "tls-auth-clients no"),
            Stream.of(more))
        .toArray(String[]::new);
  }

  /** Returns a context that trusts only these certificates, and may show this one as its own. */
  public SSLContext context(boolean asClient, Certificate... others)
      throws GeneralSecurityException, IOException {
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry("own", store.getCertificate("a"));
    for (Certificate other : others) {
      trusted.setCertificateEntry(other.certificate.toString(), other.store.getCertificate("a"));
    }
    trust.init(trusted);
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(asClient ? store : null, PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static Path pem(Path folder, String kind, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    return Files.writeString(
        folder.resolve(kind.replace(' ', '-') + ".pem"),
        "-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n");
  }
}
