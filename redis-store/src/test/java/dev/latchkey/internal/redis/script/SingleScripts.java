package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Resp;
import java.time.Duration;
import redis.clients.jedis.Jedis;

/** Runs one script on a partition, outside any manager. */
public final class SingleScripts {
  private SingleScripts() {}

  /** Opens a partition as a JVM does that dies after its first request. */
  public static void attach(Jedis jedis, String prefix) {
    run(jedis, prefix, LuaScript.ATTACH, 0);
  }

  /** Sweeps a partition, and returns in how long the next sweep is due. */
  public static Duration sweep(Jedis jedis, String prefix) {
    return Duration.ofNanos(run(jedis, prefix, LuaScript.SWEEP, StoredFormat.NEVER).skip().nanos());
  }

  /** Starts a session under that id, as a renewal does that names one which is gone. */
  public static void renewLostSession(Jedis jedis, String prefix, long spareId, Duration lease) {
    long micros = StoredFormat.micros(lease.toNanos());
    run(jedis, prefix, LuaScript.NEAR_SESSION, 1, spareId, 0, 0, micros, 1);
  }

  private static ReplyReader run(Jedis jedis, String prefix, LuaScript script, long... numbers) {
    var partition = new PartitionKeys(0, prefix);
    return new ReplyReader(
        jedis.eval(
            Resp.bytes(script.source),
            2,
            partition.prefix,
            partition.state,
            Keyspace.NOT_LISTENING,
            LuaScript.pack(numbers),
            Keyspace.NO_KEY));
  }
}
