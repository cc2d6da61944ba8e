package dev.latchkey.internal.redis.client;

import dev.latchkey.Credentials;
import dev.latchkey.internal.redis.client.Location.Mode;
import dev.latchkey.internal.redis.client.RedisConnection.Misconfigured;
import dev.latchkey.internal.redis.client.Resp.Refusal;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The first commands on a connection, and what the server's refusals of them mean. */
final class Greeting {
  private Greeting() {}

  /** Logs in, and checks that the server is what the location says. */
  static void exchange(
      RedisConnection connection,
      Location location,
      boolean toSentinel,
      @Nullable Credentials login)
      throws IOException {
    try {
      if (login != null) {
        connection.ask(auth(login));
      }
      checkServer(
          Resp.list(connection.ask("HELLO", 2)),
          toSentinel ? "sentinel" : location.mode() == Mode.CLUSTER ? "cluster" : "standalone");
      if (!toSentinel && location.database() != 0) {
        connection.ask("SELECT", location.database());
      }
    } catch (JedisConnectionException | SocketException | SSLException e) {
      throw Tls.alertIn(e).orElseGet(() -> unanswered(e, location.tls()));
    }
  }

  static Object[] auth(Credentials login) {
    return login.user().isEmpty()
        ? new Object[] {"AUTH", login.password()}
        : new Object[] {"AUTH", login.user(), login.password()};
  }

  /** A server that does not know a command repeats its arguments, so AUTH's error is left out. */
  static IOException explain(String command, Refusal refusal) {
    String where = "latchkey.store (sentinel-login, for a sentinel) or latchkey.credentials";
    if (refusal.message().startsWith("ERR max number of clients")) {
      return new IOException("it has reached maxclients");
    } else if (Outages.meansAway(refusal)) {
      return new IOException("it is not ready: " + refusal.code());
    } else if (refusal.code().equals("NOAUTH")) {
      return new Misconfigured("it needs a password. Give one in " + where);
    } else if (refusal.code().equals("DENIED")) {
      return new Misconfigured("it is in protected mode. Give it a password");
    } else if (refusal.message().contains("without any password configured")) {
      return new Misconfigured("it has no password. Remove the one in " + where);
    } else if (command.equals("AUTH")) {
      return new Misconfigured(
          "it refused the user name or password (" + refusal.code() + "). Check " + where);
    }
    return new Misconfigured("it refused " + command + ": " + withRemedy(refusal));
  }

  /** Returns the server's message and, if its ACL stood in the way, what to do about that. */
  static String withRemedy(Refusal refusal) {
    boolean acl =
        refusal.code().equals("NOPERM")
            || refusal.message().matches("(?s)ERR (The user executing the script|ACL failure).*");
    return refusal.message()
        + (acl ? ". Allow that in the user's ACL rule: ACL LOG names what was refused" : "");
  }

  /** A proxy with no server behind it hangs up too, so this is not taken for a wrong setting. */
  private static IOException unanswered(Exception failure, boolean tls) {
    if (failure.getCause() instanceof SocketTimeoutException timeout) {
      return timeout;
    }
    return new IOException(
        "it hung up, or did not answer as Redis does. "
            + (tls
                ? "It may want " + Tls.CLIENT_CERTIFICATE
                : "Check the port, and if it has TLS, use rediss, not redis"),
        failure);
  }

  private static void checkServer(List<?> hello, String expectedMode) throws IOException {
    Map<String, String> server = new HashMap<>();
    for (int i = 0; i + 1 < hello.size(); i += 2) {
      server.put(Resp.text(hello.get(i)), Resp.text(hello.get(i + 1)));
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
}
