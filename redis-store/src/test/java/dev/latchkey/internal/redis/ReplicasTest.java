package dev.latchkey.internal.redis;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/**
 * A primary and its replica, behind one address that a test can move, as a managed service does.
 */
class ReplicasTest extends Managers {
  private final RedisServer primary = closing(RedisServer.start());
  private final RedisServer replica = closing(primary.startReplica());
  private final Proxy address = closing(new Proxy(primary.port()));
  private final Properties patient =
      with(RedisServer.properties(address.address()), "store-timeout", "40s");
  private final Properties hasty = with(patient, "store-timeout", "1s");

  ReplicasTest() throws IOException {}

  @Test
  void whatMayNotBeLostIsNotAcknowledgedWithoutTheReplica() throws Exception {
    LockingCache<String, String> cache = cache(hasty);
    LockingCache<String, String> kept = kept(hasty);
    kept.putAll(Map.of("removed", "v", "touched", "v"));
    var renewed = cache.lock("renewed", LONG, Duration.ZERO);
    var committed = cache.lock("committed", LONG, Duration.ZERO);
    var transfer = cache.lockAll(Set.of("from", "to"), LONG, Duration.ZERO);
    var alive = cache.lock("kept alive", Duration.ofSeconds(3), Duration.ZERO).keepAlive();

    replica.freeze();

    List<ThrowingCallable> calls =
        List.of(
            () -> cache.lock("granted", LONG, Duration.ZERO),
            () -> cache.renew("renewed", renewed.handle(), LONG),
            () -> cache.putAndUnlock("committed", "v", committed.handle()),
            () -> cache.lockAll(Set.of("one", "other"), LONG, Duration.ZERO),
            () -> transfer.putAllAndUnlock(Map.of("from", "v", "to", "v")),
            () -> kept.put("put", "v"),
            () -> kept.putAll(Map.of("a", "v", "b", "v")),
            () -> kept.get("loaded", key -> "v"),
            () -> kept.beginLoad("ticket").complete("v"),
            () -> kept.remove("removed"),
            () -> kept.remove("absent"),
            () -> kept.touch("touched", LONG),
            () ->
                kept.invoke(
                    "processed",
                    (entry, arguments) -> {
                      entry.setValue("v");
                      return null;
                    }));
    for (Future<?> call :
        calls.stream().map(each -> threads.submit(() -> assertUnknown(each))).toList()) {
      call.get();
    }
    assertUnknown(kept::clear);
    assertThatThrownBy(alive::get).hasMessageContaining("did not confirm a renewal");
    replica.thaw();
    eventually("the lock was given back", () -> cache.lock("granted", LONG, Duration.ZERO) != null);
  }

  @Test
  void readsLoadsAndOtherWritesPassALockThatWaits() throws Exception {
    LockingCache<String, String> cache = cache(patient);
    LockingCache<String, String> kept = kept(patient);
    cache.put("k", "old");
    replica.freeze();
    Future<?> lock = threads.submit(() -> cache.lock("locked", LONG, Duration.ZERO));
    eventually("the lock waits", () -> primary.cli("CLIENT", "LIST").contains("cmd=wait"));

    cache.put("k", "new");
    assertThat(cache.get("k")).isEqualTo("new");
    assertThat(cache.get("absent", key -> "loaded")).isEqualTo("loaded");
    assertThat(kept.get("k")).isNull();

    assertThat(lock).isNotDone();
    replica.thaw();
    lock.get();
  }

  @Test
  void aLockWhoseLeaseRanOutDuringTheWaitIsNotHandedOut() throws Exception {
    LockingCache<String, String> cache = cache(patient);
    replica.freeze();
    Future<?> first = threads.submit(() -> cache.lock("k", Duration.ofMillis(300), Duration.ZERO));
    eventually("the lock waits", () -> primary.cli("CLIENT", "LIST").contains("cmd=wait"));
    Future<?> second = threads.submit(() -> cache.lock("k", LONG, PATIENCE));
    Thread.sleep(400);

    replica.thaw();

    second.get();
    assertThatThrownBy(first::get).hasMessageContaining("the lock ended before");
  }

  @Test
  void aDeadReplicaIsWaitedForUntilItIsDownAndAgainOnceItIsBack() throws Exception {
    LockingCache<String, String> kept = kept(with(hasty, "replica-down-after", "1s"));
    kept.put("k", "v");

    replica.kill();
    eventually("writes go on", () -> kept.replace("k", "alone"));

    replica.restart();
    eventually("the replica is back", replica::isFollowing);
    long waits = calls("wait");
    eventually("writes wait for it", () -> kept.replace("k", "both") && calls("wait") > waits);
  }

