package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.Location.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Which primary serves each slot: the one server, the one that the sentinels name, or the one in
 * the cluster's map. It is asked for again after any sign that it has changed.
 */
final class Topology {
  static final int SLOTS = 16384;

  private static final long SHORTEST_GAP_NANOS = MILLISECONDS.toNanos(50);
  private static final long EACH_SOURCE_NANOS = SECONDS.toNanos(1);

  /** Each primary, and how many of its replicas could be promoted, if anybody says. */
  private volatile Map<Endpoint, OptionalInt> primaries = Map.of();

  /** One element for each slot, or just one outside a cluster. */
  private volatile @Nullable Endpoint[] slots = new Endpoint[1];

  private final Lock refreshing = new ReentrantLock();
  private final Location location;
  private final SharedConnections sourceConnections;
  private final Consumer<Endpoint> onReplaced;

  /** The sentinels or nodes that know the primaries, in the order in which they will be asked. */
  @GuardedBy("refreshing")
  private final List<Endpoint> sources;

  private volatile Endpoint lastSource;
  private volatile boolean doubted;
  private volatile IOException lastFailure = new IOException("its primary is not known yet");

  @GuardedBy("refreshing")
  private long lastRefresh = System.nanoTime() - SHORTEST_GAP_NANOS;

  /**
   * Asks nobody yet.
   *
   * @param sourceConnections used for nothing else, since a slow answer ends one
   * @param onReplaced is given a primary that is one no more, before anybody gets its successor
   */
  Topology(Location location, SharedConnections sourceConnections, Consumer<Endpoint> onReplaced) {
    this.location = location;
    this.sourceConnections = sourceConnections;
    this.onReplaced = onReplaced;
    this.sources = new ArrayList<>(location.seeds());
    this.lastSource = sources.get(0);
    if (!canChange()) {
      primaries = Map.of(lastSource, OptionalInt.empty());
      slots = new Endpoint[] {lastSource};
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

  boolean isPrimary(Endpoint server) {
    return primaries.containsKey(server);
  }

  boolean serves(Endpoint server, int slot) {
    return server.equals(known(slot));
  }

  /** Returns how many replicas could take a primary's place, if the sentinels or cluster say. */
  OptionalInt promotableReplicasOf(Endpoint primary) {
    return primaries.getOrDefault(primary, OptionalInt.empty());
  }

  /** Returns the sentinel or node that answered last. */
  Endpoint lastSource() {
    return lastSource;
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
      }
    } finally {
      refreshing.unlock();
    }
  }

  /** Asks even if somebody just has, since that may have been before the news. */
  void refreshAfterNews(long deadline) {
    refreshing.lock();
    try {
      askAround(deadline);
    } finally {
      refreshing.unlock();
    }
  }

  /** Returns the primary by the present map, without asking anybody. */
  @Nullable Endpoint known(int slot) {
    @Nullable Endpoint[] map = slots;
    return map[slot % map.length];
  }

  @GuardedBy("refreshing")
  private void askAround(long deadline) {
    IOException failure = null;
    for (int i = 0; i < sources.size() && deadline - System.nanoTime() > 0; i++) {
      long share = System.nanoTime() + Math.min(EACH_SOURCE_NANOS, deadline - System.nanoTime());
      long limit = sources.size() == 1 ? deadline : share;
      Endpoint source = sources.get(0);
      try {
        if (location.mode() == Mode.SENTINEL) {
          askSentinel(source, limit);
        } else {
          askCluster(source, limit);
        }
        if (!lastSource.equals(source)) {
          sourceConnections.drop(lastSource, "another is asked");
        }
        lastSource = source;
        doubted = false;
        failure = null;
        break;
      } catch (IOException e) {
        failure = e;
        Collections.rotate(sources, -1);
      }
    }
    if (failure != null) {
      lastFailure = failure; // No sooner, or other callers take one dead source for an outage.
    }
    lastRefresh = System.nanoTime();
  }

  @GuardedBy("refreshing")
  private void askSentinel(Endpoint sentinel, long deadline) throws IOException {
    String name = location.primaryName();
    SentinelReport report =
        SentinelReport.of(
            subcommand -> sourceConnections.ask(sentinel, deadline, "SENTINEL", subcommand, name),
            name);
    adopt(Map.of(report.primary(), report.promotable()), new Endpoint[] {report.primary()});
    if (report.cutOff()) {
      Collections.rotate(sources, -1);
    }
  }

  /** A range lists the replicas that have had data, until a majority declares them failed. */
  @GuardedBy("refreshing")
  private void askCluster(Endpoint node, long deadline) throws IOException {
    @Nullable Endpoint[] map = new Endpoint[SLOTS];
    Map<Endpoint, OptionalInt> found = new HashMap<>();
    for (Object reply : Resp.list(sourceConnections.ask(node, deadline, "CLUSTER", "SLOTS"))) {
      List<?> range = Resp.list(reply);
      List<Endpoint> shard =
          range.stream()
              .skip(2)
              .map(Resp::list)
              .map(address -> node.resolve(Resp.text(address.get(0)), Resp.number(address.get(1))))
              .toList();
      int first = (int) Resp.number(range.get(0));
      Arrays.fill(map, first, (int) Resp.number(range.get(1)) + 1, shard.get(0));
      if (found.put(shard.get(0), OptionalInt.of(shard.size() - 1)) == null) {
        for (Endpoint member : shard) {
          if (!sources.contains(member)) {
            sources.add(member);
          }
        }
      }
    }
    adopt(found, map);
    lastFailure = new IOException("no node of the cluster serves the slot");
    if (doubted) {
      Collections.rotate(sources, -1); // This node may be cut off from the rest.
    }
    // One that was replaced may go on saying that it was not.
    sources.sort(Comparator.comparing(each -> !found.containsKey(each)));
  }

  /** In this order, a write to an old primary is either found by the callback or finds it gone. */
  private void adopt(Map<Endpoint, OptionalInt> found, @Nullable Endpoint[] map) {
    Map<Endpoint, OptionalInt> before = primaries;
    primaries = Map.copyOf(found);
    try {
      before.keySet().stream().filter(each -> !found.containsKey(each)).forEach(onReplaced);
    } finally {
      slots = map;
    }
  }
}
