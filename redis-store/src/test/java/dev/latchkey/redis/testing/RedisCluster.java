package dev.latchkey.redis.testing;

import static dev.latchkey.redis.testing.RedisServer.HOST;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Three primaries that share the slots evenly. */
public final class RedisCluster implements AutoCloseable {
  private static final int SIZE = 3;
  private static final int SLOTS = 16384;
  private static RedisCluster shared;

  private final List<RedisServer> nodes = new ArrayList<>();
  private final List<String> settings;

  private RedisCluster(String... settings) {
    this.settings = List.of(settings);
    for (int i = 0; i < SIZE; i++) {
      addNode().cli("CLUSTER", "ADDSLOTSRANGE", i * SLOTS / SIZE, (i + 1) * SLOTS / SIZE - 1);
    }
    awaitAll("INFO", "cluster_state:ok");
  }

  /** Starts a cluster, and waits until it serves every slot. Settings are lines of redis.conf. */
  public static RedisCluster start(String... settings) {
    return new RedisCluster(settings);
  }

  /** Returns a cluster that all tests of this JVM share, and that ends with it. Do not close it. */
  public static synchronized RedisCluster shared() {
    shared = shared == null ? start() : shared;
    return shared;
  }

  /** Starts a replica of the first node, and waits until it follows and all nodes know of it. */
  public RedisServer addReplica() {
    RedisServer primary = nodes.get(0);
    String id = primary.cli("CLUSTER", "MYID");
    RedisServer replica = addNode();
    awaitAll("NODES", id);
    replica.cli("CLUSTER", "REPLICATE", id);
    while (!replica.isFollowing()) {
      LockSupport.parkNanos(50_000_000);
    }
    // Nodes list a replica only once it has had a write. This key is in the first node's slots.
    primary.cli("SET", "b", "", "PX", 1);
    awaitAll("SLOTS", replica.cli("CLUSTER", "MYID"));
    return replica;
  }

  /** Returns the nodes. */
  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  /** Returns a value of {@code latchkey.store} that names only the first node. */
  public String address() {
    return "redis-cluster://" + HOST + ":" + nodes.get(0).port();
  }

  @Override
  public void close() {
    nodes.forEach(RedisServer::close);
  }

  private RedisServer addNode() {
    int busPort = RedisServer.freePort();
    var own = Stream.of("cluster-enabled yes", "cluster-port " + busPort);
    RedisServer node =
        RedisServer.start(Stream.concat(own, settings.stream()).toArray(String[]::new));
    node.cli("CLUSTER", "SET-CONFIG-EPOCH", nodes.size() + 1);
    nodes.forEach(other -> other.cli("CLUSTER", "MEET", HOST, node.port(), busPort));
    nodes.add(node);
    return node;
  }

  private void awaitAll(String subcommand, String text) {
    for (RedisServer node : nodes) {
      while (!node.cli("CLUSTER", subcommand).contains(text)) {
        LockSupport.parkNanos(50_000_000);
      }
    }
  }
}
