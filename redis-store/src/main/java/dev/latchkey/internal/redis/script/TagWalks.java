package dev.latchkey.internal.redis.script;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.store.StoreUnavailableException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongFunction;

/**
 * One walk through a tag's entries in each partition of a cache, side by side. Each has a
 * <b>cursor</b>, which is empty before its first batch and after its last.
 */
public final class TagWalks {
  /** Stands for every tag. No entry can have it. */
  static final String ANY_TAG = "";

  static final byte[] START = {};

  /** A server that keeps evicting the tags must not keep a call going for ever. */
  private static final int MOST_MENDINGS = 5;

  /** For whom {@code remove-tag.lua} removes. */
  public enum Remover {
    /** A manager that has the cache open. */
    OPEN,
    /** One that also has a writer to ask first. */
    WITH_WRITER,
    /** One that does not have it open, and knows nothing of its settings. */
    STRANGER,
    /** One that makes up for a removal which the server missed. */
    LATE
  }

  private final Map<PartitionKeys, byte[]> cursors = new LinkedHashMap<>();

  /** Sends nothing yet. */
  public TagWalks(Keyspace keyspace) {
    keyspace.partitions.forEach(partition -> cursors.put(partition, START));
  }

  /** Returns whether each walk has ended or failed. */
  public boolean areOver() {
    return cursors.isEmpty();
  }

  /**
   * Takes a batch of each walk, and throws at the end if any has failed.
   *
   * @param batch sends the request for a cursor, whose reply is the next
   */
  public void step(BiFunction<PartitionKeys, byte[], PendingReply<byte[]>> batch) {
    FailureCollector failures = new FailureCollector();
    Map<PartitionKeys, PendingReply<byte[]>> sent = new LinkedHashMap<>();
    cursors.forEach(
        (partition, cursor) ->
            failures.attempt(() -> sent.put(partition, batch.apply(partition, cursor))));
    cursors.clear();
    sent.forEach(
        (partition, reply) -> failures.attempt(() -> cursors.put(partition, reply.await())));
    cursors.values().removeIf(cursor -> cursor.length == 0);
    failures.throwFirst();
  }

  /** Removes a batch with no need for an open cache, and returns the next cursor. */
  @SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
  static PendingReply<byte[]> removeUnattended(
      Keyspace keyspace, PartitionKeys partition, String tag, byte[] cursor, Remover remover) {
    return guarded(
            keyspace,
            partition,
            guarded ->
                keyspace.send(
                    remover == Remover.LATE ? LuaScript.INVALIDATE_TAG : LuaScript.REMOVE_TAG,
                    partition,
                    cursor,
                    LuaScript.packWithTail(
                        Resp.bytes(tag),
                        guarded,
                        remover.ordinal(), /* breaksLocks */
                        0, /* owner */
                        -1)))
        .map(
            reply -> {
              byte[] next = requireNonNull(reply.skip().skip().bytes());
              boolean evictable = reply.number() == 0;
              if (evictable || remover != Remover.LATE) {
                FailoverGuard.afterTagRemoval(keyspace, partition, tag, evictable, reply.receipt());
              }
              return next;
            });
  }

  /**
   * Sends a script that walks. On a server that may evict any key it is sent with a 1, and refuses
   * to go by tags that may be incomplete. {@code mend-tags.lua} says what is done then.
   */
  static PendingReply<ReplyReader> guarded(
      Keyspace keyspace, PartitionKeys partition, LongFunction<PendingReply<ReplyReader>> script) {
    long guarded = StoredFormat.flag(keyspace.mayLoseAnyKey(partition));
    PendingReply<ReplyReader> first = script.apply(guarded);
    return () -> {
      PendingReply<ReplyReader> pending = first;
      for (int mendings = 0; ; mendings++) {
        try {
          return pending.await();
        } catch (ErrorReplyException e) {
          if (!e.is("MEND")) {
            throw e;
          } else if (mendings == MOST_MENDINGS) {
            throw new StoreUnavailableException(
                keyspace.errors.aboutCache(
                    "Redis keeps evicting the index of tags. Give it a maxmemory-policy of"
                        + " noeviction or a volatile one."),
                e);
          }
        }
        long number = keyspace.send(LuaScript.MEND_TAGS, partition, START, 0).await().number();
        keyspace.bulk.repairIndex(partition);
        keyspace.send(LuaScript.MEND_TAGS, partition, START, number).await();
        pending = script.apply(StoredFormat.flag(keyspace.mayLoseAnyKey(partition)));
      }
    };
  }
}
