package dev.latchkey.internal.event;

import dev.latchkey.locking.Change;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Who hears one type of change, worked out when the listeners change and not for each event. */
record Audience<K, V>(
    List<RegisteredListener<K, V>> synchronous, List<ListenerQueue<K, V>> queues) {

  /** Returns the audience of every type. */
  static <K, V> Map<Change.Type, Audience<K, V>> byType(List<RegisteredListener<K, V>> listeners) {
    Map<Change.Type, Audience<K, V>> audiences = new EnumMap<>(Change.Type.class);
    for (Change.Type type : Change.Type.values()) {
      audiences.put(type, of(listeners.stream().filter(each -> each.wants(type)).toList()));
    }
    return audiences;
  }

  private static <K, V> Audience<K, V> of(List<RegisteredListener<K, V>> listeners) {
    return new Audience<>(
        listeners.stream().filter(listener -> listener.queue == null).toList(),
        listeners.stream().map(listener -> listener.queue).filter(Objects::nonNull).toList());
  }
}
