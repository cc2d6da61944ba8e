package dev.latchkey.internal.heap;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The way from a key to its {@link Shard}. A hash code chooses one of 64 <b>parts</b>, and each
 * part refers to the shard that has it now.
 */
final class ShardTable<K, V> {
  private static final int PART_BITS = 6;
  static final int PARTS = 1 << PART_BITS;

  private static final VarHandle SHARD = MethodHandles.arrayElementVarHandle(Shard[].class);

  /** The shard of each part. Writers put a release fence before their stores. */
  final Shard<?, ?>[] byPart = new Shard<?, ?>[PARTS];

  final CrowdedKeys crowded = new CrowdedKeys();

  private final long multiplier = KeyBits.randomMultiplier();

  @SuppressWarnings("unchecked") // Only this store's are published.
  Shard<K, V> shardOf(long keyBits) {
    return (Shard<K, V>) SHARD.getAcquire(byPart, partOf(keyBits));
  }

  boolean has(K key, long keyBits) {
    return shardOf(keyBits).find(key, keyBits) != Shard.NOWHERE;
  }

  int partOf(long keyBits) {
    return (int) (KeyBits.mix(KeyBits.hash(keyBits), multiplier) >>> (Long.SIZE - PART_BITS));
  }
}
