package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import java.util.HashMap;
import java.util.Map;

/**
 * What a server says of its memory.
 *
 * @param used the bytes that count against the limit
 * @param limit its {@code maxmemory}, or 0 if it has none or does not say
 * @param eviction what it does at the limit
 */
public record ServerMemory(long used, long limit, Eviction eviction) {
  /** Which keys a full server evicts. */
  public enum Eviction {
    NONE,
    KEYS_WITH_TTL,
    ANY_KEY,
    /** The server refuses {@code INFO}, or leaves its policy out. */
    UNKNOWN
  }

  /** Asks the primary of a slot. */
  public static ServerMemory of(RedisTransport client, String subject, int slot) {
    try {
      RedisRequest info = RedisRequest.reading(subject, slot, Resp.command("INFO", "memory"));
      return parse(Resp.text(client.send(info).await().get(0)));
    } catch (ErrorReplyException e) {
      return parse("");
    }
  }

  static ServerMemory parse(String info) {
    Map<String, String> fields = new HashMap<>();
    info.lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    String policy = fields.getOrDefault("maxmemory_policy", "");
    Eviction eviction;
    if (policy.equals("noeviction") || (!policy.isEmpty() && "0".equals(fields.get("maxmemory")))) {
      eviction = Eviction.NONE;
    } else if (policy.startsWith("volatile-")) {
      eviction = Eviction.KEYS_WITH_TTL;
    } else {
      eviction = policy.startsWith("allkeys-") ? Eviction.ANY_KEY : Eviction.UNKNOWN;
    }
    long used = number(fields, "used_memory") - number(fields, "mem_not_counted_for_evict");
    return new ServerMemory(used, used > 0 ? number(fields, "maxmemory") : 0, eviction);
  }

  private static long number(Map<String, String> fields, String name) {
    String text = fields.getOrDefault(name, "");
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
  }
}
