package dev.latchkey.internal.redis.client;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.client.Location.Login;
import dev.latchkey.internal.redis.client.Location.Mode;
import dev.latchkey.internal.redis.client.Resp.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/** One socket. One thread may write while another reads, and any may close it to stop both. */
final class RedisConnection implements AutoCloseable {
  private static final int BUFFER = 32 * 1024;

  /** The server is there, but trying again will not help until somebody changes a setting. */
  static final class Misconfigured extends IOException {
    private static final long serialVersionUID = 1;

    Misconfigured(String problem) {
      super(problem);
    }
  }

  private final Socket socket = new Socket();
  private @Nullable RedisInputStream in;
  private @Nullable RedisOutputStream out;

  /** Connects, logs in, and checks that the server is what the location says. */
  void open(Endpoint endpoint, Location location, boolean toSentinel, Duration timeout)
      throws IOException {
    int millis = (int) Math.min(Integer.MAX_VALUE, Math.max(1, timeout.toMillis()));
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    // Or the kernel would go on trying to deliver writes that were given up, long after later ones.
    socket.setSoLinger(true, 0);
    socket.setSoTimeout(millis);
    socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), millis);
    Socket stream = location.tls() ? secure(endpoint) : socket;
    in = new RedisInputStream(stream.getInputStream(), BUFFER);
    out = new RedisOutputStream(stream.getOutputStream(), BUFFER);
    logIn(toSentinel ? location.sentinelLogin() : location.login());
    checkServer(
        toSentinel ? "sentinel" : location.mode() == Mode.CLUSTER ? "cluster" : "standalone");
    if (!toSentinel && location.database() != 0) {
      ask("SELECT", location.database());
    }
    stream.setSoTimeout(0);
  }

  void write(byte[][] command) throws IOException {
    RedisOutputStream stream = requireNonNull(out);
    stream.write(Protocol.ASTERISK_BYTE);
    stream.writeIntCrLf(command.length);
    for (byte[] word : command) {
      stream.write(Protocol.DOLLAR_BYTE);
      stream.writeIntCrLf(word.length);
      stream.write(word);
      stream.writeCrLf();
    }
  }

  void flush() throws IOException {
    requireNonNull(out).flush();
  }

  /** Returns the next reply, which may be a {@link Refusal}. */
  @Nullable Object read() {
    try {
      return Protocol.read(requireNonNull(in));
    } catch (JedisDataException e) {
      return new Refusal(String.valueOf(e.getMessage()));
    }
  }

  /** Sends a command that sets the connection up, and returns its reply. */
  @Nullable Object ask(Object... words) throws IOException {
    write(Resp.command(words));
    flush();
    Object reply = read();
    if (reply instanceof Refusal refusal) {
      throw explain(words[0].toString(), refusal);
    }
    return reply;
  }

  /** Closes the socket under any TLS, since closing TLS itself can block. */
  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException ignored) {
      // Nothing more can be done with it.
    }
  }

  private Socket secure(Endpoint endpoint) throws IOException {
    try {
      var factory = SSLContext.getDefault().getSocketFactory();
      var tls =
          (SSLSocket)
              factory.createSocket(socket, endpoint.host(), endpoint.port(), /* autoClose= */ true);
      SSLParameters parameters = tls.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      tls.setSSLParameters(parameters);
      tls.startHandshake();
      return tls;
    } catch (SSLHandshakeException e) {
      if (e.getCause() instanceof CertificateException) {
        throw new Misconfigured(
            "its certificate is not trusted ("
                + e.getMessage()
                + "). Check the host name and javax.net.ssl.trustStore");
      }
      throw e;
    } catch (NoSuchAlgorithmException e) {
      throw new IOException("the JVM's key store or trust store cannot be read", e);
    }
  }

  private void logIn(@Nullable Login login) throws IOException {
    if (login != null && login.user().isEmpty()) {
      ask("AUTH", login.password());
    } else if (login != null) {
      ask("AUTH", login.user(), login.password());
    }
  }

  private void checkServer(String expectedMode) throws IOException {
    List<?> reply = Resp.list(ask("HELLO", 2));
    Map<String, String> server = new HashMap<>();
    for (int i = 0; i + 1 < reply.size(); i += 2) {
      server.put(Resp.text(reply.get(i)), Resp.text(reply.get(i + 1)));
    }
    String mode = server.getOrDefault("mode", expectedMode);
    if (server.getOrDefault("version", "").matches("[0-6]\\..*")) {
      throw new Misconfigured("it is older than version 7.0. Upgrade it");
    } else if (!mode.equals(expectedMode)) {
      String scheme = mode.equals("standalone") ? "redis" : "redis-" + mode;
      throw new Misconfigured("it runs in " + mode + " mode. Use " + scheme + ":// for it");
    } else if (mode.equals("standalone") && "replica".equals(server.get("role"))) {
      throw new IOException("it is a replica, not the primary");
    }
  }

  /** A server that does not know a command repeats its arguments, so AUTH's error is left out. */
  private static IOException explain(String command, Refusal refusal) {
    if (refusal.message().startsWith("ERR max number of clients")) {
      return new IOException("it has reached maxclients");
    } else if (Outages.meansAway(refusal)) {
      return new IOException("it is not ready: " + refusal.code());
    } else if (refusal.code().equals("NOAUTH")) {
      return new Misconfigured("it needs a password. Give one in latchkey.store");
    } else if (command.equals("AUTH")) {
      return new Misconfigured(
          "it refused the user name or password (" + refusal.code() + "). Check latchkey.store");
    }
    return new Misconfigured("it refused " + command + ": " + refusal.message());
  }
}
