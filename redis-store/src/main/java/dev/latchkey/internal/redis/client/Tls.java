package dev.latchkey.internal.redis.client;

import static java.util.Objects.requireNonNull;

import dev.latchkey.SslContextSupplier;
import dev.latchkey.internal.redis.client.RedisConnection.Misconfigured;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.InvalidAlgorithmParameterException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * How a store speaks TLS, and what a failed handshake means.
 *
 * @param protocols the versions to offer, or empty for the context's own
 * @param ciphers the suites to offer, or empty for the context's own
 */
public record Tls(SslContextSupplier contexts, List<String> protocols, List<String> ciphers) {
  static final Tls OF_THE_JVM = new Tls(SSLContext::getDefault, List.of(), List.of());

  private static final String PLAIN_PORT = "If its port has no TLS, use redis, not rediss";
  static final String UNANSWERED = "it has not answered the TLS handshake. " + PLAIN_PORT;
  static final String CLIENT_CERTIFICATE =
      "a client certificate that it trusts, in latchkey.ssl-context or javax.net.ssl.keyStore";

  /** The certificate is trusted, but it is not for the name that was tried. */
  static final class WrongName extends IOException {
    private static final long serialVersionUID = 1;

    WrongName(Throwable cause) {
      super(cause.getMessage(), cause);
    }
  }

  /**
   * Returns the names for which a server's certificate may be. Clusters and sentinels announce
   * addresses, while the certificate is usually for the name that the user configured.
   */
  static List<String> namesOf(Endpoint endpoint, List<Endpoint> seeds) {
    Stream<String> own = Stream.of(endpoint.host());
    Stream<String> configured =
        seeds.contains(endpoint) ? Stream.of() : seeds.stream().map(Endpoint::host);
    boolean address = endpoint.host().matches("[\\d.]+|.*:.*");
    return (address ? Stream.concat(configured, own) : Stream.concat(own, configured))
        .distinct()
        .toList();
  }

  /** Shakes hands over a connected socket, with a server whose certificate is for that name. */
  Socket secure(Socket socket, String name) throws IOException {
    SSLSocket tls = layerOver(socket, name);
    try {
      tls.startHandshake();
      return tls;
    } catch (IOException e) {
      throw explain(e);
    }
  }

  /**
   * Returns what a failure means if the server sent an alert. In TLS 1.3 its verdict on the client
   * comes after the handshake, in place of the first reply.
   */
  static Optional<IOException> alertIn(Throwable failure) {
    return causeOf(failure, SSLException.class)
        .map(alert -> String.valueOf(alert.getMessage()))
        .filter(
            alert -> alert.contains("Received fatal alert") && !alert.contains("internal_error"))
        .map(
            alert ->
                new Misconfigured(
                    "it refused the TLS handshake (%s). Check that there is %s%s"
                        .formatted(
                            alert,
                            CLIENT_CERTIFICATE,
                            alert.matches(".*(certificate|unknown_ca).*")
                                ? ""
                                : ", and that both sides have a protocol and a cipher in common"),
                    failure));
  }

  private SSLSocket layerOver(Socket socket, String name) throws IOException {
    SSLContext context;
    try {
      context = requireNonNull(contexts.get(), "the supplier returned null");
    } catch (Exception e) {
      throw new IOException(
          "there is no SSLContext: " + e + ". Check latchkey.ssl-context or the JVM's stores", e);
    }
    try {
      var tls =
          (SSLSocket)
              context
                  .getSocketFactory()
                  .createSocket(socket, name, socket.getPort(), /* autoClose= */ true);
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      if (!protocols.isEmpty()) {
        parameters.setProtocols(protocols.toArray(String[]::new));
      }
      if (!ciphers.isEmpty()) {
        parameters.setCipherSuites(ciphers.toArray(String[]::new));
      }
      tls.setSSLParameters(parameters);
      return tls;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new Misconfigured(
          "TLS cannot be set up (%s). Check latchkey.ssl-context, ssl-protocols and ssl-ciphers"
              .formatted(e.getMessage()),
          e);
    }
  }

  private static IOException explain(IOException e) {
    if (hasCause(e, CertificateExpiredException.class, CertificateNotYetValidException.class)) {
      return new Misconfigured(
          "its certificate has expired or is not valid yet. Renew it, or check the clock", e);
    } else if (hasCause(
        e,
        CertPathBuilderException.class,
        CertPathValidatorException.class,
        InvalidAlgorithmParameterException.class)) {
      return new Misconfigured(
          "its certificate is not trusted (%s). Add its authority to latchkey.ssl-context or javax.net.ssl.trustStore"
              .formatted(e.getMessage()),
          e);
    } else if (hasCause(e, CertificateException.class)) {
      return new WrongName(e);
    } else if (e instanceof SocketTimeoutException) {
      return new IOException(UNANSWERED, e);
    } else if (String.valueOf(e.getMessage()).contains("nrecognized SSL message")) {
      return new Misconfigured("it does not speak TLS. " + PLAIN_PORT, e);
    }
    return alertIn(e)
        .orElseGet(
            () ->
                new IOException(
                    "the TLS handshake failed: %s. %s. It may also want %s"
                        .formatted(e.getMessage(), PLAIN_PORT, CLIENT_CERTIFICATE),
                    e));
  }

  private static boolean hasCause(Throwable failure, Class<?>... types) {
    return Stream.of(types).anyMatch(type -> causeOf(failure, type).isPresent());
  }

  private static Optional<Throwable> causeOf(Throwable failure, Class<?> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(type::isInstance)
        .findFirst();
  }
}
