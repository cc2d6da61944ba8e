package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.PendingReply;

/**
 * The reply of {@code shed.lua}, in estimated bytes.
 *
 * @param freed what the partition gave up
 * @param left what it could still give up
 */
public record Shed(long freed, long left) {
  /**
   * Asks a partition to free about that many bytes, or with 0 only what it has. The cache need not
   * be open here, so any listeners hear of the changes from the stream.
   */
  public static PendingReply<Shed> request(
      Keyspace cache, PartitionKeys partition, long bytes, Runnable onEviction) {
    byte[][] command =
        LuaScript.SHED.command(
            partition, Keyspace.NOT_LISTENING, LuaScript.pack(bytes), Keyspace.NO_KEY, null);
    return cache
        .submit(LuaScript.SHED, partition, clock -> command, replies -> {})
        .map(
            reply -> {
              reply.list().stream()
                  .filter(note -> ScriptRunner.Note.of(note) == ScriptRunner.Note.ENTRY_EVICTED)
                  .forEach(note -> onEviction.run());
              return new Shed(reply.number(), reply.number());
            });
  }
}
