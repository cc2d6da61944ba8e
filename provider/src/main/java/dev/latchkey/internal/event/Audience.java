package dev.latchkey.internal.event;

import dev.latchkey.locking.Change;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Who hears one type of change, worked out when the listeners change and not for each event. */
record Audience<K, V>(
    List<RegisteredListener<K, V>> synchronous, List<ListenerQueue<K, V>> queues) {

  /** Returns the audience of each type, by its ordinal. */
  static <K, V> List<Audience<K, V>> byType(List<RegisteredListener<K, V>> listeners) {
    return Arrays.stream(Change.Type.values())
        .map(type -> of(listeners.stream().filter(listener -> listener.wants(type)).toList()))
        .toList();
  }

  private static <K, V> Audience<K, V> of(List<RegisteredListener<K, V>> listeners) {
    return new Audience<>(
        listeners.stream().filter(listener -> listener.queue == null).toList(),
        listeners.stream().map(listener -> listener.queue).filter(Objects::nonNull).toList());
  }
}
