package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.Location.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Which primary serves each slot: the one server, the one that the sentinels name, or the one in
 * the cluster's map. It is asked for again after any sign that it has changed.
 */
final class Topology {
  private static final int SLOTS = 16384;
  private static final long SHORTEST_GAP_NANOS = MILLISECONDS.toNanos(50);
  private static final long EACH_SOURCE_NANOS = SECONDS.toNanos(1);

  private final Lock refreshing = new ReentrantLock();
  private final Location location;
  private final SharedConnections servers;
  private final SharedConnections sourceConnections;

  /** The sentinels or nodes that know the primaries, in the order in which they will be asked. */
  @GuardedBy("refreshing")
  private final List<Endpoint> sources;

  /** One element for each slot, or just one outside a cluster. */
  private volatile @Nullable Endpoint[] primaries;

  private volatile boolean doubted;
  private volatile IOException lastFailure = new IOException("its primary is not known yet");

  @GuardedBy("refreshing")
  private long lastRefresh = System.nanoTime() - SHORTEST_GAP_NANOS;

  Topology(Location location, SharedConnections servers, SharedConnections sentinels) {
    this.location = location;
    this.servers = servers;
    this.sourceConnections = location.mode() == Mode.SENTINEL ? sentinels : servers;
    this.sources = new ArrayList<>(location.seeds());
    this.primaries = new Endpoint[location.mode() == Mode.CLUSTER ? SLOTS : 1];
    if (!canChange()) {
      primaries = new Endpoint[] {sources.get(0)};
    }
  }

  static int slotOf(String redisKey) {
    return JedisClusterCRC16.getSlot(redisKey);
  }

  boolean canChange() {
    return location.mode() != Mode.STANDALONE;
  }

  Endpoint primaryOf(int slot, long deadline) throws IOException {
    if (doubted || known(slot) == null) {
      refresh(deadline);
    }
    Endpoint primary = known(slot);
    if (primary == null) {
      throw lastFailure;
    }
    return primary;
  }

  void doubt() {
    doubted = canChange();
  }

  /** Nobody waits for another's refresh: they go by the old map, or try again in a moment. */
  void refresh(long deadline) {
    if (!refreshing.tryLock()) {
      return;
    }
    try {
      if (System.nanoTime() - lastRefresh >= SHORTEST_GAP_NANOS) {
        askAround(deadline);
        lastRefresh = System.nanoTime();
      }
    } finally {
      refreshing.unlock();
    }
  }

  /** Returns the primary by the present map, without asking anybody. */
  @Nullable Endpoint known(int slot) {
    @Nullable Endpoint[] map = primaries;
    return map[slot % map.length];
  }

  @GuardedBy("refreshing")
  private void askAround(long deadline) {
    for (int i = 0; i < sources.size() && deadline - System.nanoTime() > 0; i++) {
      long share = System.nanoTime() + Math.min(EACH_SOURCE_NANOS, deadline - System.nanoTime());
      long limit = sources.size() == 1 ? deadline : share;
      try {
        if (location.mode() == Mode.SENTINEL) {
          askSentinel(sources.get(0), limit);
        } else {
          askCluster(sources.get(0), limit);
        }
        doubted = false;
        return;
      } catch (IOException e) {
        lastFailure = e;
        Collections.rotate(sources, -1);
      }
    }
  }

  private void askSentinel(Endpoint sentinel, long deadline) throws IOException {
    String name = location.primaryName();
    List<?> address =
        Resp.list(
            sourceConnections.ask(sentinel, deadline, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", name));
    if (address.isEmpty()) {
      throw new RedisConnection.Misconfigured("the sentinel knows no primary named '" + name + "'");
    }
    Endpoint primary = new Endpoint(Resp.text(address.get(0)), (int) Resp.number(address.get(1)));
    Endpoint before = known(0);
    primaries = new Endpoint[] {primary};
    if (before != null && !before.equals(primary)) {
      servers.drop(before, "it is no longer the primary");
    }
  }

  @GuardedBy("refreshing")
  private void askCluster(Endpoint node, long deadline) throws IOException {
    @Nullable Endpoint[] map = new Endpoint[SLOTS];
    for (Object reply : Resp.list(sourceConnections.ask(node, deadline, "CLUSTER", "SLOTS"))) {
      List<?> range = Resp.list(reply);
      List<?> address = Resp.list(range.get(2));
      Endpoint primary = node.resolve(Resp.text(address.get(0)), Resp.number(address.get(1)));
      Arrays.fill(
          map, (int) Resp.number(range.get(0)), (int) Resp.number(range.get(1)) + 1, primary);
      if (!sources.contains(primary)) {
        sources.add(primary);
      }
    }
    primaries = map;
    lastFailure = new IOException("no node of the cluster serves the slot");
    // The next question goes to another node, in case this one is cut off from the rest.
    Collections.rotate(sources, -1);
  }
}
