package dev.latchkey.internal.redis.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a server says in {@code INFO replication}.
 *
 * @param history names the sequence of writes that the server has, and changes with a promotion
 * @param replicating false until the first replica attaches, at which the history gets a new name
 * @param offset how far the history has come
 * @param online the replicas that follow it
 * @param copying how many more are still taking a full copy
 */
record ReplicationInfo(
    boolean primary,
    String history,
    boolean replicating,
    long offset,
    List<Replica> online,
    int copying) {

  /** Stands in for a server that refuses to say. */
  static final ReplicationInfo HIDDEN = parse("");

  /** How much of the history a replica has confirmed, and how many seconds ago. */
  record Replica(long offset, long silentSeconds) {}

  /** Managed services leave fields out, and whatever is missing proves nothing. */
  static ReplicationInfo parse(String text) {
    Map<String, String> server = fields(text, "\n", ":");
    List<Replica> online = new ArrayList<>();
    int listed = 0;
    for (; server.containsKey("slave" + listed); listed++) {
      Map<String, String> replica = fields(server.getOrDefault("slave" + listed, ""), ",", "=");
      if ("online".equals(replica.get("state"))) {
        online.add(new Replica(number(replica, "offset", -1), number(replica, "lag", 0)));
      }
    }
    return new ReplicationInfo(
        !"slave".equals(server.get("role")),
        server.getOrDefault("master_replid", ""),
        !"0".equals(server.get("repl_backlog_active")),
        number(server, "master_repl_offset", Long.MAX_VALUE),
        online,
        listed - online.size());
  }

  /** Returns how many replicas have confirmed the history up to there. */
  long replicasAt(long wanted) {
    return online.stream().filter(replica -> replica.offset() >= wanted).count();
  }

  /** Returns false if the two are known to describe different histories. */
  boolean sharesHistoryWith(ReplicationInfo other) {
    return history.equals(other.history) || history.isEmpty() || other.history.isEmpty();
  }

  private static Map<String, String> fields(String text, String between, String within) {
    Map<String, String> fields = new HashMap<>();
    for (String field : text.split(between, -1)) {
      int at = field.indexOf(within);
      if (at > 0) {
        fields.put(field.substring(0, at), field.substring(at + 1).strip());
      }
    }
    return fields;
  }

  private static long number(Map<String, String> fields, String name, long otherwise) {
    try {
      return Long.parseLong(fields.getOrDefault(name, ""));
    } catch (NumberFormatException missing) {
      return otherwise;
    }
  }
}
