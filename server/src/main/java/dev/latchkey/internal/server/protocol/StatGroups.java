package dev.latchkey.internal.server.protocol;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The groups of figures that {@code stats} can be asked for. memcached sorts items into slab
 * classes by size. Here there are no slabs, so to its tools all items are in class {@value
 * #SLAB_CLASS}.
 */
public final class StatGroups {
  /** The class that every item is in. */
  public static final int SLAB_CLASS = 1;

  private static final int PAGE_BYTES = 1 << 20;

  /** What memcached counts and cannot happen here. Monitoring expects the names all the same. */
  private static final List<String> ALWAYS_ZERO =
      List.of(
          ("listen_disabled_num time_in_listen_disabled_us conn_yields reserved_fds malloc_fails"
                  + " get_expired get_flushed reclaimed crawler_reclaimed")
              .split(" ", -1));

  private final ServerStats stats;
  private final InstantSource clock;
  private final boolean authenticates;

  StatGroups(ServerStats stats, InstantSource clock, boolean authenticates) {
    this.stats = stats;
    this.clock = clock;
    this.authenticates = authenticates;
  }

  /** Returns a group's figures, or null if there is no such group. The main one has no name. */
  public @Nullable Map<String, Object> named(String group) {
    return switch (group) {
      case "" -> general();
      case "settings" -> settings();
      case "items" -> items();
      case "slabs" -> slabs();
      case "sizes" -> Map.of("sizes_status", "disabled");
      default -> null;
    };
  }

  private Map<String, Object> general() {
    Map<String, Object> figures = stats.general(clock.instant());
    ProcessorTime used = ProcessorTime.ofThisProcess();
    figures.put("rusage_user", seconds(used.user()));
    figures.put("rusage_system", seconds(used.system()));
    figures.put("connection_structures", number(figures, "curr_connections"));
    figures.put("accepting_conns", 1);
    ALWAYS_ZERO.forEach(name -> figures.put(name, 0));
    return figures;
  }

  private Map<String, Object> settings() {
    Map<String, Object> figures = stats.settings();
    figures.put("udpport", 0);
    figures.put("binding_protocol", "auto-negotiate");
    figures.put("auth_enabled_sasl", authenticates ? "yes" : "no");
    figures.put("auth_enabled_ascii", authenticates ? "yes" : "no");
    for (String feature : List.of("cas_enabled", "flush_enabled", "dump_enabled", "lru_crawler")) {
      figures.put(feature, "yes");
    }
    return figures;
  }

  private Map<String, Object> items() {
    Map<String, Object> all = stats.general(clock.instant());
    Map<String, Object> figures = new LinkedHashMap<>();
    if (number(all, "curr_items") > 0) {
      String prefix = "items:" + SLAB_CLASS + ":";
      figures.put(prefix + "number", number(all, "curr_items"));
      figures.put(prefix + "mem_requested", number(all, "bytes"));
      figures.put(prefix + "evicted", number(all, "evictions"));
    }
    return figures;
  }

  /** A chunk is an item of the mean size. */
  private Map<String, Object> slabs() {
    Map<String, Object> all = stats.general(clock.instant());
    Map<String, Object> figures = new LinkedHashMap<>();
    long items = number(all, "curr_items");
    long bytes = number(all, "bytes");
    if (items > 0) {
      String prefix = SLAB_CLASS + ":";
      long chunk = bytes / items;
      long room = chunk == 0 ? items : Math.max(items, number(all, "limit_maxbytes") / chunk);
      figures.put(prefix + "chunk_size", chunk);
      figures.put(prefix + "total_pages", bytes / PAGE_BYTES + 1);
      figures.put(prefix + "total_chunks", room);
      figures.put(prefix + "used_chunks", items);
      figures.put(prefix + "free_chunks", room - items);
    }
    figures.put("active_slabs", items > 0 ? 1 : 0);
    figures.put("total_malloced", bytes);
    return figures;
  }

  private static long number(Map<String, Object> figures, String name) {
    return ((Number) requireNonNull(figures.get(name))).longValue();
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%d.%06d", time.toSeconds(), time.toNanosPart() / 1000);
  }
}
