package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps one open cache among the {@link TaggedCaches}, from its first write with tags on. */
public final class TagListing {
  /** The list can be lost without the cache, if it is evicted or another node has it. */
  private static final long CHECK_NANOS = SECONDS.toNanos(5);

  /**
   * The reply to adding the cache.
   *
   * @param removalTime that of the last removal that missed the cache, by the list's server
   * @param removalAge how many microseconds ago that was, or never
   */
  private record Added(boolean wasMissing, long removalTime, long removalAge) {}

  private final AtomicBoolean checking = new AtomicBoolean();
  private final TaggedCaches list;
  private final Keyspace cache;
  private final NodeTasks tasks;

  TagListing(TaggedCaches list, Keyspace cache, NodeTasks tasks) {
    this.list = list;
    this.cache = cache;
    this.tasks = tasks;
  }

  /** Lists the cache, for a partition that refuses tags until it knows of that. */
  void allowTags(PartitionKeys partition) {
    Added added = add().await();
    long time = list.isOnServerOf(partition) ? added.removalTime() : 0;
    cache.send(LuaScript.ALLOW_TAGS, partition, Keyspace.NO_KEY, time, added.removalAge()).await();
  }

  /** Starts to check the listing in the background, unless that has begun. */
  void keepUp() {
    if (!checking.get() && !checking.getAndSet(true)) {
      tasks.add(list.slot(), this::check).runWithin(CHECK_NANOS);
    }
  }

  private PendingReply<Long> check() {
    if (cache.isClosed()) {
      return () -> NodeTasks.IDLE;
    }
    return add()
        .map(
            added -> {
              if (added.wasMissing() && added.removalAge() != StoredFormat.NEVER) {
                TaggedCaches.owe(cache, TagWalks.ANY_TAG);
              }
              return CHECK_NANOS;
            });
  }

  private PendingReply<Added> add() {
    return list.send(TaggedCaches.Step.ADD, Resp.bytes(cache.errors.cacheName()))
        .map(reply -> new Added(reply.number() != 0, reply.number(), reply.number()));
  }
}
