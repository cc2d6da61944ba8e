package dev.latchkey.internal.heap;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Divides a store among {@link Segment}s, and lets one thread at a time into each.
 *
 * <p><b>Why segments.</b> Adding or removing an entry changes the table, the eviction order, the
 * alarms and the counts. Any one of those, if shared by a whole cache, would be a cache line that
 * every core must own in turn, and the cache would be no faster on 64 cores than on two. So each
 * segment has its own of them all, and makes room by evicting its own entries. Keys are spread by
 * hash, so every segment sees the same workload in small. A store starts with one segment, and a
 * segment splits when it has grown large enough for its halves to evict as well as it does, or
 * sooner if threads keep meeting in it. This is extendible hashing (Fagin et al., 1979).
 *
 * <p><b>Why monitors.</b> Any call can overflow the stack and any allocation can fail, even in a
 * {@code finally} block, which the JVM also skips if it lacks the memory to deoptimize. A monitor
 * is the one lock that is released whatever happens. Its waiters block, too, so virtual threads
 * cannot spin on every carrier while the holder waits for one.
 *
 * <p><b>After an error.</b> A row is whole at every instant, and all else in a segment follows from
 * its rows. So no step is undone. A segment that an error has interrupted is still marked busy when
 * the next thread enters, which builds it anew from the rows, just as for a split. Since a change
 * may have gone unreported, feeds and listeners are told of a gap.
 */
final class Segments<K, V> {
  private static final int ENTRIES_BEFORE_SPLIT = 2048;
  private static final int ENTRIES_BEFORE_SPLIT_IF_CONTENDED = 128;

  /**
   * Each segment's own objects take room in the processor's cache. So the last split, which adds
   * the most of them, waits for contention or until copying the shard would take too long.
   */
  private static final int ENTRIES_BEFORE_LAST_SPLIT = 65_536;

  /** The score rises while more than one entrance in this many finds the segment busy. */
  private static final int CONTENTION_STEP = 16;

  private static final int CONTENTION_BEFORE_SPLIT = 256 * CONTENTION_STEP;
  private static final int SPINS_BEFORE_MONITOR = 200;
  private static final String INTERRUPTED = "a call ended with an error halfway through a change";
  private static final VarHandle SEGMENT = MethodHandles.arrayElementVarHandle(Segment[].class);

  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;

  /** The segment of each part of the table. */
  private final Segment<?, ?>[] byPart = new Segment<?, ?>[ShardTable.PARTS];

  Segments(HeapStore<K, V> store, Columns columns) {
    this.store = store;
    this.table = store.table;
    var empty = new Shard<K, V>(/* groups= */ 1, columns, table.crowded);
    var whole = new Segment<>(store, 0, ShardTable.PARTS, empty);
    publish(whole, whole);
  }

  /** Returns the segment that has that part now, for a look that may be out of date. */
  @SuppressWarnings("unchecked") // Only this store's are published.
  Segment<K, V> at(int part) {
    return (Segment<K, V>) SEGMENT.getAcquire(byPart, part);
  }

  /**
   * Runs a critical section in the segment that has that part. It may throw a {@code
   * RuntimeException}, as a key's {@code equals} can, only where the segment is in order.
   */
  <R extends @Nullable Object> R locked(int part, Function<Segment<K, V>, R> section) {
    while (true) {
      Segment<K, V> segment = at(part);
      boolean contended = segment.busy; // A hint, so it may be out of date.
      if (contended) {
        spinWhileBusy(segment);
      }
      boolean interrupted;
      synchronized (segment) {
        if (at(part) != segment) {
          continue;
        }
        interrupted = segment.busy;
        segment.busy = true;
        segment.contention =
            contended
                ? Math.min(segment.contention + CONTENTION_STEP, 2 * CONTENTION_BEFORE_SPLIT)
                : Math.max(segment.contention - 1, 0);
        if (!interrupted && !shouldSplit(segment)) {
          try {
            segment.shrinkIfSparse();
            R result = section.apply(segment);
            segment.busy = false;
            return result;
          } catch (RuntimeException e) {
            segment.busy = false;
            throw e;
          }
        }
        if (interrupted) {
          store.changes.markGap(INTERRUPTED);
        }
        rebuild(segment);
      }
      if (interrupted && store.changes.isReporting()) {
        store.observer.missedChanges(INTERRUPTED);
      }
    }
  }

  /** Returns the sum of a figure of each segment. */
  long sum(ToLongFunction<Segment<K, V>> figure) {
    long[] sum = {0};
    for (int part = 0; part < ShardTable.PARTS; ) {
      part =
          locked(
              part,
              segment -> {
                sum[0] += figure.applyAsLong(segment);
                return segment.endPart;
              });
    }
    return sum[0];
  }

  /** Makes sure that no error has gone unnoticed in a segment that nobody has entered since. */
  void mendInterrupted() {
    for (int part = 0; part < ShardTable.PARTS; part = at(part).endPart) {
      if (at(part).busy) {
        locked(part, segment -> true);
      }
    }
  }

  /** Most sections end sooner than a thread could even begin to wait for the monitor. */
  private static void spinWhileBusy(Segment<?, ?> segment) {
    for (int i = 0; i < SPINS_BEFORE_MONITOR && segment.busy; i++) {
      Thread.onSpinWait();
      VarHandle.acquireFence();
    }
  }

  private boolean shouldSplit(Segment<?, ?> segment) {
    long size = segment.occupancy.size();
    int uncontended = segment.parts() == 2 ? ENTRIES_BEFORE_LAST_SPLIT : ENTRIES_BEFORE_SPLIT;
    return segment.parts() > 1
        && (segment.contention > CONTENTION_BEFORE_SPLIT
            ? size > ENTRIES_BEFORE_SPLIT_IF_CONTENDED
            : size > uncontended && store.evictor.maximumSize() > ENTRIES_BEFORE_SPLIT);
  }

  /** Until its successors are published the old segment stays busy, so this can fail and rerun. */
  private void rebuild(Segment<K, V> old) {
    int first = old.firstPart;
    int end = old.endPart;
    int middle = shouldSplit(old) ? (first + end) / 2 : end;
    var lower = new Segment<>(store, first, middle, old.shard);
    var upper = middle == end ? lower : new Segment<>(store, middle, end, old.shard);
    // Both shards exist by now, so that a lack of memory for them leaves no row latched.
    lower.inherit(old.shard);
    if (upper != lower) {
      upper.inherit(old.shard);
    }
    old.occupancy.bequeath(lower.occupancy, upper.occupancy);
    publish(lower, upper);
    old.shard.retire();
  }

  /** Publishes two neighbours, or one segment given twice. It calls nothing between its stores. */
  private void publish(Segment<K, V> lower, Segment<K, V> upper) {
    VarHandle.releaseFence();
    synchronized (lower) {
      synchronized (upper) {
        for (int part = lower.firstPart; part < upper.endPart; part++) {
          Segment<K, V> segment = part < lower.endPart ? lower : upper;
          table.byPart[part] = segment.shard;
          byPart[part] = segment;
        }
      }
    }
  }
}
