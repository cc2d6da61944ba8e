package dev.latchkey.internal.redis.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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

  /** {@code EPOCH:NUMBER k PREFIX KEY} is a whole invalidation, which needs no fetching. */
  static final String KEY = "k";

  /** {@code EPOCH:NUMBER s PREFIX} says that they have acknowledged all up to that number. */
  static final String SETTLED = "s";

  /**
   * Every manager of the namespace is sent each notice, so a script publishes few and short keys.
   */
  static final int MOST_KEYS = 8;

  static final int LONGEST_KEY = 1024;

  private final Map<String, NearGate> gates = new ConcurrentHashMap<>();

  /** Subscribes to nothing itself, since every open cache keeps the subscription going. */
  public NearNotices(Wakeups wakeups) {
    wakeups.onNotice(this::receive);
  }

  /** Starts to pass on a cache's notices. */
  public void add(Keyspace keyspace) {
    keyspace.partitions.forEach(
        each -> gates.put(Resp.text(each.prefix), keyspace.nearGates.of(each)));
  }

  /** Stops that. */
  public void remove(Keyspace keyspace) {
    keyspace.partitions.forEach(
        each -> gates.remove(Resp.text(each.prefix), keyspace.nearGates.of(each)));
  }

  private void receive(String notice) {
    String[] words = notice.split(" ", 4);
    NearGate gate = words.length < 3 ? null : gates.get(words[2]);
    if (gate == null) {
      return;
    }
    switch (words[1]) {
      case INVALIDATED -> gate.session().catchUpSoon();
      case KEY ->
          gate.session()
              .invalidated(epochIn(words[0]), numberIn(words[0]), words[3].getBytes(ISO_8859_1));
      case SETTLED -> gate.settled(epochIn(words[0]), numberIn(words[0]));
      default -> {}
    }
  }

  private static long epochIn(String word) {
    return Long.parseLong(word, 0, word.indexOf(':'), 10);
  }

  private static long numberIn(String word) {
    return Long.parseLong(word, word.indexOf(':') + 1, word.length(), 10);
  }
}
