package dev.latchkey.internal.event;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoredChange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a cache, as its listeners see it. It gathers the events that the operation owes
 * the synchronous ones, and {@link #close} delivers them on its thread.
 *
 * <p>A thread's scopes nest, across all caches. An operation inside a listener, loader, writer or
 * processor delivers what is ready and hands on the rest: to the operation whose listener it is in,
 * or else to the cache's own threads.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class DispatchScope<K, V> implements ChangeSink<K, V>, AutoCloseable {
  private static final int RESERVED_FRAMES = 512;
  private static final ThreadLocal<@Nullable DispatchScope<?, ?>> INNERMOST = new ThreadLocal<>();

  private record Owed(PendingEvent<?, ?> event, boolean mayWait) {}

  private final EventDispatcher<K, V> dispatcher;
  private final boolean holdsKeys;

  /** Null in a scope that all threads share, for operations that began with no listeners. */
  private final @Nullable Thread thread;

  private final @Nullable DispatchScope<?, ?> outer;
  private final boolean outermost;
  private final boolean waitsAfterwards;

  @GuardedBy("this")
  private final Queue<Owed> owed = new ArrayDeque<>(2);

  @GuardedBy("this")
  private boolean drained;

  private boolean delivering;
  private boolean changedAnything;

  /** The backlogs of the events that inner operations have handed on to this one. */
  private Set<EventBacklog> inheritedBacklogs = Set.of();

  /** Creates a scope for all threads, which leaves every event to the cache's own. */
  DispatchScope(EventDispatcher<K, V> dispatcher, boolean holdsKeys) {
    this.dispatcher = dispatcher;
    this.holdsKeys = holdsKeys;
    this.thread = null;
    this.outer = null;
    this.outermost = false;
    this.waitsAfterwards = false;
  }

  /** Creates a scope for one operation of the calling thread. */
  DispatchScope(EventDispatcher<K, V> dispatcher, boolean holdsKeys, boolean waitsAfterwards) {
    this.dispatcher = dispatcher;
    this.holdsKeys = holdsKeys;
    this.thread = Thread.currentThread();
    this.outer = INNERMOST.get();
    this.outermost = outer == null && !HeldKeys.any();
    this.waitsAfterwards = waitsAfterwards;
  }

  /** Returns the backlogs that may be unable to shrink until this thread goes on. */
  static List<EventBacklog> enclosingBacklogs() {
    List<EventBacklog> backlogs = new ArrayList<>();
    for (DispatchScope<?, ?> scope = INNERMOST.get(); scope != null; scope = scope.outer) {
      backlogs.add(scope.dispatcher.backlog);
      backlogs.addAll(scope.inheritedBacklogs);
    }
    return backlogs;
  }

  /** Begins the operation on this thread. */
  DispatchScope<K, V> open() {
    boolean recursing =
        (holdsKeys && HeldKeys.enter() > 1) || (outer != null && outer.outer != null);
    try {
      var unused = reserveStack(recursing ? RESERVED_FRAMES : 0);
    } catch (StackOverflowError e) {
      if (holdsKeys) {
        HeldKeys.exit();
      }
      throw e;
    }
    if (thread != null) {
      INNERMOST.set(this);
    }
    return this;
  }

  boolean isOfCallingThread() {
    return thread == Thread.currentThread();
  }

  @Override
  public void changed(StoredChange<K, V> change) {
    queue(change);
    dispatcher.deliverQueued();
  }

  @Override
  public void queue(StoredChange<K, V> change) {
    if (waitsAfterwards) {
      changedAnything = true;
    }
    dispatcher.publish(change, this);
  }

  /** Takes on an event that this operation caused. A store may call from another thread. */
  void takeOn(PendingEvent<?, ?> event) {
    boolean taken = false;
    try {
      taken = thread != null && owe(event, /* mayWait= */ outermost);
    } finally {
      if (!taken) {
        event.queueForBackground();
        dispatcher.noteQueued();
      }
    }
  }

  /** Leaves all that this scope's thread still owes to the caches' own threads. */
  void abandonAll() {
    for (DispatchScope<?, ?> scope = this; scope != null; scope = scope.outer) {
      scope.abandonOwed();
    }
  }

  /** Delivers the events, and then throws the first listener's failure if there was one. */
  @Override
  public void close() {
    boolean owesRoom = holdsKeys && HeldKeys.exit();
    try {
      if (thread != null) {
        deliverOwed();
      }
    } finally {
      if (owesRoom) {
        HeldKeys.awaitRoomOwed();
      }
      if (changedAnything) {
        HeldKeys.awaitRoom(dispatcher);
      }
    }
  }

  /**
   * Makes a loader or listener that recurses without end overflow its stack here, and not halfway
   * through a change, where that could leave a key blocked.
   */
  private static int reserveStack(int frames) {
    return frames == 0 ? 0 : 1 + reserveStack(frames - 1);
  }

  private void deliverOwed() {
    FailureCollector failures = new FailureCollector();
    boolean timedOut = false;
    delivering = true;
    try {
      for (Owed next = poll(); next != null; next = poll()) {
        PendingEvent<?, ?> event = next.event();
        try {
          deliverOrHandOn(event, next.mayWait() && !timedOut);
        } catch (RuntimeException e) {
          failures.add(e);
          timedOut |= !event.isReady();
        }
      }
    } finally {
      INNERMOST.set(outer);
      abandonOwed();
    }
    failures.throwFirst();
  }

  private void deliverOrHandOn(PendingEvent<?, ?> event, boolean mayWait) {
    boolean inHand = true;
    try {
      if (mayWait) {
        event.awaitReady();
      }
      if (event.isReady()) {
        inHand = false;
        event.deliver(this);
      } else {
        inHand = outer == null || HeldKeys.any() || !outer.inherit(event);
      }
    } finally {
      if (inHand) {
        event.abandon();
      }
    }
  }

  private boolean inherit(PendingEvent<?, ?> event) {
    if (delivering && !inheritedBacklogs.contains(event.backlog())) {
      inheritedBacklogs = new HashSet<>(inheritedBacklogs);
      inheritedBacklogs.add(event.backlog());
    }
    return delivering && owe(event, /* mayWait= */ false);
  }

  private void abandonOwed() {
    for (Owed left = poll(); left != null; left = poll()) {
      left.event().abandon();
    }
  }

  private synchronized boolean owe(PendingEvent<?, ?> event, boolean mayWait) {
    return !drained && owed.add(new Owed(event, mayWait));
  }

  private synchronized @Nullable Owed poll() {
    Owed next = owed.poll();
    drained |= next == null;
    return next;
  }
}
