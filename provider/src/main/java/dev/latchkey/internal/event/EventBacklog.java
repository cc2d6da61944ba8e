package dev.latchkey.internal.event;

import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;

/**
 * The memory that a cache's undelivered events keep alive. Adding never blocks, since it happens
 * inside the store. Instead, writers wait for room.
 */
final class EventBacklog {
  private static final long LIMIT_BYTES = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 128);

  /** More than an event's own size, so that the limit also bounds how far listeners lag. */
  private static final long BYTES_PER_EVENT = 1024;

  /** Writers are woken when there is room for many events, and not for each one. */
  private static final long WAKING_BYTES = LIMIT_BYTES / 4 * 3;

  private final List<LongSupplier> shares = new CopyOnWriteArrayList<>();
  private final Signal room = new Signal();

  /** The backlogs in which this cache's listeners are waiting for room, once for each thread. */
  private final Queue<EventBacklog> awaited = new ConcurrentLinkedQueue<>();

  static long bytesOf(StoredChange<?, ?> change) {
    return BYTES_PER_EVENT + change.weight();
  }

  /** Counts the bytes of one more queue. */
  void include(LongSupplier share) {
    shares.add(share);
  }

  void exclude(LongSupplier share) {
    shares.remove(share);
    room.signalAll();
  }

  /** Says that an event has been delivered. */
  void shrunk() {
    if (room.isAwaited() && bytes() < WAKING_BYTES) {
      room.signalAll();
    }
  }

  boolean isFull() {
    return bytes() >= LIMIT_BYTES;
  }

  /** Forgets who waits, in case an error kept a thread from saying that it no longer does. */
  void forgetWaits() {
    awaited.clear();
  }

  /**
   * Waits a while for room, and returns whether the caller may go on. A listener keeps its own
   * cache's backlog from shrinking, so it waits neither for that one nor for another that is in
   * turn waiting for it. It says afresh in each call what it waits for.
   *
   * @param enclosing the backlogs of the caches whose listener the caller is
   */
  boolean awaitRoom(List<EventBacklog> enclosing, WaitBudget wait, long atMostNanos) {
    enclosing.forEach(backlog -> backlog.awaited.add(this));
    try {
      CountDownLatch shrunk = room.next();
      return !isFull()
          || waitsFor(enclosing, new HashSet<>())
          || (wait.await(shrunk, atMostNanos) && !isFull());
    } finally {
      enclosing.forEach(backlog -> backlog.awaited.remove(this));
    }
  }

  private long bytes() {
    long bytes = 0;
    for (LongSupplier share : shares) {
      bytes += share.getAsLong();
    }
    return bytes;
  }

  private boolean waitsFor(List<EventBacklog> others, Set<EventBacklog> visited) {
    return others.contains(this)
        || (visited.add(this) && awaited.stream().anyMatch(next -> next.waitsFor(others, visited)));
  }
}
