package dev.latchkey.internal.heap.budget;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.function.DoubleConsumer;
import javax.management.ListenerNotFoundException;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

/** Tells how full each garbage collection has left the heap, on the JVM's notification thread. */
final class CollectionReports {
  private final DoubleConsumer onShare;
  private final NotificationListener listener = (notification, handback) -> report();

  /** Creates reports of the share of the largest heap that is in use, from 0 to 1. */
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

  /**
   * A pool counts as its last collection left it, since it has been filling with garbage ever
   * since. But an old generation beside an eden fills only with survivors, and may not be collected
   * until it is too late, so it counts as it is. Edens are the pools that support no threshold.
   */
  private void report() {
    List<MemoryPoolMXBean> pools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();
    boolean hasEden = !pools.stream().allMatch(MemoryPoolMXBean::isUsageThresholdSupported);
    long used = 0;
    for (MemoryPoolMXBean pool : pools) {
      MemoryUsage usage =
          hasEden && pool.isUsageThresholdSupported() ? pool.getUsage() : pool.getCollectionUsage();
      used += usage == null ? 0 : usage.getUsed();
    }
    onShare.accept((double) used / Runtime.getRuntime().maxMemory());
  }
}
