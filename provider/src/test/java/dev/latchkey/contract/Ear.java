package dev.latchkey.contract;

import dev.latchkey.locking.Change;
import java.util.List;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** A listener for every kind of event. */
interface Ear<K, V>
    extends CacheEntryCreatedListener<K, V>,
        CacheEntryUpdatedListener<K, V>,
        CacheEntryRemovedListener<K, V>,
        CacheEntryExpiredListener<K, V> {
  void hear(CacheEntryEvent<? extends K, ? extends V> event);

  /** Returns a listener that adds each event's change to a list. */
  @SuppressWarnings("unchecked") // An event's change has the event's types.
  static <K, V> Ear<K, V> into(List<Change<K, V>> changes) {
    return event -> changes.add(event.unwrap(Change.class));
  }

  @Override
  default void onCreated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    events.forEach(this::hear);
  }

  @Override
  default void onUpdated(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    events.forEach(this::hear);
  }

  @Override
  default void onRemoved(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    events.forEach(this::hear);
  }

  @Override
  default void onExpired(Iterable<CacheEntryEvent<? extends K, ? extends V>> events) {
    events.forEach(this::hear);
  }
}
