package dev.latchkey.internal.redis.memory;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.Shed;

/**
 * One partition's share of a server's memory.
 *
 * @param onEviction counts an eviction, if the cache is open in this manager
 */
record Share(Keyspace cache, PartitionKeys partition, Runnable onEviction) {
  /** A partition that refuses, being in a later format say, must not keep the others from it. */
  PendingReply<Shed> shed(long bytes) {
    PendingReply<Shed> reply = Shed.request(cache, partition, bytes, onEviction);
    return () -> {
      try {
        return reply.await();
      } catch (ErrorReplyException e) {
        return new Shed(/* freed= */ 0, /* left= */ 0);
      }
    };
  }
}
