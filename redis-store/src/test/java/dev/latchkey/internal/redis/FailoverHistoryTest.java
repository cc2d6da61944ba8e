package dev.latchkey.internal.redis;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.latchkey.internal.redis.FailoverHistory.CacheKey;
import dev.latchkey.internal.redis.FailoverHistory.Call;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two JVMs lock, put and remove while their primary is replaced, and their history is checked.
 *
 * <p>By default each fault is tried on one kind of servers. With {@code -Dfailovers=all} each is
 * tried on every kind, and the work goes on until the old primary has rejoined as a replica. A
 * kind's name in place of {@code all} chooses its three.
 */
@Timeout(240)
class FailoverHistoryTest extends Managers {
  private static final String CHOSEN = System.getProperty("failovers", "");

  enum Servers {
    ONE_REPLICA,
    TWO_REPLICAS,
    CLUSTER;

    Deployment start(Managers test) throws Exception {
      return switch (this) {
        case ONE_REPLICA -> Deployment.withSentinels(test, 1);
        case TWO_REPLICAS -> Deployment.withSentinels(test, 2);
        case CLUSTER -> Deployment.cluster(test);
      };
    }
  }

  enum Fault {
    PLANNED,
    FROZEN,
    KILLED
  }

  private final List<Path> histories = new ArrayList<>();

  static Stream<Arguments> failovers() {
    if (CHOSEN.isEmpty()) {
      return Stream.of(
          arguments(Servers.ONE_REPLICA, Fault.PLANNED),
          arguments(Servers.TWO_REPLICAS, Fault.FROZEN),
          arguments(Servers.CLUSTER, Fault.KILLED));
    }
    return everyFault(CHOSEN);
  }

  /** Returns each fault on that kind of servers, or on {@code all}. */
  static Stream<Arguments> everyFault(String kind) {
    return (kind.equals("all") ? Stream.of(Servers.values()) : Stream.of(Servers.valueOf(kind)))
        .flatMap(servers -> Stream.of(Fault.values()).map(fault -> arguments(servers, fault)));
  }

  @ParameterizedTest
  @MethodSource("failovers")
  void nothingThatWasAcknowledgedIsUndone(Servers servers, Fault fault, @TempDir Path folder)
      throws Exception {
    Deployment redis = servers.start(this);
    Properties properties = with(RedisServer.properties(redis.address()), "store-timeout", "1s");
    List<OtherJvm> jvms = List.of(start("a", properties, folder), start("b", properties, folder));
    awaitProgress();

    failOver(redis, fault);
    awaitProgress();
    if (!CHOSEN.isEmpty()) {
      if (fault == Fault.KILLED) {
        redis.primary().restart();
      }
      eventually("the old primary is a replica", redis.primary()::isFollowing);
      awaitProgress();
    }

    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < jvms.size(); i++) {
      jvms.get(i).proceed();
    }
    for (int i = 0; i < jvms.size(); i++) {
      jvms.get(i).expect("done");
      calls.addAll(FailoverHistory.read(histories.get(i)));
    }
    CacheManager manager = manager(with(properties, "store-timeout", "30s"));
    Map<String, LockingCache<String, String>> caches =
        FailoverWorkload.CACHES.stream()
            .collect(toMap(name -> name, name -> FailoverWorkload.open(manager, name)));
    System.out.printf(
        "%s, %s: %s%n",
        servers, fault, calls.stream().collect(groupingBy(Call::outcome, counting())));
    assertThat(FailoverHistory.violations(calls, key -> caches.get(key.cache()).get(key.name())))
        .isEmpty();
  }

  private OtherJvm start(String name, Properties properties, Path folder) throws IOException {
    Path history = Files.createFile(folder.resolve(name));
    histories.add(history);
    Properties its = (Properties) properties.clone();
    its.setProperty("workload.name", name);
    its.setProperty("workload.history", history.toString());
    return closing(new OtherJvm(FailoverWorkload.class, its));
  }

  /** On one machine a replica is hardly ever behind, so the heir loses its link first. */
  static void failOver(Deployment redis, Fault fault) throws Exception {
    if (fault == Fault.PLANNED) {
      redis.planFailover();
    } else {
      redis.heir().cutLink();
      Thread.sleep(400);
      if (fault == Fault.KILLED) {
        redis.primary().kill();
      } else {
        redis.primary().freeze();
      }
    }
    eventually("the heir is promoted", () -> redis.heir().cli("ROLE").startsWith("master"));
    if (fault == Fault.FROZEN) {
      redis.primary().thaw();
    }
    if (fault == Fault.PLANNED) {
      Thread.sleep(1500); // The sentinels may go on naming the old primary for a second.
    }
  }

  /** Waits until each JVM has again written every key and incremented every counter. */
  private void awaitProgress() throws Exception {
    List<Integer> before = new ArrayList<>();
    for (Path history : histories) {
      before.add(FailoverHistory.read(history).size());
    }
    for (int i = 0; i < histories.size(); i++) {
      Path history = histories.get(i);
      int from = before.get(i);
      eventually(
          "JVM " + history.getFileName() + " gets on",
          () -> {
            Thread.sleep(100);
            Stream<CacheKey> written =
                FailoverHistory.read(history).stream()
                    .skip(from)
                    .filter(call -> call.acknowledged() && !call.kind().equals("read"))
                    .map(Call::key);
            return written.distinct().count() == FailoverWorkload.KEYS;
          });
    }
  }
}
