package dev.latchkey.internal.event;

import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key's changes in order for the synchronous listeners, with no lock held while one
 * runs. A key's {@link PendingEvent}s form a linked line, of which this knows the last.
 */
final class KeyOrderedDispatcher<K, V> {
  /** More than one, so that a writer behind an expiry does not wait for other keys' listeners. */
  private static final int BACKGROUND_THREADS = 4;

  /** Far more than there are lines, so that writers seldom share a cache line of the table. */
  private static final int EXPECTED_LINES = 512;

  final EventDispatcher<K, V> owner;
  final TaskQueue background;

  /** The backlog of the events that are left to {@link #background}. */
  final AtomicLong abandonedBytes = new AtomicLong();

  private final Map<K, PendingEvent<K, V>> lastInLine = new ConcurrentHashMap<>(EXPECTED_LINES);
  private final Signal progress = new Signal();
  private final AtomicLong lastResumedForWaiter = new AtomicLong(System.nanoTime());

  KeyOrderedDispatcher(EventDispatcher<K, V> owner, Executor threads) {
    this.owner = owner;
    this.background = new TaskQueue(threads, BACKGROUND_THREADS);
    owner.backlog.include(abandonedBytes::get);
  }

  /**
   * Lines a change up, for that scope or else for the cache's threads. The store calls for one key
   * one at a time.
   */
  void join(
      StoredChange<K, V> change,
      List<RegisteredListener<K, V>> audience,
      @Nullable DeliveryScope<K, V> scope) {
    var event = new PendingEvent<>(this, change, audience, lastInLine.get(change.key()), scope);
    lastInLine.put(change.key(), event);
    if (scope == null || !scope.takeOn(event)) {
      event.queueForBackground(scope);
      owner.noteQueued();
    }
  }

  /** Forgets a finished event. If its key throws here it stays, but is in nobody's way. */
  void forget(PendingEvent<K, V> event) {
    progress.signalAll();
    lastInLine.remove(event.change.key(), event);
  }

  /** Waits for the listener to hear what is pending now, and returns whether it did in time. */
  boolean awaitHeardBy(RegisteredListener<K, V> listener, WaitBudget wait) {
    for (PendingEvent<K, V> event : pending()) {
      for (var next = progress.next(); event.isOwedTo(listener); next = progress.next()) {
        if (!wait.await(next, EventDispatcher.RECHECK_NANOS)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Lets the lines move on past a retired listener that has not returned. */
  void takeEventsFrom(RegisteredListener<K, V> retired) {
    for (PendingEvent<K, V> event : pending()) {
      DeliveryScope<?, ?> stuck = event.takeFrom(retired);
      if (stuck != null) {
        background.allowAnotherWorker(); // The stuck thread may be one of the few.
        stuck.markStuck();
      }
    }
    resume();
  }

  /** Gives the cache's threads each event that is due and has nobody to deliver it. */
  void resume() {
    boolean requeue = !background.hasWaitingTasks();
    pending().forEach(event -> event.repair(requeue));
    background.revive();
  }

  /** Resumes for a writer that has waited long. One pass serves all, however many there are. */
  void resumeForWaiter() {
    long last = lastResumedForWaiter.get();
    long now = System.nanoTime();
    if (now - last >= EventDispatcher.RECHECK_NANOS / 2
        && lastResumedForWaiter.compareAndSet(last, now)) {
      resume();
    }
  }

  /** Looks for owners that an error has ended unnoticed, and drops what errors left in the map. */
  void inspect() {
    pending().stream()
        .map(PendingEvent::awaitedOwner)
        .filter(Objects::nonNull)
        .distinct()
        .forEach(DeliveryScope::doubt);
    resume();
    lastInLine.values().removeIf(PendingEvent::isFinished);
  }

  private List<PendingEvent<K, V>> pending() {
    List<PendingEvent<K, V>> events = new ArrayList<>();
    for (PendingEvent<K, V> last : lastInLine.values()) {
      for (var event = last; event != null; event = event.predecessor()) {
        events.add(event);
      }
    }
    return events;
  }
}
