package dev.latchkey.internal.redis;

import static dev.latchkey.internal.redis.Managers.eventually;
import static dev.latchkey.redis.testing.RedisServer.HOST;
import static java.util.stream.Collectors.joining;

import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;

/**
 * Servers that fail over by themselves.
 *
 * @param primary the one that a test replaces
 * @param heir the replica that will be promoted
 * @param sentinels empty for a cluster
 */
record Deployment(
    String address, RedisServer primary, RedisServer heir, List<RedisServer> sentinels) {
  /** Long enough that a loaded machine does not make for a second failure. */
  private static final int DOWN_AFTER_MILLIS = 2000;

  /** Starts a primary, its replicas and three sentinels, which the test closes. */
  static Deployment withSentinels(Managers test, int replicas) throws Exception {
    RedisServer primary = test.closing(RedisServer.start());
    List<RedisServer> followers = new ArrayList<>();
    for (int i = 1; i <= replicas; i++) {
      followers.add(test.closing(primary.startReplica("replica-priority " + i)));
    }
    List<RedisServer> sentinels = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      sentinels.add(
          test.closing(
              RedisServer.startSentinel(
                  "sentinel monitor main %s %d 2".formatted(HOST, primary.port()),
                  "sentinel down-after-milliseconds main " + DOWN_AFTER_MILLIS,
                  "sentinel failover-timeout main " + 2 * DOWN_AFTER_MILLIS)));
    }
    for (RedisServer sentinel : sentinels) {
      eventually(
          "a sentinel knows the replicas and the other sentinels",
          () ->
              count(sentinel.cli("SENTINEL", "REPLICAS", "main"), "ok") == replicas
                  && count(sentinel.cli("SENTINEL", "SENTINELS", "main"), "sentinel") == 2);
    }
    String hosts = sentinels.stream().map(each -> HOST + ":" + each.port()).collect(joining(","));
    return new Deployment(
        "redis-sentinel://" + hosts + "/main", primary, followers.get(0), sentinels);
  }

  /** Starts three primaries and a replica of the first, which the test closes. */
  static Deployment cluster(Managers test) throws Exception {
    RedisCluster cluster =
        test.closing(RedisCluster.start("cluster-node-timeout " + DOWN_AFTER_MILLIS));
    String address = cluster.address() + "," + HOST + ":" + cluster.nodes().get(1).port();
    return new Deployment(address, cluster.nodes().get(0), cluster.addReplica(), List.of());
  }

  /** Has the heir take over, as an operator would. */
  void planFailover() throws Exception {
    eventually(
        "the failover begins",
        () ->
            (sentinels.isEmpty()
                    ? heir.cli("CLUSTER", "FAILOVER")
                    : sentinels.get(0).cli("SENTINEL", "FAILOVER", "main"))
                .equals("OK"));
  }

  private static long count(String reply, String line) {
    return reply.lines().filter(line::equals).count();
  }
}
