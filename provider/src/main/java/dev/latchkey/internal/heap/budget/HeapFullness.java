package dev.latchkey.internal.heap.budget;

import static java.util.Objects.requireNonNullElse;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Judges from a series of readings how full of live objects the part of the heap is where a cache's
 * entries end up. Garbage must not pass for fullness, one collection must not count twice, and the
 * news must come before the heap runs out. What that takes depends on the collector. Not
 * thread-safe.
 */
final class HeapFullness {
  static final double NEARLY_FULL = 0.85;

  private static final double RISE_WORTH_A_REPORT = 0.02;

  enum Collector {
    /** Lets the old generation fill with garbage, and has the eden in reserve when it is full. */
    STOPPING,
    /** Keeps little garbage there, but may not collect it until it is too late. */
    G1,
    /**
     * Has garbage everywhere and no eden to fall back on, so the last collection must be
     * extrapolated.
     */
    CONCURRENT
  }

  /**
   * The heap at one moment.
   *
   * @param used the share that is in use, with garbage
   * @param collected the share that the last collections left
   * @param collection changes with each collection of the old objects
   */
  record Reading(Collector collector, double used, double collected, long collection) {
    /** Looking them up makes far more garbage than reading them, and the heap may have no room. */
    private static final List<MemoryPoolMXBean> POOLS =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();

    /** Reads this JVM's heap. An eden or a survivor space is a pool that supports no threshold. */
    static Reading take() {
      Collector collector = Collector.CONCURRENT;
      double used = 0;
      double collected = 0;
      long collection = 0;
      long most = 0;
      for (MemoryPoolMXBean pool : POOLS) {
        boolean young = pool.getName().contains("Young"); // Only concurrent collectors say so.
        if (!young && !pool.isUsageThresholdSupported()) {
          collector = pool.getName().startsWith("G1") ? Collector.G1 : Collector.STOPPING;
          continue;
        }
        MemoryUsage usage = pool.getUsage();
        long left = requireNonNullElse(pool.getCollectionUsage(), usage).getUsed();
        used += usage.getUsed();
        collected += left;
        collection += young ? 0 : left;
        most = Math.max(most, usage.getMax());
      }
      most = most > 0 ? most : Runtime.getRuntime().maxMemory();
      return new Reading(collector, used / most, collected / most, collection);
    }
  }

  private long lastCollection;
  private double sharePerCachedByte = Double.POSITIVE_INFINITY;
  private double lastReported;

  /**
   * Returns the share that is full, if there is news of it, given what the caches think they have.
   */
  OptionalDouble judge(Reading reading, long cachedBytes) {
    double cached = Math.max(1, cachedBytes);
    boolean wasCollected = reading.collection != lastCollection;
    if (wasCollected) {
      lastCollection = reading.collection;
      sharePerCachedByte = reading.collected / cached;
    }
    double share =
        switch (reading.collector) {
          case STOPPING -> wasCollected ? reading.collected : reading.used;
          case G1 -> reading.used;
          case CONCURRENT -> Math.min(reading.used, sharePerCachedByte * cached);
        };
    boolean hasRisen =
        reading.collector != Collector.STOPPING && share >= lastReported + RISE_WORTH_A_REPORT;
    if (share >= NEARLY_FULL && !wasCollected && !hasRisen) {
      return OptionalDouble.empty();
    }
    lastReported = share;
    return OptionalDouble.of(share);
  }
}
