package dev.latchkey.internal.redis.script;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The invalidations that are owed to one partition: some keys and tags, or a walk over all keys.
 * Each is owed until the server has confirmed it, and one that is added again meanwhile is applied
 * again.
 */
final class PartitionBacklog {
  private static final int BYTES_PER_KEY = 160;

  /** Compared by identity, which tells it from a later one for the same key. */
  private static final class Invalidation {
    final byte[] key;
    final byte[] classes;

    Invalidation(byte[] key, byte[] classes) {
      this.key = key;
      this.classes = classes;
    }
  }

  /** Places in the index, as {@code invalidate-all.lua} takes them. Both are 0 at first. */
  private record Walk(long from, long to) {}

  final Keyspace keyspace;
  final PartitionKeys partition;
  final NodeTasks.Job job;

  private final Map<ByteBuffer, Invalidation> keys = new ConcurrentHashMap<>();
  private final OwedTags<byte[]> tags = new OwedTags<>(TagWalks.START);
  private final AtomicReference<@Nullable Walk> walk = new AtomicReference<>();

  /** Without it, a second thread's copy of an invalidation could undo the first's next put. */
  private final Lock applying = new ReentrantLock(/* fair= */ true);

  @GuardedBy("this")
  private long bytes;

  PartitionBacklog(
      Keyspace keyspace,
      PartitionKeys partition,
      NodeTasks background,
      ToLongFunction<PartitionBacklog> turn) {
    this.job = background.add(partition.slot, () -> () -> turn.applyAsLong(this));
    this.keyspace = keyspace;
    this.partition = partition;
  }

  /** Adds a key, and returns by how much {@link #bytes} has grown. */
  synchronized long add(byte[] key, byte[] classes) {
    boolean isNew = keys.put(ByteBuffer.wrap(key), new Invalidation(key, classes)) == null;
    long added = isNew ? BYTES_PER_KEY + key.length + classes.length : 0;
    bytes += added;
    return added;
  }

  void addTag(String tag) {
    tags.add(tag, TagWalks.START);
  }

  /** Adds every key, and returns by how much {@link #bytes} has shrunk. */
  synchronized long addAll() {
    walk.set(new Walk(/* from= */ 0, /* to= */ 0));
    keys.clear();
    long freed = bytes;
    bytes = 0;
    return freed;
  }

  /** Returns about how much memory the keys took, counting those that have been applied. */
  synchronized long bytes() {
    return bytes;
  }

  /** Returns whether that key is owed, or with {@link Keyspace#NO_KEY} whether any is. */
  boolean owes(byte[] key) {
    // The keys come first, since addAll has set the walk before it clears them.
    return (key.length == 0 ? !keys.isEmpty() : keys.containsKey(ByteBuffer.wrap(key)))
        || walk.get() != null
        || !tags.isEmpty();
  }

  /**
   * Applies a batch, unless that key is no longer owed.
   *
   * @param first a key to put into the batch
   * @param ifContested runs if another release may have one of the keys under other bytes
   */
  void applyBatch(byte[] first, Runnable ifContested) {
    applying.lock();
    try {
      Walk step = walk.get();
      if (step != null) {
        walk.compareAndSet(step, take(step));
      } else if (!tags.isEmpty()) {
        applyTags();
      } else if (owes(first)) {
        applyKeys(first, ifContested);
      }
    } finally {
      applying.unlock();
    }
  }

  private void applyKeys(byte[] first, Runnable ifContested) {
    List<Invalidation> batch =
        Stream.concat(Stream.of(keys.get(ByteBuffer.wrap(first))), keys.values().stream())
            .filter(Objects::nonNull)
            .distinct()
            .limit(StoredFormat.BATCH)
            .toList();
    if (PendingReply.awaitAll(batch.stream().map(this::send).toList()).contains(true)) {
      ifContested.run();
    }
    batch.forEach(each -> keys.remove(ByteBuffer.wrap(each.key), each));
  }

  /** What is kept with each tag is the cursor of its walk. */
  private void applyTags() {
    List<OwedTags.Debt<byte[]>> batch = tags.some();
    List<byte[]> cursors =
        PendingReply.awaitAll(
            batch.stream()
                .map(
                    owed ->
                        TagWalks.removeUnattended(
                            keyspace, partition, owed.tag, owed.state, TagWalks.Remover.LATE))
                .toList());
    for (int i = 0; i < batch.size(); i++) {
      tags.advance(batch.get(i), cursors.get(i).length == 0 ? null : cursors.get(i));
    }
  }

  private PendingReply<Boolean> send(Invalidation invalidation) {
    PendingReply<ReplyReader> reply =
        keyspace.send(
            LuaScript.INVALIDATE,
            partition,
            invalidation.key,
            LuaScript.packWithTail(invalidation.classes, highestIssued()));
    return () -> {
      try {
        ReplyReader applied = reply.await();
        applied
            .receipt()
            .ifLost(
                invalidation.key.length,
                () ->
                    keyspace.backlog.add(
                        keyspace, partition, invalidation.key, invalidation.classes),
                InvalidationBacklog.addingAll(keyspace, partition));
        return applied.number() != 0;
      } catch (ErrorReplyException e) {
        if (!e.is("FORMAT")) {
          throw e;
        }
        // A later release wrote the entry, and this one will never be able to touch it.
        return false;
      }
    };
  }

  /** Takes a step of the walk, and returns the next, or null if that was the last. */
  private @Nullable Walk take(Walk step) {
    if (step.to() == 0) {
      keyspace.bulk.repairIndex(partition);
    }
    ReplyReader reply =
        keyspace
            .send(
                LuaScript.INVALIDATE_ALL,
                partition,
                Keyspace.NO_KEY,
                step.from(),
                step.to(),
                highestIssued())
            .await();
    reply.receipt().ifLost(InvalidationBacklog.addingAll(keyspace, partition));
    Walk next = new Walk(reply.number(), reply.number());
    return next.to() == 0 ? null : next;
  }

  /** A new primary whose clock is behind must not issue a lost write's version again. */
  private long highestIssued() {
    return keyspace.highestIssued.get(partition.number);
  }
}
