package dev.latchkey.event;

import dev.latchkey.store.Patience;
import dev.latchkey.store.Refusals;
import dev.latchkey.store.StoredChange;
import dev.latchkey.threads.TaskQueue;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import javax.cache.CacheException;
import javax.cache.event.CacheEntryListenerException;

/**
 * Keeps each key's changes in order for the synchronous listeners, with no lock held while one
 * runs. A change takes a {@link Turn} inside the store, where the order is known. The writer
 * delivers it after leaving the store, when its turn comes. Changes with no writer, such as
 * expiries, are delivered by the cache's own threads.
 */
final class Lines<K, V> {
  /** More than one, so that a writer behind an expiry does not wait for other keys' listeners. */
  private static final int BACKGROUND_THREADS = 4;

  private final Map<K, Turn<K, V>> lastInLine = new ConcurrentHashMap<>();
  private final Listeners<K, V> listeners;
  private final Backlog backlog;
  private final Refusals refusals;
  private final long busyTimeout;
  private final TaskQueue background;

  Lines(
      Listeners<K, V> listeners,
      Backlog backlog,
      Refusals refusals,
      long busyTimeout,
      Executor threads) {
    this.listeners = listeners;
    this.backlog = backlog;
    this.refusals = refusals;
    this.busyTimeout = busyTimeout;
    this.background = new TaskQueue(threads, BACKGROUND_THREADS);
  }

  Turn<K, V> join(StoredChange<K, V> change, List<Subscriber<K, V>> audience) {
    Turn<K, V> turn = new Turn<>(this, change, audience);
    Turn<K, V> before = lastInLine.put(change.key(), turn);
    if (before == null || !before.precede(turn)) {
      turn.becomeReady();
    }
    return turn;
  }

  /** Every listener hears the change, even if an earlier one throws. */
  void deliver(Turn<K, V> turn) {
    CacheEntryListenerException failure = null;
    try {
      for (Subscriber<K, V> subscriber : turn.audience) {
        try {
          listeners.call(subscriber, turn.change);
        } catch (CacheEntryListenerException e) {
          failure = Delivery.combine(failure, e);
        }
      }
    } finally {
      lastInLine.remove(turn.change.key(), turn);
      turn.finish();
    }
    if (failure != null) {
      throw failure;
    }
  }

  void expectInBackground(Turn<K, V> turn) {
    backlog.add(turn.change);
  }

  void deliverInBackground(Turn<K, V> turn) {
    background.execute(() -> listeners.runInBackground(turn.change, turn::deliver));
  }

  boolean awaitIdle(long deadline) {
    return background.awaitIdle(deadline);
  }

  /** The change has been made by now, so an interrupt is no reason to leave. */
  Patience patience() {
    return Patience.uninterruptible(refusals.cacheName(), busyTimeout);
  }

  CacheException busy(K key) {
    return new CacheEntryListenerException(
        refusals.about(key)
            + " was changed, but its listeners are still busy with an earlier change after"
            + " busy-timeout. They will hear of this one later.");
  }
}
