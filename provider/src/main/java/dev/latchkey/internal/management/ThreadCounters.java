package dev.latchkey.internal.management;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A cache's busiest counts, exact and without an atomic instruction. Even an uncontended atomic add
 * keeps the processor from overlapping one lookup's cache misses with the next one's.
 *
 * <p>A thread's id picks a slot in a small table. The thread that owns the slot is its only writer,
 * and so adds plainly. Any other adds to a {@link LongAdder}, and now and then tries to claim the
 * slot, so a thread that makes only a few calls, as a virtual one may, seldom allocates anything.
 * The slot of a thread that has ended passes to the next with its counts. Threads are held weakly
 * and hold nothing of ours, so neither side keeps the other's class loader alive.
 */
final class ThreadCounters {
  static final int HITS = 0;
  static final int MISSES = 1;
  static final int PUTS = 2;
  static final int REMOVALS = 3;
  static final int EVICTIONS_WITH_STATISTICS = 4;
  static final int EVICTIONS = 5;
  static final int LOCKS_GRANTED = 6;
  static final int LOCKS_ENDED = 7;
  static final int LOCK_HELD_MICROS = 8;
  static final int NEAR_HITS = 9;
  static final int COUNTERS = 10;

  /** Unused longs on each side of a thread's counts, which keep others off their cache lines. */
  private static final int PADDING = 7;

  private static final int ADDS_PER_CLAIM = 64;
  private static final int SLOTS =
      Math.max(64, 2 * Integer.highestOneBit(Runtime.getRuntime().availableProcessors()));
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Slot[].class);
  private static final VarHandle COUNT = MethodHandles.arrayElementVarHandle(long[].class);

  private final @Nullable Slot[] slots = new Slot[SLOTS];
  private final LongAdder[] shared = new LongAdder[COUNTERS];

  private static final class Slot extends WeakReference<Thread> {
    final long[] counts;

    Slot(Thread owner, long[] counts) {
      super(owner);
      this.counts = counts;
    }

    boolean isVacant() {
      Thread owner = get();
      return owner == null || !owner.isAlive();
    }
  }

  ThreadCounters() {
    for (int counter = 0; counter < COUNTERS; counter++) {
      shared[counter] = new LongAdder();
    }
  }

  void add(int counter, long amount) {
    Thread thread = Thread.currentThread();
    int index = (int) thread.getId() & (SLOTS - 1);
    Slot slot = slots[index];
    if (slot != null && slot.refersTo(thread)) {
      long[] counts = slot.counts;
      COUNT.setOpaque(counts, PADDING + counter, counts[PADDING + counter] + amount);
    } else {
      addShared(counter, amount, index);
    }
  }

  /** Returns all that was ever added. It never decreases. */
  long sum(int counter) {
    long sum = shared[counter].sum();
    for (int index = 0; index < SLOTS; index++) {
      Slot slot = (Slot) SLOT.getVolatile(slots, index);
      sum += slot == null ? 0 : (long) COUNT.getVolatile(slot.counts, PADDING + counter);
    }
    return sum;
  }

  private void addShared(int counter, long amount, int index) {
    shared[counter].add(amount);
    if (ThreadLocalRandom.current().nextInt(ADDS_PER_CLAIM) == 0) {
      Slot last = (Slot) SLOT.getVolatile(slots, index);
      if (last == null || last.isVacant()) {
        long[] counts = last == null ? new long[PADDING + COUNTERS + PADDING] : last.counts;
        SLOT.compareAndSet(slots, index, last, new Slot(Thread.currentThread(), counts));
      }
    }
  }
}
