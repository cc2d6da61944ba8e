package dev.latchkey.internal.redis.near;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.RedisTransport;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the sessions of one manager share. It has no thread until there is a near cache. */
public final class NearContext implements AutoCloseable {
  private final long leaseNanos;
  private final RedisTransport client;
  private final Executor threads;

  @GuardedBy("this")
  private @Nullable NodeTasks renewals;

  /** Sends nothing. */
  public NearContext(Duration lease, RedisTransport client, Executor threads) {
    this.leaseNanos = lease.toNanos();
    this.client = client;
    this.threads = threads;
  }

  long leaseNanos() {
    return leaseNanos;
  }

  Executor threads() {
    return threads;
  }

  boolean isSubscribed() {
    return client.wakeups().ensureSubscribed();
  }

  /** Renewals have lanes of their own: they wait for replicas, and must not wait for sweeps. */
  synchronized NodeTasks renewals() {
    if (renewals == null) {
      renewals = new NodeTasks("Renewing the lease of a near cache", client, threads);
    }
    return renewals;
  }

  @Override
  public synchronized void close() {
    if (renewals != null) {
      renewals.close();
    }
  }
}
