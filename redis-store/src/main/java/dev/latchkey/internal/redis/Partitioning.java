package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.script.PartitionKeys;
import java.net.URLEncoder;
import java.util.List;

/**
 * Divides a cache into partitions, and names them. A cache has one, or in a cluster sixteen: one in
 * each sixteenth of the slots.
 */
final class Partitioning {
  static final int IN_A_CLUSTER = 16;
  private static final int SLOTS_EACH = 16384 / IN_A_CLUSTER;

  private Partitioning() {}

  static List<PartitionKeys> allOf(String namespace, String cacheName, boolean clustered) {
    String start = escape(namespace) + ":{" + escape(cacheName) + ":";
    if (!clustered) {
      return List.of(new PartitionKeys(0, start + "all}:"));
    }
    PartitionKeys[] partitions = new PartitionKeys[IN_A_CLUSTER];
    for (int tag = 0, found = 0; found < IN_A_CLUSTER; tag++) {
      String prefix = start + tag + "}:";
      int number = RedisTransport.slotOf(prefix) / SLOTS_EACH;
      if (partitions[number] == null) {
        partitions[number] = new PartitionKeys(number, prefix);
        found++;
      }
    }
    return List.of(partitions);
  }

  /** Returns the channel on which the scripts of a namespace wake waiters. */
  static String channel(String namespace) {
    return escape(namespace) + ":wake";
  }

  /** Returns the Redis key that lists a namespace's caches. */
  static String cacheNames(String namespace) {
    return escape(namespace) + ":caches";
  }

  /**
   * Returns the keys of the list of a namespace's caches that have tags. No cache has their prefix.
   */
  static PartitionKeys taggedCaches(String namespace) {
    return new PartitionKeys(0, escape(namespace) + ":{tags}:");
  }

  /** Escapes the characters that have a meaning in a hash tag, a pattern or a key's name. */
  private static String escape(String text) {
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException(
          "The name '"
              + text
              + "' has half a surrogate pair, so Redis could confuse it with another.");
    }
    return URLEncoder.encode(text, UTF_8).replace("*", "%2A");
  }
}
