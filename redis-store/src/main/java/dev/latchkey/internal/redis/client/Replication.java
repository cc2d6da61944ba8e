package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.FailureCollector;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a {@link ReplicaWatch} for the connection to each primary, and ends the two together. */
final class Replication {
  /** How often the writes that nobody waits for are checked on. */
  static final long TICK_NANOS = MILLISECONDS.toNanos(100);

  static final String REPLACED = "it ceased to be the primary";
  static final String DISCONNECTED = "the connection was lost";

  final MultiplexingClient client;
  final Duration downAfter;

  /** One that is abandoned stays until it is replaced, for what it knows of the server. */
  private final Map<Endpoint, ReplicaWatch> watches = new ConcurrentHashMap<>();

  Replication(MultiplexingClient client, Duration downAfter) {
    this.client = client;
    this.downAfter = downAfter;
  }

  /**
   * Returns the watch of a connection that a request is about to take. What an earlier connection
   * to the same address may have lost has been made up for by then.
   */
  ReplicaWatch watch(Endpoint server, SharedConnection connection) {
    ReplicaWatch watch = watches.get(server);
    return watch != null && watch.connection.equals(connection)
        ? watch
        : replace(server, connection);
  }

  /** Stops using a server that the sentinels or the cluster no longer name. It may be hung. */
  void leave(Endpoint server) {
    ReplicaWatch watch = watches.get(server);
    if (watch != null) {
      watch.abandon(REPLACED);
    }
    client.servers.drop(server, "it is no longer the primary");
  }

  /** Stops using a connection. The next one looks the address up anew, as the subscription does. */
  void leave(ReplicaWatch watch, String reason) {
    if (watch.abandon(reason)) {
      client.servers.retire(watch.server, watch.connection);
      client.wakeups().leave(watch.server::equals);
    }
  }

  /** Does what falls due with time, and returns when to do so again. */
  long tick() {
    FailureCollector failures = new FailureCollector();
    watches.values().forEach(watch -> failures.attempt(watch::tick));
    client.wakeups().leave(server -> !client.topology.isPrimary(server));
    failures.throwFirst();
    return TICK_NANOS;
  }

  /** Waits until the writes so far are safe or have been made up for, but no longer than that. */
  void settle(long deadline) {
    long now = System.nanoTime();
    for (ReplicaWatch watch : watches.values()) {
      try {
        if (watch.hasUnreplicatedWrites()) {
          watch.await(now, deadline);
        }
      } catch (IOException notProved) {
        // They have been made up for if the primary has gone. If it is a replica, nothing is lost.
      }
    }
  }

  void close() {
    watches.values().forEach(ReplicaWatch::close);
  }

  /** Returns the part of an error message that says why a write was not proved safe in time. */
  String explainDelay(Endpoint server, int replicas) {
    String timeout = " within store-timeout (" + client.timeout.toMillis() + " ms)";
    if (replicas == 0) {
      return "it did not say" + timeout + " whether it has replicas";
    }
    return (replicas == 1 ? "its replica did not" : "its " + replicas + " replicas did not all")
        + " confirm it"
        + timeout
        + ". A replica is waited for until "
        + (client.topology.promotableReplicasOf(server).isPresent()
            ? "it is declared down"
            : "it has been silent for replica-down-after (" + downAfter.toMillis() + " ms)");
  }

  private synchronized ReplicaWatch replace(Endpoint server, SharedConnection connection) {
    ReplicaWatch earlier = watches.get(server);
    if (earlier != null && earlier.connection.equals(connection)) {
      return earlier;
    } else if (!client.servers.isCurrent(server, connection)) {
      ReplicaWatch late = new ReplicaWatch(this, server, connection, /* earlier= */ null);
      late.abandon(DISCONNECTED);
      return late;
    } else if (earlier != null) {
      leave(earlier, DISCONNECTED);
    }
    ReplicaWatch watch = new ReplicaWatch(this, server, connection, earlier);
    watch.start();
    watches.put(server, watch);
    return watch;
  }
}
