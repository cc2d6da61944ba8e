package dev.latchkey.internal.heap.budget;

import static java.util.Objects.requireNonNullElse;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.function.DoubleConsumer;
import javax.management.ListenerNotFoundException;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

/**
 * * Tells how full the collectors leave the part of the heap where a cache's entries end up, on the
 * JVM's notification thread.
 *
 * <p>Garbage must not pass for fullness, and one collection must not count twice. So a high figure
 * is reported only as a collection of that part has left it. G1 alone may not get to that until it
 * is too late, and keeps little garbage there, so its figure is also reported whenever it has
 * risen.
 */
final class CollectionReports {
  static final double NEARLY_FULL = 0.85;

  private static final double RISE_WORTH_A_REPORT = 0.02;

  private final DoubleConsumer onShare;
  private final NotificationListener listener = (notification, handback) -> report();

  // Only the notification thread uses these.
  private double lastCollected;
  private double lastReported;

  /** Creates reports of the share that is in use, from 0 to 1. */
  CollectionReports(DoubleConsumer onShare) {
    this.onShare = onShare;
  }

  void start() {
    collectors().forEach(collector -> collector.addNotificationListener(listener, null, null));
  }

  void stop() {
    for (NotificationEmitter collector : collectors()) {
      try {
        collector.removeNotificationListener(listener);
      } catch (ListenerNotFoundException e) {
        throw new IllegalStateException("The reports were not started", e);
      }
    }
  }

  private static List<NotificationEmitter> collectors() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(NotificationEmitter.class::isInstance)
        .map(NotificationEmitter.class::cast)
        .toList();
  }

  /** Reports what is news in the share that is in use now, and that the last collection left. */
  void observe(double now, double collected, boolean g1) {
    boolean wasCollected = collected != lastCollected;
    boolean hasRisen = g1 && now >= lastReported + RISE_WORTH_A_REPORT;
    lastCollected = collected;
    if (now < NEARLY_FULL || wasCollected || hasRisen) {
      lastReported = wasCollected && !g1 ? collected : now;
      onShare.accept(lastReported);
    }
  }

  /** The pools that support no threshold are those that are meant to fill up with garbage. */
  private void report() {
    double now = 0;
    double collected = 0;
    long most = 0;
    boolean g1 = false;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()) {
        now += pool.getUsage().getUsed();
        collected += requireNonNullElse(pool.getCollectionUsage(), pool.getUsage()).getUsed();
        most = Math.max(most, pool.getUsage().getMax());
        g1 |= pool.getName().startsWith("G1");
      }
    }
    most = most > 0 ? most : Runtime.getRuntime().maxMemory();
    observe(now / most, collected / most, g1);
  }
}
