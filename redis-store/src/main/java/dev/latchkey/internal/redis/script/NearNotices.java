package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.Wakeups;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Hands the notices about near caches to a manager's open caches. They only save time: a session
 * that misses one learns at its next renewal, and a writer when it next asks.
 */
public final class NearNotices {
  /** {@code 0 i PREFIX} says that the sessions have something to fetch. */
  static final String INVALIDATED = "i";

  /** {@code EPOCH:NUMBER s PREFIX} says that they have acknowledged all up to that number. */
  static final String SETTLED = "s";

  private final Map<String, NearGate> gates = new ConcurrentHashMap<>();

  /** Subscribes to nothing itself, since every open cache keeps the subscription going. */
  public NearNotices(Wakeups wakeups) {
    wakeups.onNotice(this::receive);
  }

  /** Starts to pass on a cache's notices. */
  public void add(Keyspace keyspace) {
    keyspace.partitions.forEach(each -> gates.put(Resp.text(each.prefix), keyspace.nearGate(each)));
  }

  /** Stops that. */
  public void remove(Keyspace keyspace) {
    keyspace.partitions.forEach(
        each -> gates.remove(Resp.text(each.prefix), keyspace.nearGate(each)));
  }

  private void receive(String notice) {
    String[] words = notice.split(" ", 3);
    NearGate gate = words.length == 3 ? gates.get(words[2]) : null;
    if (gate != null && words[1].equals(INVALIDATED)) {
      gate.session().catchUpSoon();
    } else if (gate != null && words[1].equals(SETTLED)) {
      String[] numbers = words[0].split(":", 2);
      gate.settled(Long.parseLong(numbers[0]), Long.parseLong(numbers[1]));
    }
  }
}
