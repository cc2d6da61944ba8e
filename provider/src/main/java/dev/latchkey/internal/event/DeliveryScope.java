package dev.latchkey.internal.event;

import static dev.latchkey.internal.event.Nesting.HOLDING;
import static dev.latchkey.internal.event.Nesting.OWES_ROOM;
import static dev.latchkey.internal.event.Nesting.UNCHECKED;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.StoredChange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a cache with listeners. It gathers the events that the operation owes the
 * synchronous ones, and {@link #close} delivers them on its thread.
 *
 * <p>A thread's scopes nest, across all caches. An operation inside a listener, loader, writer or
 * processor delivers what is ready and hands on the rest: to the operation whose listener it is in,
 * or else to the cache's own threads.
 */
final class DeliveryScope<K, V> extends DispatchScope<K, V> {
  private final Thread thread = Thread.currentThread();
  private final @Nullable Object[] innermost;
  private final boolean waitsAfterwards;
  private volatile @Nullable DeliveryScope<?, ?> outer;

  // The events owed, in order. Until the scope is sealed a store may add one from another thread,
  // under the monitor. After that they are this thread's alone.
  private @Nullable PendingEvent<?, ?> first;
  private @Nullable PendingEvent<?, ?> last;

  @GuardedBy("this")
  private boolean sealed;

  /** Whether the thread will do no more for this scope, so that others must take its events. */
  private volatile boolean ended;

  /** Whether the thread is stuck in a retired listener, so that others may take what is waiting. */
  private volatile boolean stuck;

  private boolean delivering;
  private boolean nestingChecked;
  private boolean timedOut;
  private boolean changedAnything;
  private int sightings;

  /** The caches of the events that inner operations have handed on to this one. */
  private volatile Set<EventDispatcher<?, ?>> inheritedFrom = Set.of();

  private DeliveryScope(
      EventDispatcher<K, V> dispatcher,
      int[] counts,
      @Nullable Object[] innermost,
      boolean endsLock) {
    super(dispatcher, counts);
    this.innermost = innermost;
    this.outer = (DeliveryScope<?, ?>) innermost[0];
    this.waitsAfterwards = endsLock || holdingBefore > 0;
  }

  /** Begins an operation on this thread. Nothing can fail once the thread's record has changed. */
  static <K, V> DeliveryScope<K, V> open(
      EventDispatcher<K, V> dispatcher, boolean holdsKeys, boolean endsLock) {
    int[] counts = Nesting.counts();
    @Nullable Object[] innermost = Nesting.innermostSlot();
    if (counts[HOLDING] > 0 || innermost[0] != null) {
      Nesting.checkIfDue(counts);
      reserveStackIf(
          counts[HOLDING] > 1
              || (innermost[0] instanceof DeliveryScope<?, ?> around && around.outer != null));
    }
    DeliveryScope<K, V> scope = new DeliveryScope<>(dispatcher, counts, innermost, endsLock);
    counts[HOLDING] += holdsKeys ? 1 : 0;
    innermost[0] = scope;
    return scope;
  }

  /** Returns the backlogs that may be unable to shrink until this thread goes on. */
  static List<EventBacklog> enclosingBacklogs() {
    List<EventBacklog> backlogs = new ArrayList<>();
    for (DeliveryScope<?, ?> scope = Nesting.innermost(); scope != null; scope = scope.outer) {
      backlogs.add(scope.dispatcher.backlog);
      scope.inheritedFrom.forEach(other -> backlogs.add(other.backlog));
    }
    return backlogs;
  }

  /** Closes, on their behalf, a scope that an error has ended and those around it. */
  static void endAll(@Nullable DeliveryScope<?, ?> innermost) {
    for (DeliveryScope<?, ?> scope = innermost; scope != null; scope = scope.outer) {
      scope.ended = true;
      scope.resumeElsewhere();
    }
  }

  boolean isOfCallingThread() {
    return thread == Thread.currentThread();
  }

  boolean hasEnded() {
    return ended || !thread.isAlive();
  }

  boolean isStuck() {
    return stuck;
  }

  /** Leaves all that this scope's thread has yet to begin to the caches' own threads. */
  void markStuck() {
    for (DeliveryScope<?, ?> scope = this; scope != null; scope = scope.outer) {
      scope.stuck = true;
      scope.resumeElsewhere();
    }
  }

  /**
   * Tells a scope that the watchdog has seen an event waiting for it. A slow listener is the usual
   * reason, so the thread's stack is looked at ever less often. A thread that is always in some
   * operation must look for itself.
   */
  void doubt() {
    if (++sightings > 1 && Integer.bitCount(sightings) == 1) {
      requireNonNull(counts)[UNCHECKED] = 0;
      if (isOfCallingThread() || CallStacks.isOutsideOperations(thread)) {
        ended = true;
      }
    }
  }

  @Override
  public void queue(StoredChange<K, V> change) {
    changedAnything = true;
    dispatcher.publish(change, this);
  }

  /** Takes on an event that this operation caused, or returns false if it is too late for that. */
  synchronized boolean takeOn(PendingEvent<?, ?> event) {
    if (!sealed) {
      append(event);
    }
    return !sealed;
  }

  /** Delivers the events, and then throws the first listener's failure if there was one. */
  @Override
  public void close() {
    int[] own = counts;
    if (own == null) { // Not requireNonNull, since a call could overflow the stack.
      throw new AssertionError("A delivery has a thread.");
    }
    own[HOLDING] = holdingBefore;
    FailureCollector failures;
    try {
      failures = deliverOwed(own);
    } finally {
      innermost[0] = outer;
      ended = true;
    }
    if (holdingBefore == 0 && own[OWES_ROOM] != 0) {
      Nesting.awaitRoomOwed();
    }
    if (changedAnything && waitsAfterwards) {
      Nesting.awaitRoom(dispatcher);
    }
    if (failures != null) {
      failures.throwFirst();
    }
  }

  private @Nullable FailureCollector deliverOwed(int[] own) {
    synchronized (this) {
      sealed = true;
    }
    delivering = true;
    FailureCollector failures = null;
    for (PendingEvent<?, ?> event = first; event != null; event = first) {
      first = event.nextOwed;
      event.nextOwed = null;
      try {
        deliverOrHandOn(event, own);
      } catch (RuntimeException e) {
        failures = failures != null ? failures : new FailureCollector();
        failures.add(e);
      }
    }
    last = null;
    return failures;
  }

  private void deliverOrHandOn(PendingEvent<?, ?> event, int[] own) {
    if (event.isReadySoon()) {
      event.deliver(this);
    } else if (!event.inherited && !timedOut && isOutermost(own)) {
      timedOut = !event.awaitReady();
      if (timedOut) {
        event.abandon(this);
        throw event.heardLater();
      }
      event.deliver(this);
    } else {
      DeliveryScope<?, ?> around = outer;
      if (around != null && around.delivering && !around.ended && holdingBefore == 0) {
        around.inherit(event, this);
      } else {
        event.abandon(this);
      }
    }
  }

  private boolean isOutermost(int[] own) {
    DeliveryScope<?, ?> around = outer;
    if ((around != null || holdingBefore > 0) && !nestingChecked) {
      if (!CallStacks.isNested()) {
        own[HOLDING] = 0;
        holdingBefore = 0;
        outer = null;
        endAll(around);
      }
      nestingChecked = true;
    }
    return outer == null && holdingBefore == 0;
  }

  private void inherit(PendingEvent<?, ?> event, DeliveryScope<?, ?> inner) {
    if (!inheritedFrom.contains(event.dispatcher())) {
      Set<EventDispatcher<?, ?>> more = new HashSet<>(inheritedFrom);
      more.add(event.dispatcher());
      inheritedFrom = more;
    }
    event.inherited = true;
    event.handOver(inner, this);
    append(event);
  }

  private void append(PendingEvent<?, ?> event) {
    if (first == null || last == null) {
      first = event;
    } else {
      last.nextOwed = event;
    }
    last = event;
  }

  private void resumeElsewhere() {
    dispatcher.resumeDelivery();
    inheritedFrom.forEach(EventDispatcher::resumeDelivery);
  }
}
