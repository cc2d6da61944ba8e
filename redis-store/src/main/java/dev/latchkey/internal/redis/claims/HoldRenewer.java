package dev.latchkey.internal.redis.claims;

import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.StoredFormat;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One manager's live holds. On the server a hold is a short lease, so that a JVM that dies frees
 * its keys. Those whose user code is still running are renewed, each server's apart from the
 * others', and apart from all other background work.
 */
public final class HoldRenewer implements AutoCloseable {
  private record LiveHold(CacheScripts<?, ?> scripts, EncodedKey key, NodeTasks.Job renewal) {}

  /** How long a hold lasts unless it is renewed. */
  public final long leaseNanos;

  /** Sets this manager's numbers apart from every other's, and leaves them exact in Lua. */
  private final long base = new SecureRandom().nextLong(1, StoredFormat.NEVER / 2);

  private final AtomicLong ids = new AtomicLong(base);
  private final Map<Long, LiveHold> live = new ConcurrentHashMap<>();
  private final NodeTasks renewals;
  private final long intervalNanos;

  /** Starts the thread now, so that no hold is ever granted without one to renew it. */
  public HoldRenewer(Duration lease, RedisTransport client, Executor threads) {
    this.leaseNanos = lease.toNanos();
    this.intervalNanos = leaseNanos / 5;
    this.renewals = new NodeTasks("Renewing a hold in Redis", client, threads);
  }

  /** Returns the number by which the server knows the calling thread. */
  long owner() {
    return base + Thread.currentThread().getId();
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  void add(long id, CacheScripts<?, ?> scripts, EncodedKey key) {
    NodeTasks.Job renewal =
        renewals.add(
            key.partition.slot,
            () -> scripts.keepHold(key, id, leaseNanos).map(kept -> intervalNanos));
    live.put(id, new LiveHold(scripts, key, renewal));
    renewal.runWithin(intervalNanos);
  }

  /** Returns whether the hold was live. */
  boolean remove(long id) {
    LiveHold hold = live.remove(id);
    if (hold != null) {
      hold.renewal().cancel();
    }
    return hold != null;
  }

  boolean isLive(long id) {
    return live.containsKey(id);
  }

  /** Ends the holds of a cache that has closed, so that nobody has to wait for their leases. */
  void releaseAll(CacheScripts<?, ?> scripts) {
    List<PendingReply<KeyReply.Status>> replies = new ArrayList<>();
    live.forEach(
        (id, hold) -> {
          if (hold.scripts().equals(scripts) && remove(id)) {
            replies.add(scripts.keepHold(hold.key(), id, /* lease= */ 0));
          }
        });
    PendingReply.awaitAll(replies);
  }

  @Override
  public void close() {
    renewals.close();
  }
}
