package dev.latchkey.internal.event;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The changes that an asynchronous listener has yet to hear, and the one thread at a time that
 * delivers them. Writers link a change under the monitor, and that thread follows the links without
 * it. Each link has the running total of bytes, so the backlog is the difference of two totals,
 * which no error can leave wrong for longer than one event.
 */
final class ListenerQueue<K, V> {
  private final EventBacklog backlog;
  private final Consumer<StoredChange<K, V>> delivery;
  private final TaskQueue worker;
  private final Signal progress = new Signal();
  private final LongSupplier share = this::bytes;

  /** The last link that was taken. Only the delivering thread changes it. */
  private Link<K, V> head = new Link<>(null, 0);

  @GuardedBy("this")
  private Link<K, V> tail = head;

  private volatile long bytesQueued;
  private volatile long bytesHeard;
  private volatile boolean draining;
  private volatile boolean closed;

  private static final class Link<K, V> {
    final long bytesSoFar;
    @Nullable StoredChange<K, V> change;
    volatile @Nullable Link<K, V> next;

    Link(@Nullable StoredChange<K, V> change, long bytesSoFar) {
      this.change = change;
      this.bytesSoFar = bytesSoFar;
    }
  }

  ListenerQueue(EventBacklog backlog, Executor threads, Consumer<StoredChange<K, V>> delivery) {
    this.backlog = backlog;
    this.delivery = delivery;
    this.worker = new TaskQueue(threads, /* mostWorkers= */ 1);
    backlog.include(share);
  }

  /** Queues a change, and returns whether it needs a call of {@link #resume}. */
  boolean add(StoredChange<K, V> change) {
    long bytes = EventBacklog.bytesOf(change);
    synchronized (this) {
      Link<K, V> link = new Link<>(change, bytesQueued + bytes);
      tail.next = link;
      tail = link;
      bytesQueued = link.bytesSoFar;
    }
    return !draining;
  }

  /** Finds a thread for what is queued, unless one is at work. */
  void resume() {
    if (!draining && !closed && bytes() > 0) {
      if (!worker.hasWaitingTasks()) {
        worker.add(this::drain);
      }
      worker.resume();
    }
  }

  /** Resumes, also if an error has ended the thread that seems to be at work. */
  void revive() {
    worker.revive();
    if (worker.isIdle()) {
      draining = false;
    }
    resume();
  }

  /** Waits for the listener to hear what is queued now, and returns whether it did in time. */
  boolean awaitHeard(WaitBudget wait) {
    long queued = bytesQueued;
    revive();
    for (var next = progress.next(); bytesHeard < queued; next = progress.next()) {
      if (!wait.await(next, EventDispatcher.RECHECK_NANOS)) {
        return false;
      }
    }
    return true;
  }

  /** Drops what is queued. It no longer counts, even if the listener is stuck. */
  void close() {
    closed = true;
    head.next = null;
    backlog.exclude(share);
  }

  private long bytes() {
    return bytesQueued - bytesHeard;
  }

  /** A writer links and then reads {@link #draining}, and this does the reverse, so one sees it. */
  private void drain() {
    do {
      draining = true;
      try {
        deliverLinked();
      } finally {
        draining = false;
      }
    } while (head.next != null && !closed);
  }

  private void deliverLinked() {
    bytesHeard = head.bytesSoFar;
    for (Link<K, V> link = head.next; link != null && !closed; link = link.next) {
      StoredChange<K, V> change = link.change;
      link.change = null;
      head.next = null; // Or a link that has been promoted would keep all later ones alive.
      head = link;
      if (change != null) {
        delivery.accept(change);
      }
      Thread.interrupted(); // One call's interrupt is not the next one's.
      bytesHeard = link.bytesSoFar;
      progress.signalAll();
      backlog.shrunk();
    }
  }
}
