package dev.latchkey.internal.redis;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.claims.RedisWaits;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.PendingInvalidations;
import dev.latchkey.internal.redis.script.TagScripts;
import dev.latchkey.internal.redis.script.TagWalks;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.RemovalPass;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The calls about tags. Each step takes a batch from all partitions at once. */
final class RedisTags<K, V> implements StoreTags<K, V> {
  private final CacheScripts<K, V> cache;
  private final TagScripts<K, V> scripts;
  private final RedisWrites<K, V> writes;
  private final RedisWaits<V> waits;

  RedisTags(CacheScripts<K, V> cache, RedisWrites<K, V> writes, RedisWaits<V> waits) {
    this.cache = cache;
    this.scripts = new TagScripts<>(cache);
    this.writes = writes;
    this.waits = waits;
  }

  @Override
  public @Nullable Set<String> of(K key, long version) {
    return scripts.tagsOf(cache.encoding.encode(key), version);
  }

  @Override
  public List<Map.Entry<K, StoredEntry<V>>> withAll(Set<String> tags) {
    List<Map.Entry<K, StoredEntry<V>>> entries = new ArrayList<>();
    for (var walks = new TagWalks(cache.keyspace); !walks.areOver(); ) {
      walks.step(
          (partition, cursor) ->
              scripts.find(
                  partition, tags, cursor, found -> IndexScan.decodeInto(entries, found, cache)));
    }
    return entries;
  }

  @Override
  public RemovalPass<K, V> remove(String tag, boolean leaveEntries) {
    return new TagRemoval(tag, leaveEntries ? TagWalks.Remover.WITH_WRITER : TagWalks.Remover.OPEN);
  }

  /**
   * A partition that fails is given up, and fails the pass at its end, so that the others go on.
   */
  private final class TagRemoval implements RemovalPass<K, V> {
    private final FailureCollector failures = new FailureCollector();
    private final TagWalks walks = new TagWalks(cache.keyspace);
    private final List<EncodedKey> left = new ArrayList<>();
    private final String tag;
    private final TagWalks.Remover remover;
    private int removed;

    TagRemoval(String tag, TagWalks.Remover remover) {
      this.tag = tag;
      this.remover = remover;
    }

    @Override
    public @Nullable Batch<K> next(ChangeSink<K, V> sink) {
      if (walks.areOver()) {
        failures.throwFirst();
        return null;
      }
      removed = 0;
      left.clear();
      failures.attempt(() -> walks.step((partition, cursor) -> send(partition, cursor, sink)));
      return writes.batchOf(removed, left, failures, sink);
    }

    @Override
    public int deleteLeft(IntSupplier deletion) {
      return PendingInvalidations.orElse(
          deletion::getAsInt,
          () -> cache.keyspace.partitions.forEach(each -> cache.invalidations.addTag(each, tag)));
    }

    private PendingReply<byte[]> send(
        PartitionKeys partition, byte[] cursor, ChangeSink<K, V> sink) {
      return PendingInvalidations.sendOrElse(
              () -> scripts.remove(partition, tag, cursor, remover, waits.owner(), sink),
              () -> cache.invalidations.addTag(partition, tag))
          .map(
              done -> {
                removed += done.removed;
                left.addAll(done.left);
                return done.cursor;
              });
    }
  }
}
