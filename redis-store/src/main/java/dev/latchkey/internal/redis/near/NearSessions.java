package dev.latchkey.internal.redis.near;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.NearScripts;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Copies;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * One cache's sessions, one for each partition.
 *
 * @param <K> the type of keys
 */
public final class NearSessions<K> implements AutoCloseable {
  private final List<NearSession<K>> sessions = new ArrayList<>();

  /** There are none until the cache has been opened. */
  private volatile Copies<K> copies =
      new Copies<>() {
        @Override
        public void drop(K key) {}

        @Override
        public void leaseEnded() {}
      };

  /** Sends nothing yet. */
  public NearSessions(Keyspace keyspace, NearScripts<K, ?> scripts, NearContext context) {
    for (PartitionKeys partition : keyspace.partitions) {
      var session = new NearSession<>(scripts, partition, context, () -> copies);
      keyspace.nearGates.of(partition).setSession(session);
      sessions.add(session);
    }
  }

  /** Sets what has the copies. */
  public void invalidateIn(Copies<K> target) {
    copies = target;
  }

  /** Starts the sessions in the background, once the partitions are attached. */
  public void start() {
    sessions.forEach(NearSession::start);
  }

  /** Returns the lease under which an entry that is read from now on can be kept, if any. */
  public @Nullable NearLease leaseAt(PartitionKeys partition, long now) {
    return sessions.get(partition.number).leaseAt(now);
  }

  @Override
  public void close() {
    try {
      PendingReply.awaitAll(sessions.stream().map(NearSession::close).toList());
    } catch (CacheException leftToLapse) {
      // Writers wait for one lease, as they do when a JVM dies.
    }
  }
}
