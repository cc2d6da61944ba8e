package dev.latchkey.internal.heap.budget;

import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.ListenerNotFoundException;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

/** Runs a task after each garbage collection, on the JVM's notification thread. */
final class CollectionReports {
  private final NotificationListener listener;

  CollectionReports(Runnable task) {
    listener = (notification, handback) -> task.run();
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
}
