package dev.latchkey.internal.redis.script;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.PendingReply;

/**
 * What a put does about a full server. It has room made and is sent again. If there is nothing left
 * to evict, a put to an evictable cache evicts its own entry, and any other is refused.
 */
final class RoomyWrites {
  /** Other clients may take the room each time, and each try frees a bounded amount. */
  private static final int MOST_TRIES = 32;

  /** About what Redis spends on an entry, beyond its key and value. */
  private static final int ENTRY_OVERHEAD = 160;

  /** One attempt at a put. */
  interface Attempt<T> {
    /**
     * With {@code noRoom}, it runs on a full server and evicts its entry, unless that is locked.
     */
    PendingReply<T> send(boolean noRoom);
  }

  private final ThrottledLog unstored = new ThrottledLog(RoomyWrites.class, WARNING);
  private final Keyspace keyspace;
  private final Room room;
  private final boolean evictable;

  RoomyWrites(Keyspace keyspace, Room room, boolean evictable) {
    this.keyspace = keyspace;
    this.room = room;
    this.evictable = evictable;
  }

  <T> PendingReply<T> put(EncodedKey key, long payloadBytes, Attempt<T> attempt) {
    long bytes = key.bytes.length + payloadBytes + ENTRY_OVERHEAD;
    long firstSentAt = System.nanoTime();
    PendingReply<T> first = attempt.send(/* noRoom= */ false);
    return () -> {
      long sentAt = firstSentAt;
      PendingReply<T> pending = first;
      for (int tries = 1; ; tries++) {
        try {
          T reply = pending.await();
          room.took(keyspace, key.partition, bytes);
          return reply;
        } catch (ErrorReplyException e) {
          if (!e.is("OOM")) {
            throw e;
          } else if (tries == MOST_TRIES || !room.make(keyspace, key.partition, bytes, sentAt)) {
            return withoutRoom(attempt, e);
          }
        }
        sentAt = System.nanoTime();
        pending = attempt.send(/* noRoom= */ false);
      }
    };
  }

  private <T> T withoutRoom(Attempt<T> attempt, ErrorReplyException refusal) {
    if (!evictable) {
      throw refusal;
    }
    T reply = attempt.send(/* noRoom= */ true).await();
    unstored.log(
        keyspace.errors.aboutCache(
            "new entries are evicted at once, since Redis is full of data that cannot be evicted."
                + " Raise its maxmemory."),
        refusal);
    return reply;
  }
}
