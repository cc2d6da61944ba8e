package dev.latchkey.internal.management;

import static dev.latchkey.internal.management.ThreadCounters.EVICTIONS_WITH_STATISTICS;
import static dev.latchkey.internal.management.ThreadCounters.HITS;
import static dev.latchkey.internal.management.ThreadCounters.MISSES;
import static dev.latchkey.internal.management.ThreadCounters.PUTS;
import static dev.latchkey.internal.management.ThreadCounters.REMOVALS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import javax.cache.management.CacheStatisticsMXBean;

/**
 * JCache's statistics. While they are off, nothing is counted and no clock is read.
 *
 * <p>Counts are exact. Two readings of the clock cost more than a lookup, so average times come
 * from a sample: the first operations of each kind, and then one in 64 at random, which stands for
 * 64. An operation carries all that it needs in the number that {@link #start(int)} gave it.
 */
public final class CacheStatistics implements CacheStatisticsMXBean {
  /** The kind of operation that ends in {@link #lookedUp}. */
  public static final int GET = 1;

  /** The kind of operation that ends in {@link #changed}, with a new value. */
  public static final int PUT = 2;

  /** The kind of operation that ends in {@link #changed}, with a removal. */
  public static final int REMOVE = 4;

  private static final int ANY_KIND = GET | PUT | REMOVE;
  private static final int TIMED_AT_FIRST = 64;
  private static final int OPERATIONS_PER_SAMPLE = 64;

  // A start is one of these two, or else a time whose lowest bit says whether it is a sample.
  private static final long OFF = Long.MIN_VALUE;
  private static final long UNTIMED = OFF + 1;
  private static final long SAMPLE = 1;

  private final ThreadCounters counters;
  private final LongSupplier clock;
  private final AverageTime getTime = new AverageTime(GET);
  private final AverageTime putTime = new AverageTime(PUT);
  private final AverageTime removeTime = new AverageTime(REMOVE);

  /** The counters at the last {@link #clear}, since only their own threads may write them. */
  @GuardedBy("this")
  private final long[] baseline = new long[ThreadCounters.COUNTERS];

  // Written under the monitor. Operations read them without it, since a volatile read would make
  // the compiler load everything again, and one that races with a switch may fall on either side.
  private boolean enabled;
  private int kindsTimedInFull = ANY_KIND;

  CacheStatistics(ThreadCounters counters, LongSupplier clock) {
    this.counters = counters;
    this.clock = clock;
  }

  /** Marks the start of an operation of unknown kind, which may mean timing every one. */
  public long start() {
    return start(ANY_KIND);
  }

  /**
   * Marks the start of an operation, for the methods that record its end.
   *
   * @param kinds what it may count as: any of {@link #GET}, {@link #PUT} and {@link #REMOVE}
   */
  public long start(int kinds) {
    if (!enabled) {
      return OFF;
    } else if ((kindsTimedInFull & kinds) != 0) {
      return clock.getAsLong() & ~SAMPLE;
    }
    boolean sampled = (ThreadLocalRandom.current().nextInt() & (OPERATIONS_PER_SAMPLE - 1)) == 0;
    return sampled ? clock.getAsLong() | SAMPLE : UNTIMED;
  }

  /** Records one lookup. */
  public void lookedUp(boolean found, long start) {
    if (start != OFF) {
      counters.add(found ? HITS : MISSES, 1);
      if (start != UNTIMED) {
        getTime.record(1, start);
      }
    }
  }

  /** Records an operation's lookups. */
  public void lookedUp(int found, int missed, long start) {
    if (start != OFF) {
      counters.add(HITS, found);
      counters.add(MISSES, missed);
      if (start != UNTIMED) {
        getTime.record(found + missed, start);
      }
    }
  }

  /** Records an operation's puts or removals. */
  public void changed(boolean removed, int count, long start) {
    if (start != OFF && count > 0) {
      counters.add(removed ? REMOVALS : PUTS, count);
      if (start != UNTIMED) {
        (removed ? removeTime : putTime).record(count, start);
      }
    }
  }

  /** Records an eviction. */
  public void evicted() {
    if (enabled) {
      counters.add(EVICTIONS_WITH_STATISTICS, 1);
    }
  }

  synchronized boolean isEnabled() {
    return enabled;
  }

  synchronized void setEnabled(boolean enabled) {
    this.enabled = enabled;
  }

  @Override
  public synchronized void clear() {
    Arrays.setAll(baseline, counters::sum);
    getTime.clear();
    putTime.clear();
    removeTime.clear();
    kindsTimedInFull = ANY_KIND;
  }

  @Override
  public long getCacheHits() {
    return count(HITS);
  }

  @Override
  public float getCacheHitPercentage() {
    long found = getCacheHits();
    return ratio(100.0 * found, found + getCacheMisses());
  }

  @Override
  public long getCacheMisses() {
    return count(MISSES);
  }

  @Override
  public float getCacheMissPercentage() {
    long missed = getCacheMisses();
    return ratio(100.0 * missed, missed + getCacheHits());
  }

  @Override
  public long getCacheGets() {
    return getCacheHits() + getCacheMisses();
  }

  @Override
  public long getCachePuts() {
    return count(PUTS);
  }

  @Override
  public long getCacheRemovals() {
    return count(REMOVALS);
  }

  @Override
  public long getCacheEvictions() {
    return count(EVICTIONS_WITH_STATISTICS);
  }

  @Override
  public float getAverageGetTime() {
    return getTime.micros();
  }

  @Override
  public float getAveragePutTime() {
    return putTime.micros();
  }

  @Override
  public float getAverageRemoveTime() {
    return removeTime.micros();
  }

  private synchronized long count(int counter) {
    return counters.sum(counter) - baseline[counter];
  }

  private static float ratio(double amount, long count) {
    return count == 0 ? 0 : (float) (amount / count);
  }

  /** The times of one kind of operation, each weighted by the number that it stands for. */
  private final class AverageTime {
    private final int kind;
    private final LongAdder nanos = new LongAdder();
    private final LongAdder operations = new LongAdder();

    AverageTime(int kind) {
      this.kind = kind;
    }

    void record(int count, long start) {
      long weight = (start & SAMPLE) == 0 ? 1 : OPERATIONS_PER_SAMPLE;
      nanos.add(weight * (clock.getAsLong() - (start & ~SAMPLE)));
      operations.add(weight * count);
      if ((kindsTimedInFull & kind) != 0) {
        synchronized (CacheStatistics.this) {
          if (operations.sum() >= TIMED_AT_FIRST) {
            kindsTimedInFull &= ~kind;
          }
        }
      }
    }

    void clear() {
      nanos.reset();
      operations.reset();
    }

    float micros() {
      return ratio(nanos.sum() / 1000.0, operations.sum());
    }
  }
}
