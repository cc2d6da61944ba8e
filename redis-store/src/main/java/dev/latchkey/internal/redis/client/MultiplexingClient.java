package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;

/** A client whose callers share one connection to each server. */
final class MultiplexingClient implements RedisTransport {
  private static final long FAILOVER_CHECK_NANOS = MILLISECONDS.toNanos(500);

  final Location location;
  final Duration timeout;
  final SharedConnections servers;
  final Topology topology;
  final Outages outages;

  private final SharedConnections sentinels;
  private final PeriodicTasks failoverChecks;
  private final Wakeups wakeups;
  private final ClientStatus status;

  MultiplexingClient(Location location, Duration timeout, String wakeChannel, Executor threads) {
    this.location = location;
    this.timeout = timeout;
    status = new ClientStatus(this, threads);
    servers = new SharedConnections(location, /* toSentinels= */ false, timeout, threads);
    sentinels = new SharedConnections(location, /* toSentinels= */ true, timeout, threads);
    topology = new Topology(location, servers, sentinels);
    outages = new Outages(this, /* anyKey= */ wakeChannel, threads);
    wakeups = new Wakeups(location, timeout, topology, wakeChannel, threads);
    failoverChecks = new PeriodicTasks("Asking the sentinels", FAILOVER_CHECK_NANOS, threads);
    if (location.mode() == Location.Mode.SENTINEL) {
      failoverChecks.add(this::checkForFailover);
    }
  }

  @Override
  public PendingReply<List<?>> send(RedisRequest request) {
    return status.counted(System.nanoTime(), new RetryingCall(this, request));
  }

  @Override
  public LatchkeyStoreMXBean status() {
    return status;
  }

  @Override
  public List<Outage> outages() {
    return outages.all();
  }

  @Override
  public String nodeOf(int slot) {
    return String.valueOf(topology.known(slot));
  }

  @Override
  public Wakeups wakeups() {
    return wakeups;
  }

  @Override
  public void close() {
    failoverChecks.close();
    outages.close();
    wakeups.close();
    servers.close();
    sentinels.close();
  }

  /** A primary that was replaced may accept writes for several seconds, and gives no sign of it. */
  private long checkForFailover() {
    topology.refresh(System.nanoTime() + timeout.toNanos());
    return FAILOVER_CHECK_NANOS;
  }
}