  @Test
  void aDeposedPrimaryGrantsNoLockAndItsLastWritesAreMadeUpFor() throws Exception {
    LockingCache<String, String> cache = cache(with(patient, "replica-down-after", "1h"));
    cache.putAll(Map.of("removed", "old", "replaced", "old", "untouched", "old"));
    cache.lock("sync", LONG, Duration.ZERO);

    replica.cli("REPLICAOF", "NO", "ONE");
    address.leadTo(replica.port());
    cache.remove("removed");
    cache.put("replaced", "new");

    assertUnknown(() -> cache.lock("k", LONG, Duration.ZERO));
    assertThat(cache.getAll(Set.of("removed", "replaced", "untouched")))
        .isEqualTo(Map.of("untouched", "old"));
    assertThat(cache.lock("k", LONG, Duration.ZERO).value()).isNull();
  }

  @Test
  void aClearThatTheReplicaMissedIsMadeUpForInOtherJvmsToo() throws Exception {
    LockingCache<String, String> cache = cache(hasty);
    cache.put("k", "old");
    cache.lock("sync", LONG, Duration.ZERO);
    replica.cli("REPLICAOF", "NO", "ONE");
    cache.clear();
    LockingCache<String, String> other = cache(with(patient, "store", replica.address()));
    assertThat(other.get("k")).isEqualTo("old");

    address.leadTo(replica.port());
    primary.kill();

    eventually("the entry is dropped", () -> other.get("k") == null);
  }

  @Test
  void aNewPrimaryWhoseClockIsBehindRepeatsNoVersion() throws Exception {
    LockingCache<String, String> cache = cache(hasty);
    cache.lock("sync", LONG, Duration.ZERO);
    replica.cli("REPLICAOF", "NO", "ONE");
    long anHourAhead = (System.currentTimeMillis() + LONG.toMillis()) * 1000;
    primary.cli("HSET", prefix(hasty) + "state", "version", anHourAhead);
    cache.put("k", "lost");
    long lost = cache.getVersioned("k").version();
    assertThat(lost).isGreaterThan(anHourAhead);

    address.leadTo(replica.port());
    primary.kill();

    eventually("the new primary serves", () -> cache.get("k") == null);
    cache.put("k", "new");
    assertThat(cache.getVersioned("k").version()).isGreaterThan(lost);
  }

  @Test
  void writesAndTheSubscriptionLeaveADemotedPrimary() throws Exception {
    LockingCache<String, String> cache = cache(patient);
    cache.lock("locked", LONG, Duration.ZERO);
    assertThatThrownBy(() -> cache.lock("locked", LONG, Duration.ofMillis(50)))
        .isInstanceOf(EntryLockedException.class);
    eventually("it is subscribed", () -> !primary.cli("PUBSUB", "CHANNELS").isEmpty());

    address.leadTo(replica.port());
    primary.cli("FAILOVER");
    eventually("the primary is demoted", primary::isFollowing);

    cache.put("k", "v");
    assertThat(replica.cli("KEYS", "*")).contains(prefix(patient));
    eventually("it is subscribed anew", () -> !replica.cli("PUBSUB", "CHANNELS").isEmpty());
  }

  @Test
  void manyWritesShareAWaitWhichLeavesNoKeyAndNeedsNoMoreRights() {
    String rule =
        "ACL SETUSER app on >secret ~shop:* &shop:wake "
            + AccessTest.RIGHTS
            + " +info +publish +subscribe";
    primary.cli((Object[]) rule.split(" ", -1));
    String login = address.address().replace("//", "//app:secret@");
    LockingCache<String, String> kept =
        kept(with(with(patient, "store", login), "namespace", "shop"));
    kept.put("first", "v");
    long before = calls("wait");

    kept.putAll(IntStream.range(0, 1000).boxed().collect(toMap(i -> "k" + i, i -> "v")));

    assertThat(calls("wait") - before).isBetween(1L, 100L);
    assertThat(replica.cli("DBSIZE")).isEqualTo(primary.cli("DBSIZE"));
    assertThat(primary.cli("KEYS", "*wake*")).isEmpty();
    assertThat(primary.cli("ACL", "LOG")).isEmpty();
  }

  @Test
  void withNoReplicaNothingWaits() throws Exception {
    RedisServer alone = closing(RedisServer.start());
    incrementUnderLock(cache(alone.properties()), "k");
    assertThat(alone.cli("INFO", "commandstats")).doesNotContain("cmdstat_wait");
  }

  @Test
  void aServerThatRefusesWaitIsAskedForItsReplicasOffsets() {
    primary.cli("ACL", "SETUSER", "default", "-wait");
    kept(patient).put("k", "v");
    assertThat(replica.cli("DBSIZE")).isEqualTo(primary.cli("DBSIZE"));
  }

  private LockingCache<String, String> kept(Properties properties) {
    var settings = new LatchkeyConfiguration<String, String>().setEvictable(false);
    return LockingCache.of(manager(properties).createCache("kept", settings));
  }

  private long calls(String command) {
    String statistics = primary.cli("INFO", "commandstats");
    String field = "cmdstat_" + command + ":calls=";
    return statistics.contains(field)
        ? Long.parseLong(statistics.replaceFirst("(?s).*" + field + "(\\d+).*", "$1"))
        : 0;
  }

  private static void assertUnknown(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("made the change", "The outcome is unknown");
  }
}
