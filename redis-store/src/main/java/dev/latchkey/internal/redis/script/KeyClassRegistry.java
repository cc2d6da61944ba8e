package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.codec.KeyFingerprint;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets releases that disagree on a key's class invalidate each other. Their keys have different
 * bytes, and neither can name the other's entry. So a put or removal evicts all the entries whose
 * keys have that class with another fingerprint, and outdates their loads.
 *
 * <p>A write runs in one partition, and must learn there whether any partition has such entries.
 * Each therefore lists the fingerprints of the whole cache. A release first <b>announces</b> its
 * own everywhere, and then <b>confirms</b> it everywhere; a partition takes no write before that.
 * While there is only one fingerprint, a write costs no more than a look at that list.
 *
 * <p>A confirmation is a lease, so that a release that has gone stops costing anything: once its
 * fingerprint has lapsed in every partition and its entries are evicted, it is <b>forgotten</b>.
 *
 * <p>A cache that is not evictable may lose no entry, and takes no part in this.
 */
public final class KeyClassRegistry {
  /**
   * The reply of {@code announce-class.lua}.
   *
   * @param isNew whether the fingerprint was never confirmed in that partition
   * @param age the microseconds since another fingerprint's last put or removal there
   */
  private record Announced(boolean isNew, long age, Set<Long> fingerprints) {}

  /** The reply of {@code drop-class.lua}, in which an end of 0 says that the walk is over. */
  private record Walk(PartitionKeys partition, long end, Set<Long> lapsed) {}

  private final Keyspace keyspace;
  private final ScriptRunner<?, ?> runner;
  private final boolean evictable;

  KeyClassRegistry(Keyspace keyspace, ScriptRunner<?, ?> runner, boolean evictable) {
    this.keyspace = keyspace;
    this.runner = runner;
    this.evictable = evictable;
  }

  /** Registers the classes in a key, after a script has answered {@code UNREGISTERED}. */
  public void register(EncodedKey key) {
    key.fingerprints.forEach(own -> registerClass(own.bytes(), key.partition));
  }

  /** Invalidates other releases' entries, after the keys' replies said {@code contested}. */
  public void dropOtherReleases(Collection<EncodedKey> keys) {
    keys.stream()
        .flatMap(key -> key.fingerprints.stream())
        .distinct()
        .forEach(own -> dropOthers(own.bytes()));
  }

  /** Returns the classes in a key, as {@code readClasses} in Lua takes them. */
  byte[] argumentFor(EncodedKey key) {
    if (!evictable || key.fingerprints.isEmpty()) {
      return Keyspace.NO_KEY;
    }
    List<byte[]> classes = key.fingerprints.stream().map(KeyFingerprint::bytes).toList();
    var packed =
        ByteBuffer.allocate(classes.stream().mapToInt(each -> Integer.BYTES + each.length).sum());
    classes.forEach(each -> packed.putInt(each.length - Long.BYTES).put(each));
    return packed.array();
  }

  private void registerClass(byte[] own, PartitionKeys needed) {
    Map<PartitionKeys, Announced> replies = announce(own, needed);
    Set<Long> all = new HashSet<>();
    replies.values().forEach(reply -> all.addAll(reply.fingerprints()));
    PendingReply.awaitAll(
        replies.keySet().stream()
            .map(
                partition ->
                    runner.send(
                        LuaScript.CONFIRM_CLASS,
                        partition,
                        own,
                        LuaScript.packWithTail(pack(all), missedElsewhere(partition, replies))))
            .toList());
  }

  /**
   * A fingerprint that has been confirmed was announced everywhere before that. So renewing its
   * lease can do without a node that is away, and the others go on taking writes.
   */
  private Map<PartitionKeys, Announced> announce(byte[] own, PartitionKeys needed) {
    List<PendingReply<ReplyReader>> pending =
        keyspace.partitions.stream()
            .map(each -> runner.send(LuaScript.ANNOUNCE_CLASS, each, own, LuaScript.pack()))
            .toList();
    Map<PartitionKeys, Announced> replies = new HashMap<>();
    FailureCollector failures = new FailureCollector();
    for (PartitionKeys partition : keyspace.partitions) {
      failures.attempt(
          () -> {
            ReplyReader reply = pending.get(partition.number).await();
            replies.put(partition, new Announced(reply.number() != 0, reply.number(), read(reply)));
          });
    }
    if (!replies.containsKey(needed) || replies.values().stream().anyMatch(Announced::isNew)) {
      failures.throwFirst();
    }
    return replies;
  }

  /**
   * Returns how long ago another release made a put or removal that did not know of this one, and
   * so did not come to this partition. It is an age because servers do not share a clock.
   */
  private static long missedElsewhere(
      PartitionKeys partition, Map<PartitionKeys, Announced> replies) {
    long age = StoredFormat.NEVER;
    for (Map.Entry<PartitionKeys, Announced> reply : replies.entrySet()) {
      if (reply.getKey().number != partition.number) {
        age = Math.min(age, reply.getValue().age());
      }
    }
    return replies.values().stream().anyMatch(Announced::isNew) ? age : StoredFormat.NEVER;
  }

  private void dropOthers(byte[] own) {
    List<Walk> walks = keyspace.everywhere(partition -> walk(partition, own, /* end= */ 0));
    Set<Long> lapsed = new HashSet<>(walks.get(0).lapsed());
    while (!walks.isEmpty()) {
      walks.forEach(walk -> lapsed.retainAll(walk.lapsed()));
      walks =
          PendingReply.awaitAll(
              walks.stream()
                  .filter(walk -> walk.end() != 0)
                  .map(walk -> walk(walk.partition(), own, walk.end()))
                  .toList());
    }
    if (!lapsed.isEmpty()) {
      keyspace.everywhere(
          partition -> runner.send(LuaScript.FORGET_CLASS, partition, own, pack(lapsed)));
    }
  }

  private PendingReply<Walk> walk(PartitionKeys partition, byte[] own, long end) {
    return runner
        .send(LuaScript.DROP_CLASS, partition, own, LuaScript.pack(end))
        .map(reply -> new Walk(partition, reply.number(), read(reply)));
  }

  private static Set<Long> read(ReplyReader reply) {
    return reply.list().stream()
        .map(fingerprint -> ByteBuffer.wrap((byte[]) fingerprint).getLong())
        .collect(Collectors.toSet());
  }

  private static byte[] pack(Set<Long> fingerprints) {
    ByteBuffer packed = ByteBuffer.allocate(fingerprints.size() * Long.BYTES);
    fingerprints.forEach(packed::putLong);
    return packed.array();
  }
}
