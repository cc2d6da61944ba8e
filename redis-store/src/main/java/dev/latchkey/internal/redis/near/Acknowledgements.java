package dev.latchkey.internal.redis.near;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.redis.script.NearScripts;
import dev.latchkey.internal.redis.script.NearScripts.Position;
import dev.latchkey.internal.redis.script.PartitionKeys;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Acknowledges the invalidations that notices have brought, with no thread to wait for the reply.
 * Those that come while a request is in the connection's queue share it.
 *
 * <p>A request can be lost. The writer then repeats its notice, and the session fetches.
 */
final class Acknowledgements {
  private final AtomicReference<@Nullable Position> unsent = new AtomicReference<>();
  private final NearScripts<?, ?> scripts;
  private final PartitionKeys partition;

  Acknowledgements(NearScripts<?, ?> scripts, PartitionKeys partition) {
    this.scripts = scripts;
    this.partition = partition;
  }

  void send(Position applied) {
    if (unsent.getAndSet(applied) == null) {
      try {
        scripts.acknowledge(partition, () -> requireNonNullElse(unsent.getAndSet(null), applied));
      } catch (CacheException | IllegalStateException awayOrClosed) {
        reset();
      }
    }
  }

  /** Stops counting on a queued request. Call it before taking the position for another. */
  void reset() {
    unsent.set(null);
  }
}
