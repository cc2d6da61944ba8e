package dev.latchkey.internal.redis;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.near.NearSessions;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.NearScripts;
import dev.latchkey.internal.redis.script.NearScripts.MarkedRead;
import dev.latchkey.store.NearClock;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.StoredEntry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The reads of a cache that this JVM keeps near. Without a lease they are ordinary ones. */
final class RedisNearSource<K, V> implements NearSource<K, V> {
  /** As good as never, and far from the overflow of a sum of moments. */
  private static final long LONGEST_NANOS = DAYS.toNanos(50 * 365);

  final NearSessions<K> sessions;

  private final ThrottledLog unkept = new ThrottledLog(RedisNearSource.class, WARNING);
  private final CacheScripts<K, V> scripts;
  private final NearScripts<K, V> near;
  private final RedisReads<K, V> reads;
  private final UnreadableEntries<V> unreadable;

  RedisNearSource(
      RedisBackend backend,
      CacheScripts<K, V> scripts,
      RedisReads<K, V> reads,
      UnreadableEntries<V> unreadable) {
    this.scripts = scripts;
    this.near = new NearScripts<>(scripts);
    this.reads = reads;
    this.unreadable = unreadable;
    this.sessions = new NearSessions<>(scripts.keyspace, near, backend.nearContext);
  }

  @Override
  public void invalidateIn(Copies<K> copies) {
    sessions.invalidateIn(copies);
  }

  @Override
  public List<@Nullable Fill<K, V>> fill(List<K> keys, long onAccess) {
    return RedisReads.pipelined(keys, key -> send(key, onAccess));
  }

  @Override
  public void extend(Map<K, Long> moments) {
    RedisReads.pipelined(
        List.copyOf(moments.entrySet()),
        hit -> {
          long lifetime = Math.max(0, hit.getValue() - NearClock.SYSTEM.now());
          return near.extend(scripts.encoding.encode(hit.getKey()), lifetime).map(Optional::of);
        });
  }

  private PendingReply<Optional<Fill<K, V>>> send(K key, long onAccess) {
    EncodedKey encoded = scripts.encoding.encode(key);
    long sentAt = NearClock.SYSTEM.now();
    NearLease lease = sessions.leaseAt(encoded.partition, sentAt);
    K kept = lease == null ? null : keyToKeep(key, encoded);
    if (lease == null || kept == null) {
      return reads
          .sendScreened(encoded, onAccess)
          .map(found -> found.map(entry -> new Fill<>(entry, /* terms= */ null)));
    }
    return near.read(encoded, onAccess)
        .map(
            found ->
                found
                    .filter(read -> screen(encoded, read.entry()))
                    .map(read -> new Fill<>(read.entry(), terms(kept, lease, sentAt, read))));
  }

  /** An invalidation has a key's bytes, and finds only a copy whose key they decode to. */
  private @Nullable K keyToKeep(K key, EncodedKey encoded) {
    K decoded = scripts.encoding.decodeQuietly(encoded);
    if (decoded == null || !key.equals(decoded) || key.hashCode() != decoded.hashCode()) {
      unkept.log(
          scripts.keyspace.errors.aboutCache(
              "the near cache does not keep a key of "
                  + key.getClass().getTypeName()
                  + ", since its bytes do not decode to an equal key. Check its equals and"
                  + " hashCode, and any key-codec."));
      return null;
    }
    // A caller that uses one string over and over then finds its copy without comparing text.
    return key instanceof String ? key : decoded;
  }

  private boolean screen(EncodedKey key, StoredEntry<V> entry) {
    boolean readable = unreadable.screen(key, entry) != null;
    if (readable) {
      unreadable.rememberDecoded(key, entry.version());
    }
    return readable;
  }

  private @Nullable Terms<K> terms(K key, NearLease lease, long sentAt, MarkedRead<V> read) {
    long left = Math.min(read.entry().deadline() - read.serverTime(), LONGEST_NANOS);
    long expiresAt = sentAt + left - MICROSECONDS.toNanos(ServerClock.driftMicros(left));
    return read.marked() ? new Terms<>(key, lease, expiresAt, read.fixed(), read.ceiling()) : null;
  }
}
