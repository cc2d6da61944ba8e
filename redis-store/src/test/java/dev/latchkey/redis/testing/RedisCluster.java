package dev.latchkey.redis.testing;

import static dev.latchkey.redis.testing.RedisServer.HOST;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Three primaries that share the slots evenly. */
public final class RedisCluster implements AutoCloseable {
  private static final int SIZE = 3;
  private static final int SLOTS = 16384;
  private static RedisCluster shared;

  private final List<RedisServer> nodes = new ArrayList<>();

  private RedisCluster() {
    for (int i = 0; i < SIZE; i++) {
      int busPort = RedisServer.freePort();
      RedisServer node = RedisServer.start("cluster-enabled yes", "cluster-port " + busPort);
      node.cli("CLUSTER", "ADDSLOTSRANGE", i * SLOTS / SIZE, (i + 1) * SLOTS / SIZE - 1);
      node.cli("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
      nodes.forEach(other -> other.cli("CLUSTER", "MEET", HOST, node.port(), busPort));
      nodes.add(node);
    }
    for (RedisServer node : nodes) {
      while (!node.cli("CLUSTER", "INFO").contains("cluster_state:ok")) {
        LockSupport.parkNanos(50_000_000);
      }
    }
  }

  /** Starts a cluster, and waits until it serves every slot. */
  public static RedisCluster start() {
    return new RedisCluster();
  }

  /** Returns a cluster that all tests of this JVM share, and that ends with it. Do not close it. */
  public static synchronized RedisCluster shared() {
    shared = shared == null ? start() : shared;
    return shared;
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
}
