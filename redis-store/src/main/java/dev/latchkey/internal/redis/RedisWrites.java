package dev.latchkey.internal.redis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.claims.OwnLocks;
import dev.latchkey.internal.redis.claims.RedisWaits;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.PendingInvalidations;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Packed;
import dev.latchkey.store.RemovalPass;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The writes. Each is one script, which is repeated while a hold is in its way, or it has a
 * question for this JVM.
 */
final class RedisWrites<K, V> implements StoreWrites<K, V> {
  private final CacheScripts<K, V> scripts;
  private final RedisWaits<V> waits;
  private final OwnLocks ownLocks;
  private final UnreadableEntries<V> unreadable;

  RedisWrites(
      CacheScripts<K, V> scripts,
      RedisWaits<V> waits,
      OwnLocks ownLocks,
      UnreadableEntries<V> unreadable) {
    this.scripts = scripts;
    this.waits = waits;
    this.ownLocks = ownLocks;
    this.unreadable = unreadable;
  }

  @Override
  public Packed<V> pack(V value) {
    return scripts.encoding.pack(value);
  }

  @Override
  public Outcome<V> write(K key, Write<V> write, ChangeSink<K, V> sink) {
    EncodedKey encoded = scripts.encoding.encode(key);
    return PendingInvalidations.orElse(
        () -> writeEncoded(encoded, write, sink), () -> scripts.invalidations.add(encoded, write));
  }

  /** Keys are encoded first, so that one that cannot be stored fails the call before any write. */
  @Override
  public List<Outcome<V>> writeAll(List<K> keys, List<Write<V>> writes, ChangeSink<K, V> sink) {
    List<EncodedKey> encoded = keys.stream().map(scripts.encoding::encode).toList();
    return scripts.keyspace.outage().isPresent()
        ? writeAllByNode(encoded, writes, sink)
        : writeAllOrInvalidate(encoded, writes, sink);
  }

  @Override
  public Outcome<V> touch(K key, long version, long lifetime) {
    EncodedKey encoded = scripts.encoding.encode(key);
    KeyReply<V> reply =
        waits.pastHolds(
            encoded, /* token= */ 0, owner -> scripts.touch(encoded, version, lifetime, owner));
    if (UnreadableEntries.foundNothingReadable(reply)) {
      scripts.evictUnreadable(encoded, requireNonNull(reply.found()).version());
      return Outcome.unchanged(Outcome.Status.UNMET, /* found= */ false, null);
    }
    scripts.failover.afterChange(encoded, /* token= */ 0, reply);
    return outcome(reply, /* withPrevious= */ false);
  }

  @Override
  public RemovalPass<K, V> removeAll(boolean leaveEntries) {
    return new PartitionRemoval(leaveEntries);
  }

  @Override
  public void clear() {
    PendingInvalidations.runOrElse(
        () -> scripts.keyspace.bulk.clear(scripts.failover::afterBulkChange),
        scripts.invalidations::addAll);
    scripts.keyspace.wakeups().wakeAll();
  }

  /** Ends a step of a pass: decodes the keys that its script has left, and deletes the others. */
  RemovalPass.Batch<K> batchOf(
      int removed, List<EncodedKey> encodedLeft, FailureCollector failures, ChangeSink<K, V> sink) {
    List<K> left = new ArrayList<>();
    List<EncodedKey> undecodable = new ArrayList<>();
    for (EncodedKey encoded : encodedLeft) {
      K key = scripts.encoding.decode(encoded);
      if (key == null) {
        undecodable.add(encoded);
      } else {
        left.add(key);
      }
    }
    // One of these that stays busy fails the pass at its end, so that the other keys still go.
    List<Outcome<V>> outcomes = new ArrayList<>();
    List<Write<V>> deletes = Collections.nCopies(undecodable.size(), Write.delete());
    failures.attempt(() -> outcomes.addAll(writeAllEncoded(undecodable, deletes, sink)));
    return new RemovalPass.Batch<>(
        removed + (int) outcomes.stream().filter(Outcome::isDone).count(),
        left,
        outcomes.stream().mapToLong(Outcome::remainingLease).max().orElse(0));
  }

  private Outcome<V> writeEncoded(EncodedKey key, Write<V> write, ChangeSink<K, V> sink) {
    long checked = unreadable.wasDecoded(key, write.version()) ? write.version() : 0;
    boolean narrowed = false;
    while (true) {
      KeyReply<V> reply = attempt(key, write, checked, narrowed, sink);
      switch (reply.status()) {
        case UNREGISTERED -> scripts.keyClasses.register(key);
        case UNSURE -> {
          scripts.keyspace.narrowWatch(
              requireNonNull(write.watch()), key.partition, reply.changedAt());
          narrowed = true;
        }
        case UNCHECKED -> {
          checked = unreadable.check(reply);
          if (checked > 0 && !write.accepts(checked)) {
            scripts.failover.afterWrite(key, write, reply);
            return Outcome.unchanged(
                Outcome.Status.UNMET,
                /* found= */ true,
                write.returnsPrevious() ? reply.found() : null);
          }
        }
        default -> {
          ownLocks.note(key, write.token(), reply);
          if (reply.contested()) {
            scripts.keyClasses.dropOtherReleases(List.of(key));
          }
          scripts.failover.afterWrite(key, write, reply);
          return outcome(reply, write.returnsPrevious());
        }
      }
    }
  }

  private KeyReply<V> attempt(
      EncodedKey key, Write<V> write, long checked, boolean narrowed, ChangeSink<K, V> sink) {
    return waits.pastHolds(
        key,
        write.token(),
        owner -> scripts.write(key, write, checked, narrowed, owner, sink).await());
  }

