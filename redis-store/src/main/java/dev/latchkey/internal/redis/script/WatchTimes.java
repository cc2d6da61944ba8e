package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.client.ServerClock.Reading;
import dev.latchkey.store.Watch;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Translates the start of a {@link Watch} into the time of a partition's server. Versions follow
 * that clock, so a script can then tell whether a key has changed since, and starting a watch sends
 * nothing. Every doubt makes the watch look older than it is.
 *
 * <p>A partition that is reached over a new connection may have been restored or failed over, and
 * may lack changes that were acknowledged. All earlier watches are outdated then.
 */
final class WatchTimes {
  /** How much older than its cache a watch may be, and still count from the cache's creation. */
  private static final long BEFORE_CREATION_NANOS = MINUTES.toNanos(1);

  /**
   * What a script needs to check a watch, in the server's microseconds.
   *
   * @param earliest the watch began no earlier
   * @param latest the watch began no later
   * @param sent the request is sent no earlier
   */
  record Start(long earliest, long latest, long sent) {
    static final Start NO_WATCH = new Start(StoredFormat.NEVER, 0, 0);
    static final Start UNKNOWN = new Start(0, 0, 0);

    /** Returns this start for a write that takes a doubt for outdated, instead of asking again. */
    Start narrowed() {
      return new Start(earliest, /* latest= */ 0, sent);
    }
  }

  /**
   * How a partition is reached.
   *
   * @param since from when on watches are believed, or null for all along
   * @param created the server's time at which this JVM created the partition, or 0
   */
  private record Route(ServerClock clock, @Nullable Long since, long created) {}

  private final AtomicReferenceArray<@Nullable Route> routes;
  private final long openedAt = System.nanoTime();

  WatchTimes(int partitions) {
    routes = new AtomicReferenceArray<>(partitions);
  }

  /** Notes that a request is about to take the connection that has this clock. */
  void sending(PartitionKeys partition, ServerClock clock) {
    Route route = routes.get(partition.number);
    while (route == null || !route.clock().equals(clock)) {
      Route next = new Route(clock, route == null ? null : System.nanoTime(), /* created= */ 0);
      route = routes.compareAndSet(partition.number, route, next) ? next : current(partition);
    }
  }

  /**
   * Notes that this JVM found no trace of a partition, and created it at that time. Its floor
   * outdates the earlier watches of other JVMs, for which it was lost. Here, a framework has opened
   * the cache on first use, inside a transaction, and nothing was removed from it before.
   */
  void created(PartitionKeys partition, long serverTime) {
    routes.updateAndGet(
        partition.number,
        route ->
            route == null || route.since() != null
                ? route
                : new Route(route.clock(), /* since= */ null, serverTime));
  }

  /** Translates a watch, for a request that takes the connection with this clock. */
  Start startOf(@Nullable Watch watch, PartitionKeys partition, ServerClock clock) {
    if (watch == null) {
      return Start.NO_WATCH;
    }
    Route route = current(partition);
    Reading present = clock.at(System.nanoTime());
    Reading start = clock.at(watch.nanoTime());
    if (route == null
        || !route.clock().equals(clock)
        || (route.since() != null && watch.nanoTime() - route.since() < 0)
        || start == null
        || present == null) {
      return Start.UNKNOWN;
    }
    boolean fromCreation =
        route.created() != 0
            && clock.at(openedAt) != null // Or the clock has jumped since.
            && openedAt - watch.nanoTime() < BEFORE_CREATION_NANOS;
    long earliest = Math.max(start.earliest(), fromCreation ? route.created() + 1 : 0);
    return new Start(earliest, start.latest(), present.earliest());
  }

  /** Returns whether more replies could still show that the watch began after that time. */
  boolean mayProveLater(Watch watch, PartitionKeys partition, long serverTime) {
    Route route = current(partition);
    Start start = route == null ? Start.UNKNOWN : startOf(watch, partition, route.clock());
    long drift = ServerClock.driftMicros(System.nanoTime() - watch.nanoTime());
    return start.earliest() <= serverTime && start.latest() - drift > serverTime;
  }

  private @Nullable Route current(PartitionKeys partition) {
    return routes.get(partition.number);
  }
}
