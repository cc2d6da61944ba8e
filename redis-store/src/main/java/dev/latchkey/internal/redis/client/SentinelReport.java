package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.ThrottledLog;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What one sentinel says of a primary.
 *
 * @param promotable how many of its replicas could take its place, if the sentinel tells
 * @param cutOff whether it takes a replica for down, but has not heard from most sentinels since
 */
record SentinelReport(Endpoint primary, OptionalInt promotable, boolean cutOff) {
  private static final ThrottledLog REFUSALS = new ThrottledLog(SentinelReport.class, WARNING);

  /** Sentinel promotes no replica whose link has been down for this many times down-after. */
  private static final int LINK_DOWN_FACTOR = 10;

  /** Sends {@code SENTINEL}, a subcommand and the primary's name. */
  interface Sentinel {
    @Nullable Object ask(String subcommand) throws IOException;
  }

  /**
   * Asks. A sentinel that is cut off together with the primary takes the replicas for down, while
   * the others promote one. So its verdict counts only once a majority has answered it since.
   */
  static SentinelReport of(Sentinel sentinel, String name) throws IOException {
    // Replicas come first: a failover in between must not pair the old primary with the new list.
    List<Map<String, String>> replicas = instances(sentinel, "REPLICAS");
    List<?> address = Resp.list(sentinel.ask("GET-MASTER-ADDR-BY-NAME"));
    if (address.isEmpty()) {
      throw new RedisConnection.Misconfigured("the sentinel knows no primary named '" + name + "'");
    }
    Endpoint primary = new Endpoint(Resp.text(address.get(0)), (int) Resp.number(address.get(1)));
    if (replicas == null) {
      return withoutReplicas(primary);
    }
    List<Map<String, String>> candidates =
        replicas.stream().filter(replica -> isCandidate(replica, primary)).toList();
    List<Long> verdicts =
        candidates.stream().map(SentinelReport::millisDown).filter(age -> age >= 0).toList();
    List<Map<String, String>> others =
        verdicts.isEmpty() ? List.of() : instances(sentinel, "SENTINELS");
    if (others == null) {
      return withoutReplicas(primary);
    }
    int down = (int) verdicts.stream().filter(age -> majorityAnsweredWithin(age, others)).count();
    return new SentinelReport(
        primary, OptionalInt.of(candidates.size() - down), down < verdicts.size());
  }

  private static SentinelReport withoutReplicas(Endpoint primary) {
    REFUSALS.log(
        "The sentinel refuses SENTINEL REPLICAS or SENTINEL SENTINELS, so a dead replica is waited"
            + " for until it has been silent for replica-down-after. Allow those commands.");
    return new SentinelReport(primary, OptionalInt.empty(), /* cutOff= */ false);
  }

  /**
   * Right after a failover the list has the new primary, and then the old one, which is no replica
   * until it has been seen to follow. Nor is one that has never had a link.
   */
  private static boolean isCandidate(Map<String, String> replica, Endpoint primary) {
    return !primary.equals(
            new Endpoint(replica.getOrDefault("ip", ""), (int) number(replica, "port")))
        && number(replica, "slave-priority") != 0
        && number(replica, "master-port") != 0
        && number(replica, "master-link-down-time") >= 0;
  }

  /** Returns for how long the sentinel has ruled a replica out, or a negative number. */
  private static long millisDown(Map<String, String> replica) {
    long unlinked =
        number(replica, "master-link-down-time")
            - LINK_DOWN_FACTOR * number(replica, "down-after-milliseconds");
    return Math.max(
        unlinked, replica.containsKey("s-down-time") ? number(replica, "s-down-time") : -1);
  }

  private static boolean majorityAnsweredWithin(long millis, List<Map<String, String>> others) {
    long answered =
        others.stream().filter(other -> number(other, "last-ok-ping-reply") < millis).count();
    return 2 * (answered + 1) > others.size() + 1;
  }

  /** Returns the fields of each instance in a list, or null if the user may not ask for it. */
  private static @Nullable List<Map<String, String>> instances(Sentinel sentinel, String list)
      throws IOException {
    try {
      return Resp.list(sentinel.ask(list)).stream().map(SentinelReport::fields).toList();
    } catch (IOException e) {
      // An unknown name or a wrong password is reported when the address is asked for.
      if (!(e instanceof RedisConnection.Misconfigured)
          && !String.valueOf(e.getMessage()).startsWith("ERR")) {
        throw e;
      }
      return null;
    }
  }

  private static Map<String, String> fields(@Nullable Object reply) {
    List<?> words = Resp.list(reply);
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < words.size(); i += 2) {
      fields.put(Resp.text(words.get(i)), Resp.text(words.get(i + 1)));
    }
    return fields;
  }

  private static long number(Map<String, String> instance, String field) {
    return Long.parseLong(instance.getOrDefault(field, "0"));
  }
}
