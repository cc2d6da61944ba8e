package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The names of a namespace's caches, from when one is opened until it is destroyed. They only help
 * to find caches that are not open here, so a server that refuses them fails no call.
 */
public final class CacheNames {
  private final RedisTransport client;
  private final String key;

  /** Keeps the names in a set with this Redis key. */
  public CacheNames(RedisTransport client, String key) {
    this.client = client;
    this.key = key;
  }

  /** Lists a cache. */
  public void add(String cacheName) {
    var unused = send("SADD", key, cacheName);
  }

  /** Unlists a cache. */
  public void remove(String cacheName) {
    var unused = send("SREM", key, cacheName);
  }

  /** Returns the caches that are listed. */
  public Set<String> all() {
    return Resp.list(send("SMEMBERS", key)).stream().map(Resp::text).collect(Collectors.toSet());
  }

  /** Each of the commands can be repeated, like a read. */
  private @Nullable Object send(Object... command) {
    var request =
        RedisRequest.reading(
            "The list of caches", RedisTransport.slotOf(key), Resp.command(command));
    try {
      return client.send(request).await().get(0);
    } catch (ErrorReplyException e) {
      return null;
    }
  }
}
