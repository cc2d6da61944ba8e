package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import java.util.Arrays;

/**
 * The Redis keys of one partition: the part of a cache that shares a hash tag, so that one script
 * sees all there is about a key.
 */
public final class PartitionKeys {
  /** The partition's place among those of its cache. */
  public final int number;

  /** Its cluster slot. */
  public final int slot;

  final byte[] prefix;
  final byte[] state;
  private final byte[] entryPrefix;

  /** Names the keys that begin with a prefix, which has the hash tag. */
  public PartitionKeys(int number, String prefix) {
    this.number = number;
    this.slot = RedisTransport.slotOf(prefix);
    this.prefix = Resp.bytes(prefix);
    this.state = Resp.bytes(prefix + "state");
    this.entryPrefix = Resp.bytes(prefix + "e:");
  }

  /** Returns how each of the keys begins. */
  public byte[] prefix() {
    return prefix.clone();
  }

  /** Returns the Redis key of an entry. */
  byte[] nameOf(byte[] key) {
    byte[] name = Arrays.copyOf(entryPrefix, entryPrefix.length + key.length);
    System.arraycopy(key, 0, name, entryPrefix.length, key.length);
    return name;
  }
}
