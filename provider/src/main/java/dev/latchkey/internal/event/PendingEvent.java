package dev.latchkey.internal.event;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * One change's place in its key's line for the synchronous listeners. It is <b>ready</b> once the
 * change before it has been delivered, and <b>abandoned</b> if it is left to the cache's threads.
 */
final class PendingEvent<K, V> {
  final StoredChange<K, V> change;

  /** The event before this one, until this one is ready. */
  volatile @Nullable PendingEvent<K, V> predecessor;

  private final KeyOrderedDispatcher<K, V> lines;
  private final CountDownLatch ready = new CountDownLatch(1);

  /** Who has yet to hear the change. A listener stays first until its call has returned. */
  @GuardedBy("this")
  private final Queue<RegisteredListener<K, V>> audience;

  @GuardedBy("this")
  private @Nullable PendingEvent<K, V> successor;

  @GuardedBy("this")
  private @Nullable DispatchScope<?, ?> deliverer;

  @GuardedBy("this")
  private boolean abandoned;

  @GuardedBy("this")
  private boolean scheduled;

  @GuardedBy("this")
  private boolean finished;

  PendingEvent(
      KeyOrderedDispatcher<K, V> lines,
      StoredChange<K, V> change,
      Queue<RegisteredListener<K, V>> audience) {
    this.lines = lines;
    this.change = change;
    this.audience = audience;
  }

  /** Takes the place behind the {@link #predecessor}. */
  void follow() {
    PendingEvent<K, V> before = predecessor;
    if (before == null || !before.precede(this)) {
      becomeReady();
    }
  }

  EventBacklog backlog() {
    return lines.owner.backlog;
  }

  boolean isReady() {
    return ready.getCount() == 0;
  }

  synchronized boolean isOwedTo(RegisteredListener<K, V> listener) {
    return audience.contains(listener);
  }

  /** Waits until this is ready, and throws if the busy timeout passes first. */
  void awaitReady() {
    if (isReady()) {
      return;
    }
    WaitBudget wait = lines.owner.waitAfterChange();
    while (wait.await(ready, EventDispatcher.RECHECK_NANOS)) {
      if (isReady()) {
        return;
      }
      lines.resume();
    }
    throw new CacheEntryListenerException(
        lines.owner.errors.about(change.key())
            + " was changed, but its listeners are still busy with an earlier change after"
            + " busy-timeout. They will hear of this one later.");
  }

  /** Calls every listener on this thread, and then throws the first one's failure. */
  void deliver(DispatchScope<?, ?> scope) {
    RegisteredListener<K, V> listener = begin(scope);
    try {
      FailureCollector failures = new FailureCollector();
      for (; listener != null; listener = next(scope)) {
        try {
          lines.owner.call(listener, change);
        } catch (RuntimeException e) {
          failures.add(e);
        }
      }
      failures.throwFirst();
    } finally {
      finish(scope);
    }
  }

  /** Leaves the delivery to the cache's own threads. */
  void abandon() {
    queueForBackground();
    lines.background.resume();
  }

  /** Abandons this, but starts no thread. */
  synchronized void queueForBackground() {
    if (!abandoned) {
      abandoned = true;
      lines.abandoned.add(change);
    }
    queueIfDue();
  }

  /**
   * If another thread is stuck in that listener, goes on without it, and so do its other events.
   */
  void takeFrom(RegisteredListener<K, V> retired) {
    DispatchScope<?, ?> stuck;
    synchronized (this) {
      stuck = deliverer;
      if (stuck == null || audience.peek() != retired || stuck.isOfCallingThread()) {
        return;
      }
      deliverer = null;
      scheduled = false;
    }
    lines.background.allowAnotherWorker(); // The stuck thread may be one of the few.
    abandon();
    stuck.abandonAll();
  }

  void scheduleIfDue() {
    if (queueIfDue()) {
      lines.background.resume();
    }
  }

  private synchronized boolean queueIfDue() {
    if (!abandoned || scheduled || !isReady()) {
      return false;
    }
    lines.background.add(() -> lines.owner.deliverUnattended(this::deliver));
    scheduled = true;
    return true;
  }

  private synchronized @Nullable RegisteredListener<K, V> begin(DispatchScope<?, ?> scope) {
    deliverer = scope;
    return audience.peek();
  }

  private synchronized @Nullable RegisteredListener<K, V> next(DispatchScope<?, ?> scope) {
    if (deliverer != scope) {
      return null;
    }
    audience.remove();
    return audience.peek();
  }

  private void finish(DispatchScope<?, ?> scope) {
    PendingEvent<K, V> next;
    synchronized (this) {
      if (deliverer != scope) {
        return;
      }
      deliverer = null;
      finished = true;
      audience.clear();
      next = successor;
      successor = null;
      if (abandoned) {
        lines.abandoned.remove(change);
      }
    }
    if (next != null) {
      next.becomeReady();
    }
    lines.forget(this);
  }

  /** Lines up the next change behind this one, or returns false if this one is over. */
  private synchronized boolean precede(PendingEvent<K, V> next) {
    successor = finished ? null : next;
    return !finished;
  }

  private void becomeReady() {
    predecessor = null;
    ready.countDown();
    scheduleIfDue();
  }
}
