package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Resp;
import redis.clients.jedis.Jedis;

/** Opens a partition as a JVM does that dies after its first request. */
public final class AttachSteps {
  private AttachSteps() {}

  /** Runs {@code attach.lua} once. */
  public static void takeOne(Jedis jedis, String prefix) {
    var partition = new PartitionKeys(0, prefix);
    jedis.eval(
        Resp.bytes(LuaScript.ATTACH.source),
        2,
        partition.prefix,
        partition.state,
        Keyspace.NOT_LISTENING,
        LuaScript.pack(0),
        Keyspace.NO_KEY);
  }
}
