package dev.latchkey.internal.redis.client;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A connection to each of some servers, made on first use and again after it has failed. */
final class SharedConnections implements AutoCloseable {
  private final Map<Endpoint, SharedConnection> connections = new ConcurrentHashMap<>();
  private final Set<SharedConnection> retiring = ConcurrentHashMap.newKeySet();
  private final Location location;
  private final boolean toSentinels;
  private final Duration timeout;
  private final Executor threads;

  @GuardedBy("this")
  private boolean closed;

  SharedConnections(Location location, boolean toSentinels, Duration timeout, Executor threads) {
    this.location = location;
    this.toSentinels = toSentinels;
    this.timeout = timeout;
    this.threads = threads;
  }

  SharedConnection to(Endpoint endpoint) {
    SharedConnection connection = connections.get(endpoint);
    return connection == null || connection.hasFailed() ? replace(endpoint) : connection;
  }

  /** Returns a new connection that is not shared, and that the caller must end. */
  SharedConnection separate(Endpoint endpoint) {
    SharedConnection connection = new SharedConnection(endpoint, timeout);
    connection.start(endpoint, location, toSentinels, threads);
    return connection;
  }

  boolean isCurrent(Endpoint endpoint, SharedConnection connection) {
    return connection.equals(connections.get(endpoint));
  }

  /** Gives a connection no more requests, and ends it once it has answered those that it has. */
  void retire(Endpoint endpoint, SharedConnection connection) {
    retiring.removeIf(SharedConnection::hasFailed);
    if (!connection.hasFailed() && connections.remove(endpoint, connection)) {
      retiring.add(connection);
      connection.submit(
          new RoundTrip(
              List.<byte[][]>of(Resp.command("PING")),
              replies -> connection.fail(new IOException("it is no longer the primary"))));
    }
  }

  /** Sends one command once, and returns its reply. */
  @Nullable Object ask(Endpoint endpoint, long deadline, Object... words) throws IOException {
    long start = System.nanoTime();
    RoundTrip roundTrip = new RoundTrip(List.<byte[][]>of(Resp.command(words)), replies -> {});
    SharedConnection connection = to(endpoint);
    connection.submit(roundTrip);
    List<?> replies = roundTrip.await(deadline);
    if (replies == null) {
      connection.failIfSilentSince(start);
      Throwable cause = roundTrip.failure();
      throw cause instanceof IOException known ? known : new IOException("no answer", cause);
    }
    if (replies.get(0) instanceof Resp.Refusal refusal) {
      throw refusal.code().equals("NOPERM")
          ? Greeting.explain(words[0].toString(), refusal)
          : new IOException(refusal.message());
    }
    return replies.get(0);
  }

  List<SharedConnection> working() {
    return connections.values().stream().filter(SharedConnection::isWorking).toList();
  }

  /** Returns whether the server's present connection has brought no reply since that time. */
  boolean isSilentSince(Endpoint endpoint, long time) {
    SharedConnection connection = connections.get(endpoint);
    return connection == null || connection.isSilentSince(time);
  }

  void drop(Endpoint endpoint, String reason) {
    SharedConnection connection = connections.remove(endpoint);
    if (connection != null) {
      connection.fail(new IOException(reason));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    connections.keySet().forEach(endpoint -> drop(endpoint, "the cache manager was closed"));
    retiring.forEach(
        connection -> connection.fail(new IOException("the cache manager was closed")));
  }

  private synchronized SharedConnection replace(Endpoint endpoint) {
    if (closed) {
      throw new IllegalStateException("The cache manager is closed.");
    }
    SharedConnection connection = connections.get(endpoint);
    if (connection == null || connection.hasFailed()) {
      // Started first, so that one that gets no thread is not kept for later callers to wait on.
      connection = separate(endpoint);
      connections.put(endpoint, connection);
    }
    return connection;
  }
}
