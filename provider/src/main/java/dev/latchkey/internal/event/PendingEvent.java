package dev.latchkey.internal.event;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * One change's place in its key's line for the synchronous listeners. It is <b>ready</b> once the
 * change before it has been delivered. Its <b>owner</b> is the scope that will deliver it, and
 * without one it is <b>abandoned</b> to the cache's threads.
 *
 * <p>An error may strike between any two steps, so readiness is read from the predecessor and never
 * has to be passed on. A wake-up only saves time, and {@link #repair} may repeat any step.
 */
final class PendingEvent<K, V> {
  /** About as long as a quick listener takes, and far less than parking does. */
  private static final int SPINS = 1024;

  final StoredChange<K, V> change;

  // For the owner's list of what it owes.
  @Nullable PendingEvent<?, ?> nextOwed;
  boolean inherited;

  private final KeyOrderedDispatcher<K, V> lines;
  private final List<RegisteredListener<K, V>> audience;

  /** The event before this one, until this one is seen to be ready. */
  private volatile @Nullable PendingEvent<K, V> predecessor;

  /** The event after this one, if it wants to be woken. */
  private volatile @Nullable PendingEvent<K, V> successor;

  private volatile @Nullable CountDownLatch wakeUp;
  private volatile boolean finished;

  /** Changed under the monitor, once the event is in its line. */
  private @Nullable DeliveryScope<?, ?> owner;

  /** How many of the audience have been called. Nobody is called twice. */
  @GuardedBy("this")
  private int called;

  @GuardedBy("this")
  private boolean calling;

  @GuardedBy("this")
  private long bytesInBacklog;

  PendingEvent(
      KeyOrderedDispatcher<K, V> lines,
      StoredChange<K, V> change,
      List<RegisteredListener<K, V>> audience,
      @Nullable PendingEvent<K, V> predecessor,
      @Nullable DeliveryScope<?, ?> owner) {
    this.lines = lines;
    this.change = change;
    this.audience = audience;
    this.owner = owner;
    if (predecessor != null) {
      this.predecessor = predecessor;
    }
  }

  EventDispatcher<K, V> dispatcher() {
    return lines.owner;
  }

  @Nullable PendingEvent<K, V> predecessor() {
    return predecessor;
  }

  boolean isFinished() {
    return finished;
  }

  /** Returns the owner, if the line is waiting for it. */
  synchronized @Nullable DeliveryScope<?, ?> awaitedOwner() {
    return !finished && isReady() ? owner : null;
  }

  synchronized boolean isOwedTo(RegisteredListener<K, V> listener) {
    return !finished && audience.indexOf(listener) >= called - (calling ? 1 : 0);
  }

  /** Returns whether this is ready, after a moment's spin if need be. */
  boolean isReadySoon() {
    for (int spins = 0; !isReady(); spins++) {
      if (spins == SPINS) {
        return false;
      }
      Thread.onSpinWait();
    }
    return true;
  }

  /** Waits until this is ready, and returns false if the busy timeout passes first. */
  boolean awaitReady() {
    CountDownLatch latch = new CountDownLatch(1);
    wakeUp = latch;
    askToBeWoken();
    WaitBudget wait = lines.owner.waitAfterChange();
    while (!isReady()) {
      if (!wait.await(latch, EventDispatcher.RECHECK_NANOS)) {
        return false;
      } else if (!isReady()) {
        lines.resumeForWaiter();
      }
    }
    return true;
  }

  CacheEntryListenerException heardLater() {
    return new CacheEntryListenerException(
        lines.owner.errors.about(change.key())
            + " was changed, but its listeners are still busy with an earlier change after"
            + " busy-timeout. They will hear of this one later.");
  }

  /** Calls every listener while the scope is the owner, and then throws the first one's failure. */
  void deliver(DeliveryScope<?, ?> scope) {
    FailureCollector failures = null;
    for (var listener = next(scope); listener != null; listener = next(scope)) {
      try {
        lines.owner.call(listener, change);
      } catch (RuntimeException e) {
        failures = failures != null ? failures : new FailureCollector();
        failures.add(e);
      }
    }
    if (finished) {
      leaveLine();
    }
    if (failures != null) {
      failures.throwFirst();
    }
  }

  /** Changes the owner, unless someone else has. Null stands for the cache's threads. */
  synchronized void handOver(@Nullable DeliveryScope<?, ?> from, DeliveryScope<?, ?> to) {
    if (owner == from && !finished) {
      owner = to;
    }
  }

  /** Leaves the delivery to the cache's own threads, if that scope is the owner. */
  void abandon(@Nullable DeliveryScope<?, ?> scope) {
    queueForBackground(scope);
    lines.background.resume();
  }

  /** Abandons this, but starts no thread. */
  void queueForBackground(@Nullable DeliveryScope<?, ?> scope) {
    disown(scope);
    queueIfDue();
  }

  /** If another thread is stuck in that listener, goes on without it and returns its scope. */
  synchronized @Nullable DeliveryScope<?, ?> takeFrom(RegisteredListener<K, V> retired) {
    DeliveryScope<?, ?> stuck = owner;
    if (stuck == null
        || !calling
        || audience.get(called - 1) != retired
        || stuck.isOfCallingThread()) {
      return null;
    }
    queueForBackground(stuck);
    return stuck;
  }

  /**
   * Takes this from an owner that will not deliver it, and queues it if it is due.
   *
   * @param requeue whether to queue it although it should be queued already
   */
  synchronized void repair(boolean requeue) {
    DeliveryScope<?, ?> scope = owner;
    if (scope == null ? requeue : scope.hasEnded() || (scope.isStuck() && !calling)) {
      queueForBackground(scope);
    }
  }

  private boolean isReady() {
    PendingEvent<K, V> before = predecessor;
    if (before != null && before.finished) {
      predecessor = null;
      return true;
    }
    return before == null;
  }

  /** Whoever asks must then look whether this is ready, since it may have been too late. */
  private void askToBeWoken() {
    PendingEvent<K, V> before = predecessor;
    if (before != null) {
      before.successor = this;
    }
  }

  private synchronized void disown(@Nullable DeliveryScope<?, ?> scope) {
    if (owner == scope && !finished) {
      if (bytesInBacklog == 0) {
        long bytes = EventBacklog.bytesOf(change);
        lines.abandonedBytes.addAndGet(bytes);
        bytesInBacklog = bytes;
      }
      owner = null;
      calling = false;
      askToBeWoken();
    }
  }

  private synchronized boolean queueIfDue() {
    boolean due = owner == null && !finished && isReady();
    if (due) {
      lines.background.add(() -> lines.owner.deliverUnattended(this::adoptAndDeliver));
    }
    return due;
  }

  private void adoptAndDeliver(DeliveryScope<?, ?> scope) {
    handOver(null, scope);
    deliver(scope);
    lines.owner.backlog.shrunk();
  }

  /** Returns the listener for the scope to call next. After the last, this is finished. */
  private synchronized @Nullable RegisteredListener<K, V> next(DeliveryScope<?, ?> scope) {
    if (owner != scope) {
      return null;
    } else if (called < audience.size()) {
      RegisteredListener<K, V> listener = audience.get(called);
      called++;
      calling = true;
      return listener;
    }
    if (bytesInBacklog != 0) {
      lines.abandonedBytes.addAndGet(-bytesInBacklog);
    }
    owner = null;
    finished = true;
    return null;
  }

  private void leaveLine() {
    PendingEvent<K, V> next = successor;
    if (next != null) {
      successor = null;
      CountDownLatch latch = next.wakeUp;
      if (latch != null) {
        latch.countDown();
      }
      if (next.queueIfDue()) {
        lines.background.resume();
      }
    }
    lines.forget(this);
  }
}
