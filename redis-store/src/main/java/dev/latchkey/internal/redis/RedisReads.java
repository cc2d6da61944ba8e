package dev.latchkey.internal.redis;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.PlainReads;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The reads. Each is one round trip, and those without access expiry need no script. */
final class RedisReads<K, V> implements StoreReads<K, V> {
  private final CacheScripts<K, V> scripts;
  private final UnreadableEntries<V> unreadable;

  RedisReads(CacheScripts<K, V> scripts, UnreadableEntries<V> unreadable) {
    this.scripts = scripts;
    this.unreadable = unreadable;
  }

  @Override
  public @Nullable V get(K key, long onAccess) {
    StoredEntry<V> entry =
        sendScreened(scripts.encoding.encode(key), onAccess).await().orElse(null);
    return entry == null ? null : entry.value().unpack();
  }

  @Override
  public @Nullable StoredEntry<V> read(K key, long onAccess, long knownVersion) {
    EncodedKey encoded = scripts.encoding.encode(key);
    StoredEntry<V> entry = send(encoded, onAccess, knownVersion).await().orElse(null);
    if (entry != null && entry.version() == knownVersion) {
      return entry;
    }
    entry = unreadable.screen(encoded, entry);
    if (entry != null) {
      unreadable.rememberDecoded(encoded, entry.version());
    }
    return entry;
  }

  @Override
  public List<@Nullable StoredEntry<V>> readAll(List<K> keys, long onAccess) {
    return pipelined(keys, key -> sendScreened(scripts.encoding.encode(key), onAccess));
  }

  /** An evictable entry is there only if it can be decoded, so its value has to be fetched. */
  @Override
  public boolean contains(K key) {
    EncodedKey encoded = scripts.encoding.encode(key);
    if (!scripts.evictable) {
      return scripts.readHeader(encoded, Expiry.KEEP, /* onlyVersion= */ 0).isPresent();
    }
    StoredEntry<V> entry = PlainReads.read(scripts, encoded).await().orElse(null);
    return entry != null && !unreadable.isAbsent(encoded, entry);
  }

  @Override
  public long access(K key, long version, long onAccess) {
    StoredEntry<V> entry =
        scripts.readHeader(scripts.encoding.encode(key), onAccess, version).orElse(null);
    return entry != null && entry.version() == version ? entry.deadline() : 0;
  }

  @Override
  public Scan<K, V> scan() {
    return new IndexScan<>(scripts);
  }

  @Override
  public K detachKey(K key) {
    return scripts.encoding.copy(key);
  }

  /** Sends a request for each item, a batch at a time. An empty reply becomes null. */
  static <T, R> List<@Nullable R> pipelined(
      List<T> items, Function<T, PendingReply<Optional<R>>> request) {
    List<@Nullable R> replies = new ArrayList<>(items.size());
    for (int from = 0; from < items.size(); from += StoredFormat.BATCH) {
      List<PendingReply<Optional<R>>> batch = new ArrayList<>();
      for (T item : items.subList(from, Math.min(items.size(), from + StoredFormat.BATCH))) {
        batch.add(request.apply(item));
      }
      PendingReply.awaitAll(batch).forEach(reply -> replies.add(reply.orElse(null)));
    }
    return replies;
  }

  PendingReply<Optional<StoredEntry<V>>> sendScreened(EncodedKey key, long onAccess) {
    return send(key, onAccess, /* knownVersion= */ 0)
        .map(found -> Optional.ofNullable(unreadable.screen(key, found.orElse(null))));
  }

  private PendingReply<Optional<StoredEntry<V>>> send(
      EncodedKey encoded, long onAccess, long knownVersion) {
    return onAccess == Expiry.KEEP && knownVersion == 0
        ? PlainReads.read(scripts, encoded)
        : scripts.readEntry(encoded, onAccess, knownVersion);
  }
}
