package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.redis.client.Resp.Refusal;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Which primaries are away: a circuit breaker for each, as in Nygard's "Release It!".
 *
 * <p>An outage begins with the first request that a server fails, and ends with the first that it
 * answers. Calls go on trying for one timeout from its beginning, which rides out a restart or a
 * quick failover. After that they fail at once, and only a probe from this class's thread tries. So
 * an outage costs one timeout in all, however many calls and keys there are.
 */
final class Outages implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Outages.class.getName());
  private static final long PROBE_INTERVAL_NANOS = MILLISECONDS.toNanos(100);

  /** Stands for the primary of a slot for which none is known. */
  private static final Endpoint NOBODY = new Endpoint("", 0);

  /**
   * An outage, and what is needed to go on with it.
   *
   * @param slot one that the server had. Once it has not, nobody asks the server any more.
   */
  record Away(Outage outage, @Nullable Throwable cause, int slot) {}

  private record Probe(RoundTrip roundTrip, SharedConnection connection, long start, int slot) {}

  private final Map<Endpoint, Away> away = new ConcurrentHashMap<>();
  private final AtomicBoolean suspicious = new AtomicBoolean();
  private final PeriodicTasks.Task task = this::probe;
  private final PeriodicTasks prober;
  private final MultiplexingClient client;
  private final List<byte[][]> probeCommands;

  // Only the prober's thread uses these two.
  private final Map<Endpoint, Probe> probes = new HashMap<>();
  private final Set<Endpoint> logged = new HashSet<>();

  /**
   * Starts no thread until a request fails or is slow.
   *
   * @param anyKey a key that the user may read. A cluster that is down still answers PING.
   */
  Outages(MultiplexingClient client, String anyKey, Executor threads) {
    this.client = client;
    this.probeCommands = List.<byte[][]>of(Resp.command("EXISTS", anyKey));
    this.prober = new PeriodicTasks("Probing Redis", PROBE_INTERVAL_NANOS, threads);
  }

  /** Returns whether a refusal says that the whole server is not ready. */
  static boolean meansAway(Refusal refusal) {
    return switch (refusal.code()) {
      case "LOADING", "BUSY", "MASTERDOWN" -> true;
      case "CLUSTERDOWN" -> !refusal.message().contains("slot not served");
      default -> false;
    };
  }

  /**
   * Describes an attempt that got no reply. Without a cause, its time ran out before the socket's.
   */
  String problemOf(@Nullable Throwable cause, boolean sent, @Nullable SharedConnection connection) {
    if (cause == null || cause instanceof SocketTimeoutException) {
      return "did not answer within store-timeout ("
          + client.timeout.toMillis()
          + " ms)"
          + (connection == null ? "" : connection.whyNoAnswer());
    } else if (cause instanceof RedisConnection.Misconfigured) {
      return "cannot be used: " + cause.getMessage();
    }
    return (sent ? "did not answer" : "cannot be reached") + " (" + cause.getMessage() + ")";
  }

  static String problemOf(Refusal refusal) {
    return "is not ready (" + refusal.message() + ")";
  }

  List<Outage> all() {
    return away.values().stream().map(Away::outage).toList();
  }

  boolean has(String server) {
    return !away.isEmpty()
        && away.keySet().stream().map(Endpoint::toString).anyMatch(server::equals);
  }

  /** Returns the server's outage if it has used up its timeout. A null server is an unknown one. */
  @Nullable Away overdue(@Nullable Endpoint server) {
    Away found = away.isEmpty() ? null : away.get(orNobody(server));
    return found != null && hasTimedOut(found.outage().sinceNanoTime()) ? found : null;
  }

  /** Notes that a server has failed a request for that slot, which began at that time. */
  void failed(
      @Nullable Endpoint server, int slot, long start, String problem, @Nullable Throwable cause) {
    prober.add(task); // First, since an outage that nobody probes would never end.
    String name = String.valueOf(server == null ? client.location.seeds() : server);
    boolean misconfigured = cause instanceof RedisConnection.Misconfigured;
    away.compute(
        orNobody(server),
        (same, before) -> {
          long since = before == null ? start : before.outage().sinceNanoTime();
          return new Away(new Outage(name, problem, since, misconfigured), cause, slot);
        });
  }

  void answered(Endpoint server) {
    if (!away.isEmpty()) {
      away.remove(server);
    }
  }

  /**
   * Notes that a request is slow. If the network has failed, the other primaries are away too, and
   * probing them now lets their timeouts run at the same time as this one.
   */
  void suspect() {
    if (client.location.mode() == Location.Mode.CLUSTER && !suspicious.getAndSet(true)) {
      prober.add(task);
    }
  }

  @Override
  public void close() {
    prober.close();
  }

  private long probe() {
    probes.entrySet().removeIf(each -> hasEnded(each.getKey(), each.getValue()));
    if (suspicious.getAndSet(false)) {
      for (int slot = 0; slot < Topology.SLOTS; slot++) {
        send(client.topology.known(slot), slot);
      }
    }
    away.entrySet().removeIf(each -> !isCurrent(each.getKey(), each.getValue()));
    away.forEach((server, its) -> send(server, its.slot()));
    logChanges();
    if (!away.isEmpty() && client.topology.canChange()) {
      client.topology.refresh(System.nanoTime() + client.timeout.toNanos());
    }
    return PROBE_INTERVAL_NANOS;
  }

  private boolean isCurrent(Endpoint server, Away its) {
    return server.equals(orNobody(client.topology.known(its.slot())));
  }

  private void send(@Nullable Endpoint server, int slot) {
    if (server != null && !server.equals(NOBODY) && !probes.containsKey(server)) {
      var roundTrip =
          new RoundTrip(
              probeCommands,
              replies -> {
                if (!(replies.get(0) instanceof Refusal refusal && meansAway(refusal))) {
                  answered(server);
                }
              });
      SharedConnection connection = client.servers.to(server);
      probes.put(server, new Probe(roundTrip, connection, System.nanoTime(), slot));
      connection.submit(roundTrip);
    }
  }

  /** Looks at a probe without waiting for it, so that a silent server holds up no other. */
  private boolean hasEnded(Endpoint server, Probe probe) {
    if (probe.roundTrip().await(/* deadline= */ System.nanoTime()) != null) {
      return true;
    }
    Throwable cause = probe.roundTrip().failure();
    if (cause == null && !hasTimedOut(probe.start())) {
      return false;
    }
    // Since a probe failed, a caller may have had an answer on a newer connection.
    if (client.servers.isSilentSince(server, probe.start())) {
      failed(
          server,
          probe.slot(),
          probe.start(),
          problemOf(cause, /* sent= */ false, probe.connection()),
          cause);
    }
    probe.connection().failIfSilentSince(probe.start());
    return true;
  }

  private void logChanges() {
    for (Endpoint server : away.keySet()) {
      Away its = overdue(server);
      if (its != null && logged.add(server)) {
        LOG.log(WARNING, its.outage() + ". Calls to it fail at once until it is back.");
      }
    }
    if (!logged.isEmpty() && away.isEmpty()) {
      logged.clear();
      LOG.log(INFO, "Redis at " + client.location.seeds() + " is back.");
    }
  }

  private boolean hasTimedOut(long start) {
    return System.nanoTime() - start >= client.timeout.toNanos();
  }

  static Endpoint orNobody(@Nullable Endpoint server) {
    return Objects.requireNonNullElse(server, NOBODY);
  }
}
