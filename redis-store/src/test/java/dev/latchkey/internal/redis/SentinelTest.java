package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SentinelTest extends Managers {
  private RedisServer primary;
  private RedisServer replica;
  private RedisServer sentinel;

  @BeforeEach
  void startServers() throws Exception {
    primary = closing(RedisServer.start());
    replica = closing(primary.startReplica());
    sentinel =
        closing(
            RedisServer.startSentinel(
                "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
                "sentinel down-after-milliseconds main 2000",
                "sentinel failover-timeout main 3000",
                "user app on >s3cret allchannels +@connection +subscribe"
                    + " +sentinel|get-master-addr-by-name +sentinel|replicas +sentinel|sentinels"));
    eventually(
        "the sentinel knows the replica",
        () -> sentinel.cli("SENTINEL", "REPLICAS", "main").contains("master-link-status\nok"));
  }

  @Test
  void aFrozenPrimaryTakesNoLockWithItAndTheSubscriptionMovesOn() throws Exception {
    LockingCache<String, String> cache = open("main");
    var feed = cache.changes(FeedStart.now());
    cache.putAll(Map.of("kept", "v", "removed", "v"));
    var lock = cache.getAndLock("kept", LONG);
    assertThatThrownBy(() -> cache.lock("kept", LONG, Duration.ofMillis(50)))
        .isInstanceOf(EntryLockedException.class);
    eventually("it is subscribed", () -> primary.cli("PUBSUB", "CHANNELS").contains("wake"));
    replica.cutLink();
    cache.remove("removed");
    take(feed, 3);

    primary.freeze();

    eventually("the replica serves", () -> cache.containsKey("kept"));
    assertThat(cache.get("removed")).isNull();
    assertThat(cache.putAndUnlock("kept", "new", lock.handle()))
        .isGreaterThan(lock.handle().fencingToken());
    assertThatThrownBy(() -> feed.poll(1, PATIENCE)).isInstanceOf(FeedGapException.class);
    eventually("it is subscribed anew", () -> replica.cli("PUBSUB", "CHANNELS").contains("wake"));
  }

  @Test
  void aHungReplicaStopsLocksUntilTheSentinelDeclaresItDown() throws Exception {
    LockingCache<String, String> cache = open("main");

    replica.freeze();

    eventually("a lock is granted", () -> cache.lock("k", LONG, Duration.ZERO) != null);
    assertThat(sentinel.cli("SENTINEL", "REPLICAS", "main")).contains("s_down");
  }

  @Test
  void writesFollowAPlannedFailoverWhileTheOldPrimaryStillAcceptsThem() throws Exception {
    LockingCache<String, String> cache = open("main");
    assertThatThrownBy(() -> open("mian")).hasMessageContaining("no primary named 'mian'");
    eventually("it listens for news", () -> sentinel.cli("CLIENT", "LIST").contains(" sub=2 "));
    // The sentinel can then neither demote the old primary nor disconnect its clients.
    primary.cli("ACL", "SETUSER", "default", "-slaveof", "-replicaof", "-client|kill");

    eventually(
        "the failover begins", () -> sentinel.cli("SENTINEL", "FAILOVER", "main").equals("OK"));

    eventually("the replica is promoted", () -> replica.cli("ROLE").startsWith("master"));
    eventually(
        "writes reach it",
        () -> {
          cache.put("after", "v");
          return !replica.cli("KEYS", "*after").isEmpty();
        });
  }

  /** The first sentinel is one that this test has stopped. */
  private LockingCache<String, String> open(String name) {
    RedisServer stopped = closing(RedisServer.startSentinel());
    stopped.kill();
    return cache(
        RedisServer.properties(
            "redis-sentinel://127.0.0.1:%d,127.0.0.1:%d/%s?sentinel-login=app:s3cret"
                .formatted(stopped.port(), sentinel.port(), name)));
  }
}
