package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** A client whose callers share one connection to each server. */
final class MultiplexingClient implements RedisTransport {
  private static final long TOPOLOGY_CHECK_NANOS = SECONDS.toNanos(1);

  /** The sentinel that leads a failover says the first of these well before the second. */
  private static final List<String> SENTINEL_NEWS =
      List.of("+failover-state-reconf-slaves", "+switch-master");

  final Location location;
  final Duration timeout;
  final String wakeChannel;
  final SharedConnections servers;
  final Topology topology;
  final Outages outages;
  final Replication replication;

  private final SharedConnections sources;
  private final PeriodicTasks topologyChecks;
  private final PeriodicTasks replicaChecks;
  private final Subscription sentinelNews;
  private final Wakeups wakeups;
  private final ClientStatus status;

  MultiplexingClient(
      Location location,
      Duration timeout,
      Duration replicaDownAfter,
      String wakeChannel,
      Executor threads) {
    this.location = location;
    this.timeout = timeout;
    this.wakeChannel = wakeChannel;
    status = new ClientStatus(this, threads);
    servers = new SharedConnections(location, /* toSentinels= */ false, timeout, threads);
    sources = new SharedConnections(location, hasSentinels(), timeout, threads);
    replication = new Replication(this, replicaDownAfter);
    topology = new Topology(location, sources, replication::leave);
    outages = new Outages(this, /* anyKey= */ wakeChannel, threads);
    wakeups = new Wakeups(location, timeout, topology, wakeChannel, threads);
    sentinelNews =
        new Subscription(
            location,
            /* toSentinel= */ true,
            timeout,
            threads,
            topology::lastSource,
            SENTINEL_NEWS,
            this::onSentinelNews);
    replicaChecks = new PeriodicTasks("Checking on replicas", Replication.TICK_NANOS, threads);
    topologyChecks = new PeriodicTasks("Asking for the primaries", TOPOLOGY_CHECK_NANOS, threads);
    replicaChecks.add(replication::tick);
    if (topology.canChange()) {
      topologyChecks.add(this::checkTopology);
    }
  }

  @Override
  public SentRequest send(RedisRequest request) {
    long start = System.nanoTime();
    RetryingCall call = new RetryingCall(this, request);
    return new SentRequest(status.counted(start, call), call::receipt);
  }

  @Override
  public SentRequest sendToConfirmedPrimary(RedisRequest request) {
    long start = System.nanoTime();
    RetryingCall call = new RetryingCall(this, request);
    return new SentRequest(status.counted(start, call::awaitConfirmed), call::receipt);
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
    return Outages.orNobody(topology.known(slot)).toString();
  }

  @Override
  public boolean isAway(String node) {
    return outages.has(node);
  }

  @Override
  public Set<Object> links() {
    Set<Object> links = new HashSet<>(servers.working());
    wakeups.link().ifPresent(links::add);
    return links;
  }

  @Override
  public Wakeups wakeups() {
    return wakeups;
  }

  @Override
  public void settle() {
    replication.settle(deadline());
  }

  @Override
  public void close() {
    topologyChecks.close();
    replicaChecks.close();
    sentinelNews.close();
    outages.close();
    wakeups.close();
    replication.close();
    servers.close();
    sources.close();
  }

  /** A primary that was replaced may accept writes for several seconds, and gives no sign of it. */
  private long checkTopology() {
    topology.refresh(deadline());
    if (hasSentinels()) {
      sentinelNews.leave(sentinel -> !sentinel.equals(topology.lastSource()));
      sentinelNews.ensureStarted();
    }
    return TOPOLOGY_CHECK_NANOS;
  }

  private void onSentinelNews(byte[] message) {
    if (List.of(Resp.text(message).split(" ", -1)).contains(location.primaryName())) {
      topology.refreshAfterNews(deadline());
    }
  }

  private boolean hasSentinels() {
    return location.mode() == Location.Mode.SENTINEL;
  }

  private long deadline() {
    return System.nanoTime() + timeout.toNanos();
  }
}
