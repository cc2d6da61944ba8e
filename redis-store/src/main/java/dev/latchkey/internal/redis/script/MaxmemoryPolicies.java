package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.client.RedisTransport;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;

/** Knows which servers may evict any key, and so a lock or an index along with the entries. */
public final class MaxmemoryPolicies {
  private static final long RECHECK_NANOS = SECONDS.toNanos(5);

  /** The risk is why a lock may vanish and the remedy, or empty if none can. */
  private record Finding(String risk, long time) {}

  private final Map<Integer, Finding> bySlot = new ConcurrentHashMap<>();
  private final RedisTransport client;
  private final boolean locksAnyway;

  /** Asks each server when it is first used. */
  public MaxmemoryPolicies(RedisTransport client, boolean locksAnyway) {
    this.client = client;
    this.locksAnyway = locksAnyway;
  }

  boolean mayEvictAnyKey(String subject, PartitionKeys partition) {
    return !risk(subject, partition).isEmpty();
  }

  void ensureLocksAreSafe(String subject, PartitionKeys partition) {
    String risk = locksAnyway ? "" : risk(subject, partition);
    if (!risk.isEmpty()) {
      throw new CacheException(
          subject
              + ": no lock was granted, because "
              + risk
              + ", or accept that locks can vanish with latchkey.lock-on-evicting-server = true.");
    }
  }

  private String risk(String subject, PartitionKeys partition) {
    Finding finding = bySlot.get(partition.slot);
    if (finding == null || System.nanoTime() - finding.time() > RECHECK_NANOS) {
      finding = new Finding(ask(subject, partition), System.nanoTime());
      bySlot.put(partition.slot, finding);
    }
    return finding.risk();
  }

  private String ask(String subject, PartitionKeys partition) {
    return switch (ServerMemory.of(client, subject, partition.slot).eviction()) {
      case NONE, KEYS_WITH_TTL -> "";
      case ANY_KEY ->
          "Redis may evict it under an allkeys maxmemory-policy. Use noeviction or a volatile one";
      case UNKNOWN ->
          "Redis does not tell its maxmemory-policy, so it may evict locks. Allow INFO and let it"
              + " show that setting";
    };
  }
}
