package dev.latchkey.internal.redis.claims;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.RedisTransport;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one manager's renewals of locks that are kept alive, each server's apart from the others'.
 * They wait for replicas, so they share no thread with the renewals of holds or with other work.
 */
public final class LockRenewer implements AutoCloseable {
  private final RedisTransport client;
  private final Executor threads;

  @GuardedBy("this")
  private @Nullable NodeTasks renewals;

  /** Starts no thread until a lock is kept alive. */
  public LockRenewer(RedisTransport client, Executor threads) {
    this.client = client;
    this.threads = threads;
  }

  /** Sends the renewal again and again, until it is answered or the future is cancelled. */
  CompletableFuture<Boolean> submit(int slot, Supplier<PendingReply<Boolean>> renewal) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    NodeTasks.Job job =
        renewals().add(slot, () -> renewal.get().map(answer::complete).map(done -> NodeTasks.IDLE));
    var unused = answer.whenComplete((renewed, cancellation) -> job.cancel());
    job.runWithin(0);
    return answer;
  }

  @Override
  public synchronized void close() {
    if (renewals != null) {
      renewals.close();
    }
  }

  private synchronized NodeTasks renewals() {
    if (renewals == null) {
      renewals = new NodeTasks("Renewing a lock in Redis", client, threads);
    }
    return renewals;
  }
}