  /** Lets the nodes of a cluster that are there have their writes, though another is away. */
  private List<Outcome<V>> writeAllByNode(
      List<EncodedKey> keys, List<Write<V>> writes, ChangeSink<K, V> sink) {
    Map<Integer, Outcome<V>> outcomes = new TreeMap<>();
    FailureCollector failures = new FailureCollector();
    for (List<Integer> some :
        IntStream.range(0, keys.size())
            .boxed()
            .collect(groupingBy(i -> scripts.keyspace.nodeOf(keys.get(i).partition)))
            .values()) {
      failures.attempt(
          () -> {
            Iterator<Integer> index = some.iterator();
            writeAllOrInvalidate(
                    some.stream().map(keys::get).toList(),
                    some.stream().map(writes::get).toList(),
                    sink)
                .forEach(outcome -> outcomes.put(index.next(), outcome));
          });
    }
    failures.throwFirst();
    return List.copyOf(outcomes.values());
  }

  private List<Outcome<V>> writeAllOrInvalidate(
      List<EncodedKey> keys, List<Write<V>> writes, ChangeSink<K, V> sink) {
    return PendingInvalidations.orElse(
        () -> writeAllEncoded(keys, writes, sink), () -> keys.forEach(scripts.invalidations::add));
  }

  /** Pipelines the writes, and then repeats one by one those that were not decided. */
  private List<Outcome<V>> writeAllEncoded(
      List<EncodedKey> keys, List<Write<V>> writes, ChangeSink<K, V> sink) {
    List<KeyReply<V>> replies = new ArrayList<>(keys.size());
    while (replies.size() < keys.size()) {
      int from = replies.size();
      List<PendingReply<KeyReply<V>>> batch = new ArrayList<>();
      long bytes = 0;
      for (int i = from;
          i < keys.size() && batch.size() < StoredFormat.BATCH && bytes < StoredFormat.BATCH_BYTES;
          i++) {
        Write<V> write = writes.get(i);
        batch.add(scripts.write(keys.get(i), write, waits.owner(), sink));
        bytes += write.value() == null ? 0 : write.value().weight();
      }
      replies.addAll(PendingReply.awaitAll(batch));
      followUpOnKeyClasses(
          keys.subList(from, replies.size()), replies.subList(from, replies.size()));
      for (int i = from; i < replies.size(); i++) {
        scripts.failover.afterWrite(keys.get(i), writes.get(i), replies.get(i));
      }
    }
    List<Outcome<V>> outcomes = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      outcomes.add(
          switch (replies.get(i).status()) {
            case BUSY, REENTERED, UNSURE, UNCHECKED, UNREGISTERED ->
                writeEncoded(keys.get(i), writes.get(i), sink);
            default -> outcome(replies.get(i), writes.get(i).returnsPrevious());
          });
    }
    return outcomes;
  }

  /** Invalidates other releases once for a batch, and registers a class before the next. */
  private void followUpOnKeyClasses(List<EncodedKey> keys, List<KeyReply<V>> replies) {
    List<EncodedKey> contested = new ArrayList<>();
    EncodedKey unregistered = null;
    for (int i = 0; i < keys.size(); i++) {
      if (replies.get(i).contested()) {
        contested.add(keys.get(i));
      } else if (replies.get(i).status() == Status.UNREGISTERED) {
        unregistered = keys.get(i);
      }
    }
    scripts.keyClasses.dropOtherReleases(contested);
    if (unregistered != null) {
      scripts.keyClasses.register(unregistered);
    }
  }

  private Outcome<V> outcome(KeyReply<V> reply, boolean withPrevious) {
    StoredEntry<V> entry = reply.found();
    boolean found = entry != null && !UnreadableEntries.foundNothingReadable(reply);
    StoredEntry<V> previous = withPrevious && found ? entry : null;
    return switch (reply.status()) {
      case DONE -> Outcome.done(found, previous, reply.version(), reply.deadline());
      case LOCKED -> Outcome.locked(reply.remainingLease());
      default -> Outcome.unchanged(Outcome.Status.valueOf(reply.status().name()), found, previous);
    };
  }

  /** Takes each partition in turn through {@code remove-all.lua}, which explains the order. */
  private final class PartitionRemoval implements RemovalPass<K, V> {
    private final Queue<PartitionKeys> partitions = new ArrayDeque<>(scripts.keyspace.partitions);
    private final FailureCollector failures = new FailureCollector();
    private final boolean leaveEntries;
    private String cursor = "";

    PartitionRemoval(boolean leaveEntries) {
      this.leaveEntries = leaveEntries;
    }

    @Override
    public @Nullable Batch<K> next(ChangeSink<K, V> sink) {
      return PendingInvalidations.<@Nullable Batch<K>>orElse(
          () -> step(sink), scripts.invalidations::addAll);
    }

    @Override
    public int deleteLeft(IntSupplier deletion) {
      return PendingInvalidations.orElse(deletion::getAsInt, scripts.invalidations::addAll);
    }

    private @Nullable Batch<K> step(ChangeSink<K, V> sink) {
      PartitionKeys partition = partitions.peek();
      if (partition == null) {
        failures.throwFirst();
        return null;
      } else if (cursor.isEmpty()) {
        scripts.keyspace.bulk.repairIndex(partition);
      }
      var page = scripts.removeAll(partition, cursor, leaveEntries, waits.owner(), sink);
      cursor = page.cursor();
      if (cursor.isEmpty()) {
        partitions.remove();
      }
      return batchOf(page.removed(), page.left(), failures, sink);
    }
  }
}
