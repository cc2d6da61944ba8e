package dev.latchkey.internal.server.protocol;

import dev.latchkey.LatchkeyCacheMXBean;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.concurrent.atomic.AtomicInteger;

/** One server's statistics, under memcached's names. */
public final class ServerStats {
  /** The totals, which {@code stats reset} sets to zero. */
  public enum Counter {
    TOTAL_CONNECTIONS,
    REJECTED_CONNECTIONS,
    STALLED_CONNECTIONS,
    CMD_GET,
    CMD_SET,
    CMD_FLUSH,
    CMD_TOUCH,
    GET_HITS,
    GET_MISSES,
    DELETE_HITS,
    DELETE_MISSES,
    INCR_HITS,
    INCR_MISSES,
    DECR_HITS,
    DECR_MISSES,
    CAS_HITS,
    CAS_MISSES,
    CAS_BADVAL,
    TOUCH_HITS,
    TOUCH_MISSES,
    STORE_TOO_LARGE,
    AUTH_CMDS,
    AUTH_ERRORS,
    BYTES_READ,
    BYTES_WRITTEN,
    TOTAL_ITEMS
  }

  /** Clients read the leading numbers to learn which of memcached's commands they may use. */
  public static final String VERSION =
      "1.6.18-latchkey-"
          + ResourceBundle.getBundle("dev.latchkey.server.build").getString("release");

  final Counters counters = new Counters();
  private final AtomicInteger connections = new AtomicInteger();
  private final long startedAt = System.nanoTime();
  private final LatchkeyCacheMXBean metrics;
  private final long memoryLimit;
  private final ServerLimits limits;
  private volatile long evictionsAtReset;

  ServerStats(LatchkeyCacheMXBean metrics, long memoryLimit, ServerLimits limits) {
    this.metrics = metrics;
    this.memoryLimit = memoryLimit;
    this.limits = limits;
  }

  /** Counts a new connection, and returns whether there is room for it. */
  public boolean admitConnection() {
    int most = limits.maxConnections();
    boolean admitted = connections.getAndUpdate(open -> Math.min(open + 1, most)) < most;
    counters.count(admitted ? Counter.TOTAL_CONNECTIONS : Counter.REJECTED_CONNECTIONS);
    return admitted;
  }

  /** Gives up the place of an admitted connection. */
  public void connectionClosed() {
    connections.decrementAndGet();
  }

  public void reset() {
    counters.reset();
    evictionsAtReset = metrics.getEvictions();
  }

  Map<String, Object> general(Instant now) {
    Map<String, Object> stats = new LinkedHashMap<>();
    stats.put("pid", ProcessHandle.current().pid());
    stats.put("uptime", Duration.ofNanos(System.nanoTime() - startedAt).toSeconds());
    stats.put("time", now.getEpochSecond());
    stats.put("version", VERSION);
    stats.put("pointer_size", Integer.getInteger("sun.arch.data.model", 64));
    stats.put("threads", limits.threads());
    stats.put("max_connections", limits.maxConnections());
    stats.put("curr_connections", connections.get());
    for (Counter counter : Counter.values()) {
      stats.put(counter.name().toLowerCase(Locale.ROOT), counters.total(counter));
    }
    stats.put("limit_maxbytes", memoryLimit);
    stats.put("bytes", metrics.getEstimatedMemory());
    stats.put("curr_items", metrics.getEstimatedSize());
    stats.put("evictions", metrics.getEvictions() - evictionsAtReset);
    stats.put("curr_locks", metrics.getLocksHeld());
    stats.put("locks_granted", metrics.getLocksGranted());
    stats.put("locks_refused", metrics.getLocksRefused());
    stats.put("locks_lapsed", metrics.getLocksLapsed());
    return stats;
  }

  Map<String, Object> settings() {
    Map<String, Object> stats = new LinkedHashMap<>();
    stats.put("maxbytes", memoryLimit);
    stats.put("maxconns", limits.maxConnections());
    stats.put("num_threads", limits.threads());
    stats.put("item_size_max", limits.maxItemSize());
    return stats;
  }
}
