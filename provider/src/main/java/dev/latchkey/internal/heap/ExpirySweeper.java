package dev.latchkey.internal.heap;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.Expiry;
import java.util.function.Function;

/**
 * Frees one store's expired entries and lapsed leases that nobody else comes by. It goes round the
 * segments on the manager's thread, and takes a segment's lock for one span of rows at a time.
 */
final class ExpirySweeper<K, V> implements AutoCloseable {
  /** The pause between rounds. */
  static final long IDLE_NANOS = MILLISECONDS.toNanos(100);

  static final int STEPS_PER_TURN = 128;

  private static final long CONGESTED_NANOS = MILLISECONDS.toNanos(5);
  private static final ThrottledLog FAILURES = new ThrottledLog(ExpirySweeper.class, ERROR);

  private final HeapStore<K, V> store;
  private final PeriodicTasks thread;
  private final PeriodicTasks.Task turn = this::turn;
  private final Function<Segment<K, V>, Boolean> step = this::step;
  private volatile boolean started;

  // Where the round stands. Only the sweeper's thread uses these.
  private int part;
  private long now = Expiry.NEVER;

  ExpirySweeper(HeapStore<K, V> store, PeriodicTasks thread) {
    this.store = store;
    this.thread = thread;
  }

  /** Call it before a change that may set an alarm, and under no lock, since it starts a thread. */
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
      if (part == ShardTable.PARTS) {
        part = 0;
        now = Expiry.NEVER;
        return IDLE_NANOS;
      }
    }
    return failed == STEPS_PER_TURN ? IDLE_NANOS : 0;
  }

  /**
   * Deals with one alarm, or returns false and moves on. The time does not advance within a round,
   * or a segment whose entries keep expiring would keep the others waiting.
   */
  private boolean step(Segment<K, V> segment) {
    now = Math.min(now, store.ticker.now());
    Shard<K, V> shard = segment.shard;
    int first = shard.alarms.poll(now);
    if (first < 0) {
      part = segment.endPart;
      return false;
    }
    try {
      for (int row = first; row < Math.min(first + Alarms.ROWS_PER_SPAN, shard.capacity()); row++) {
        if (shard.isDue(row, now)) {
          catchUp(segment, row);
        }
        shard.setAlarm(row, /* after= */ now); // Whoever unpins an overdue row sets it again.
      }
    } catch (RuntimeException e) {
      shard.alarms.set(first, now);
      throw e;
    }
    return true;
  }

  private void catchUp(Segment<K, V> segment, int row) {
    segment.latch(row);
    try {
      segment.mutations.catchUpTo(row, now, store.observer);
    } finally {
      segment.release(row);
    }
  }
}
