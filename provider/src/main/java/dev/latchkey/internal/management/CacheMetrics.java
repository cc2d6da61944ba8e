package dev.latchkey.internal.management;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LockSummary;
import dev.latchkey.store.Store;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** The lock, size and memory figures of one cache. */
public final class CacheMetrics implements LatchkeyCacheMXBean {
  private final ThreadCounters counters;
  private final LongAdder refused = new LongAdder();
  private final LongAdder lapsed = new LongAdder();
  private final LongAdder waits = new LongAdder();
  private final LongAdder waitMicros = new LongAdder();
  private final LongAdder gaps = new LongAdder();
  private final LongAdder annotationFailures = new LongAdder();
  private final LongAdder refreshes = new LongAdder();
  private final LongAdder refreshFailures = new LongAdder();
  private final LongAdder nearMisses = new LongAdder();
  private final LongAdder nearWaits = new LongAdder();
  private final LongAdder nearWaitNanos = new LongAdder();
  private final Supplier<Store.Usage> usage;
  private final LockConsole<?> locks;

  CacheMetrics(ThreadCounters counters, Supplier<Store.Usage> usage, LockConsole<?> locks) {
    this.counters = counters;
    this.usage = usage;
    this.locks = locks;
  }

  /** Counts a lock that was granted. */
  public void lockGranted() {
    counters.add(ThreadCounters.LOCKS_GRANTED, 1);
  }

  /** Counts a lock that was refused. */
  public void lockRefused() {
    refused.increment();
  }

  /** Counts a lease that ran out. */
  public void lockLapsed() {
    lapsed.increment();
  }

  /** Counts a lock that has ended after that many nanoseconds. */
  public void lockEnded(long held) {
    counters.add(ThreadCounters.LOCKS_ENDED, 1);
    counters.add(ThreadCounters.LOCK_HELD_MICROS, micros(held));
  }

  /** Counts a wait of that many nanoseconds for a lock. */
  public void lockAwaited(long waited) {
    waits.increment();
    waitMicros.add(micros(waited));
  }

  /** Counts an eviction. */
  public void evicted() {
    counters.add(ThreadCounters.EVICTIONS, 1);
  }

  /** Counts a gap in what listeners heard. */
  public void listenerGap() {
    gaps.increment();
  }

  /** Counts a failure that an annotated method's caller did not hear of. */
  public void annotationFailed() {
    annotationFailures.increment();
  }

  /** Counts a reload that replaced or removed its entry. */
  public void refreshed() {
    refreshes.increment();
  }

  /** Counts a reload that failed. */
  public void refreshFailed() {
    refreshFailures.increment();
  }

  @Override
  public long getRefreshes() {
    return refreshes.sum();
  }

  @Override
  public long getRefreshFailures() {
    return refreshFailures.sum();
  }

  /** Counts a read that the near cache answered. */
  public void nearHit() {
    counters.add(ThreadCounters.NEAR_HITS, 1);
  }

  /** Counts a read that the near cache passed on. */
  public void nearMiss() {
    nearMisses.increment();
  }

  /** Counts a wait for the acknowledgements of near caches. */
  public void waitedForNearCaches(long nanos) {
    nearWaitNanos.add(nanos);
    nearWaits.increment();
  }

  @Override
  public long getNearHits() {
    return counters.sum(ThreadCounters.NEAR_HITS);
  }

  @Override
  public long getNearMisses() {
    return nearMisses.sum();
  }

  @Override
  public long getNearWaits() {
    return nearWaits.sum();
  }

  @Override
  public long getNearWaitNanos() {
    return nearWaitNanos.sum();
  }

  @Override
  public long getAnnotationFailures() {
    return annotationFailures.sum();
  }

  @Override
  public long getLocksHeld() {
    return usage.get().locks();
  }

  @Override
  public long getLocksGranted() {
    return counters.sum(ThreadCounters.LOCKS_GRANTED);
  }

  @Override
  public long getLocksRefused() {
    return refused.sum();
  }

  @Override
  public long getLocksLapsed() {
    return lapsed.sum();
  }

  @Override
  public long getLocksEnded() {
    return counters.sum(ThreadCounters.LOCKS_ENDED);
  }

  @Override
  public long getLockHeldMicros() {
    return counters.sum(ThreadCounters.LOCK_HELD_MICROS);
  }

  @Override
  public long getLockWaits() {
    return waits.sum();
  }

  @Override
  public long getLockWaitMicros() {
    return waitMicros.sum();
  }

  @Override
  public long getEstimatedSize() {
    return usage.get().entries();
  }

  @Override
  public long getEstimatedMemory() {
    return usage.get().heapBytes();
  }

  @Override
  public long getEvictions() {
    return counters.sum(ThreadCounters.EVICTIONS);
  }

  @Override
  public long getListenerGaps() {
    return gaps.sum();
  }

  @Override
  public List<LockSummary> listLocks(int max) {
    return locks.list(max);
  }

  @Override
  public boolean breakLock(long fencingToken) {
    return locks.breakLock(fencingToken);
  }

  /** A total in nanoseconds would overflow in days, with some thousands of locks held at a time. */
  private static long micros(long nanos) {
    return (nanos + 500) / 1000;
  }
}
