package dev.latchkey.internal.redis.script;

import static dev.latchkey.internal.redis.script.StoredFormat.flag;
import static dev.latchkey.internal.redis.script.StoredFormat.micros;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Write;
import java.nio.ByteBuffer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gets a put or a delete to the server: alone or in a batch, and past a lack of memory. */
final class WriteSender<K, V> {
  private final Keyspace keyspace;
  private final EntryEncoding<K, V> encoding;
  private final KeyClassRegistry keyClasses;
  private final ScriptRunner<K, V> runner;
  private final RoomyWrites roomyWrites;
  private final PutBatches batches;
  private final TagListing listing;
  private final boolean evictable;
  private final long maximumSize;

  WriteSender(
      Keyspace keyspace,
      EntryEncoding<K, V> encoding,
      KeyClassRegistry keyClasses,
      ScriptRunner<K, V> runner,
      Room room,
      TagListing listing,
      LatchkeyConfiguration<K, V> settings) {
    this.keyspace = keyspace;
    this.encoding = encoding;
    this.keyClasses = keyClasses;
    this.runner = runner;
    this.listing = listing;
    this.evictable = settings.isEvictable();
    this.maximumSize = settings.getMaximumSize().orElse(StoredFormat.NEVER);
    this.roomyWrites = new RoomyWrites(keyspace, room, evictable);
    this.batches = new PutBatches(runner, keyspace.partitions.size());
  }

  /** Returns a partition's share of {@code maximum-size}. */
  long limit(PartitionKeys partition) {
    int count = keyspace.partitions.size();
    return maximumSize >= StoredFormat.NEVER
        ? StoredFormat.NEVER
        : maximumSize / count + flag(partition.number < maximumSize % count);
  }

  /** Sends what {@code readWrite} in Lua takes, the script's own numbers, and the key's classes. */
  PendingReply<KeyReply<V>> change(
      LuaScript script,
      EncodedKey key,
      Write<V> write,
      long onUpdate,
      boolean narrowed,
      ChangeSink<K, V> sink,
      long... numbers) {
    byte[] value = encoding.bytes(write.value());
    byte[] tags = TagLists.argument(write.tags());
    RoomyWrites.Attempt<KeyReply<V>> alone =
        noRoom -> {
          byte[] tail = LuaScript.packWithTail(keyClasses.argumentFor(key), numbers);
          Function<ServerClock, byte[]> packed =
              clock -> {
                var start = keyspace.watchTimes.startOf(write.watch(), key.partition, clock);
                return pack(
                    key,
                    write.expiry(),
                    onUpdate,
                    noRoom,
                    narrowed ? start.narrowed() : start,
                    tags,
                    tail);
              };
          return runner
              .send(
                  noRoom ? script.onFullServer() : script,
                  key.partition,
                  key.bytes,
                  value,
                  sink,
                  packed)
              .map(reply -> changed(key, KeyReply.read(reply, encoding)));
        };
    if (value == null) {
      return alone.send(/* noRoom= */ false);
    } else if (write.tags() != null && !write.tags().isEmpty()) {
      listing.keepUp();
      long bytes = value.length + TagLists.storedBytes(write.tags(), key, tags);
      return roomyWrites.put(key, bytes, noRoom -> onceListed(key, alone, noRoom));
    }
    boolean plain = script.equals(LuaScript.PUT) && isPlain(key, write, value);
    return roomyWrites.put(
        key,
        value.length,
        noRoom ->
            plain && !noRoom && runner.canSendLate(key.partition)
                ? inBatch(key, value, write.expiry(), alone)
                : alone.send(noRoom));
  }

  private PendingReply<KeyReply<V>> onceListed(
      EncodedKey key, RoomyWrites.Attempt<KeyReply<V>> put, boolean noRoom) {
    return put.send(noRoom)
        .map(
            reply -> {
              if (reply.status() != Status.UNLISTED) {
                return reply;
              }
              listing.allowTags(key.partition);
              return onceListed(key, put, noRoom).await();
            });
  }

  private boolean isPlain(EncodedKey key, Write<V> put, byte[] value) {
    return put.intent() == Intent.WRITE
        && put.condition() == Write.Condition.ANY
        && !put.returnsPrevious()
        && put.tags() == null
        && put.expiry().onCreate() != 0
        && value.length <= PutBatches.LARGEST_VALUE
        && (!evictable || key.fingerprints.isEmpty());
  }

  private PendingReply<KeyReply<V>> inBatch(
      EncodedKey key, byte[] value, Expiry expiry, RoomyWrites.Attempt<KeyReply<V>> alone) {
    Supplier<byte[]> numbers =
        () ->
            pack(
                key,
                expiry,
                expiry.onUpdate(),
                /* noRoom= */ false,
                WatchTimes.Start.NO_WATCH,
                TagLists.KEEP_ALL,
                Keyspace.NO_KEY);
    return batches
        .put(key, value, expiry, numbers)
        .map(
            reply ->
                reply
                    .map(stored -> changed(key, keyReply(stored)))
                    .orElseGet(() -> alone.send(/* noRoom= */ false).await()));
  }

  private byte[] pack(
      EncodedKey key,
      Expiry expiry,
      long onUpdate,
      boolean noRoom,
      WatchTimes.Start watch,
      byte[] tags,
      byte[] tail) {
    return LuaScript.packWithTail(
        ByteBuffer.allocate(tags.length + tail.length).put(tags).put(tail).array(),
        micros(expiry.onCreate()),
        micros(onUpdate),
        flag(expiry.fixed()),
        micros(expiry.ceiling()),
        flag(evictable),
        limit(key.partition),
        flag(noRoom),
        watch.earliest(),
        watch.latest(),
        watch.sent());
  }

  /** A put that is outdated is {@code CANCELLED}, and deletes its key. */
  KeyReply<V> changed(EncodedKey key, KeyReply<V> reply) {
    if (reply.status() == Status.DONE || reply.status() == Status.CANCELLED) {
      keyspace.recentChanges.changed(key);
    }
    return reply;
  }

  private KeyReply<V> keyReply(PutBatches.Stored put) {
    return new KeyReply<>(
        Status.DONE,
        put.version(),
        put.deadline(),
        put.replaced() == 0 ? null : encoding.entry(put.replaced(), /* deadline= */ 0, null),
        /* contested= */ false,
        /* unchecked= */ false,
        put.receipt());
  }
}
