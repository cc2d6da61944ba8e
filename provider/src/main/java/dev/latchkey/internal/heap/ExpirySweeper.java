package dev.latchkey.internal.heap;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.heap.timer.Timer;
import dev.latchkey.store.Expiry;
import java.util.function.Function;

/**
 * Frees one store's expired entries and lapsed leases that nobody else comes by. It goes round the
 * segments on the manager's thread, and takes a segment's lock for one timer at a time.
 */
final class ExpirySweeper<K, V> implements AutoCloseable {
  /** The pause between rounds. */
  static final long IDLE_NANOS = MILLISECONDS.toNanos(100);

  static final int STEPS_PER_TURN = 1024;

  private static final long CONGESTED_NANOS = MILLISECONDS.toNanos(5);
  private static final ThrottledLog FAILURES = new ThrottledLog(ExpirySweeper.class, ERROR);

  private final HeapStore<K, V> store;
  private final PeriodicTasks thread;
  private final PeriodicTasks.Task turn = this::turn;
  private final Function<Segment<K, V>, Boolean> step = this::step;
  private volatile boolean started;

  // Where the round stands. Only the sweeper's thread uses these.
  private int part;
  private boolean advanced;

  ExpirySweeper(HeapStore<K, V> store, PeriodicTasks thread) {
    this.store = store;
    this.thread = thread;
  }

  /** Call it before a change that may set a timer, and under no lock, since it starts a thread. */
  void start() {
    if (!started) {
      join();
    }
  }

  @Override
  public synchronized void close() {
    started = true;
    thread.remove(turn);
  }

  /** The caller's change must not fail for want of a thread. */
  private synchronized void join() {
    try {
      if (!started) {
        store.ticker.noticeSuspension(); // Or an earlier one would end the first lifetimes.
        thread.add(turn);
        started = true;
      }
    } catch (RuntimeException | Error e) {
      FAILURES.log("Could not start to free expired entries. The next write tries again.", e);
    }
  }

  private long turn() {
    store.ticker.noticeSuspension();
    int failed = 0;
    for (int i = 0; i < STEPS_PER_TURN; i++) {
      if (store.observer.isCongested()) {
        return CONGESTED_NANOS;
      }
      try {
        if (i == 0) {
          store.recentLeases.handOverAll();
        }
        if (store.segments.locked(part, step)) {
          store.afterChange();
        }
      } catch (RuntimeException e) {
        failed++;
        FAILURES.log("Could not free an expired entry.", e);
      }
      if (part == NodeTable.PARTS) {
        part = 0;
        return IDLE_NANOS;
      }
    }
    return failed == STEPS_PER_TURN ? IDLE_NANOS : 0;
  }

  /**
   * Deals with one timer, or returns false and moves on. A wheel advances once a round, or the
   * timers of the present tick would go round forever.
   */
  private boolean step(Segment<K, V> segment) {
    if (!advanced) {
      segment.timers.advance();
    }
    Timer timer = segment.timers.poll();
    advanced = timer != null;
    if (timer == null) {
      part = segment.shard.endPart;
      return false;
    }
    try {
      onDue(segment, timer);
    } catch (RuntimeException e) {
      segment.timers.schedule(timer, 0);
      throw e;
    }
    return true;
  }

  /** A timer that is past its time but pinned is scheduled again by whoever unpins it. */
  @SuppressWarnings("unchecked") // The wheel holds only this store's nodes and leases.
  private void onDue(Segment<K, V> segment, Timer timer) {
    Node<K, V> owner = (Node<K, V>) (timer instanceof Lease<?> lease ? lease.node : timer);
    Node<K, V> node = segment.relatch(owner, /* timed= */ false);
    if (node == null) {
      return;
    }
    try {
      long now = segment.mutations.catchUp(node, store.observer);
      Lease<K> lease = node.lease();
      long time = timer == lease ? lease.endsAt() : timer == node ? node.deadline() : Expiry.NEVER;
      if (time > now && time != Expiry.NEVER) {
        segment.timers.schedule(timer, time);
      }
    } finally {
      segment.release(node);
    }
  }
}
