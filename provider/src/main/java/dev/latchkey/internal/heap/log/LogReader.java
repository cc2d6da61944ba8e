package dev.latchkey.internal.heap.log;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.StoredChange;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A number in a {@link ChangeLog}. It keeps no change alive. */
final class LogReader<K, V> implements ChangeReader<K, V> {
  /**
   * Waking a thread costs a writer more than a hundred puts. A reader that has just had changes
   * therefore naps once before it asks to be woken, and under steady writes it never has to ask.
   */
  private static final long NAP_NANOS = MICROSECONDS.toNanos(50);

  /** A writer that an error has stopped wakes nobody. */
  private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(1);

  private final ChangeLog<K, V> log;
  private final Runnable findGaps;
  private final String start;
  private final AtomicLong next;
  private boolean movedSinceWait;
  private volatile boolean closed;

  LogReader(ChangeLog<K, V> log, String start, Runnable findGaps) {
    this.log = log;
    this.findGaps = findGaps;
    this.start = start;
    this.next = new AtomicLong(log.numberAt(start));
  }

  @Override
  public List<StoredChange<K, V>> peek(int max) {
    if (!log.hasNewsFor(next.get())) {
      findGaps.run();
    }
    return log.read(next.get(), max);
  }

  @Override
  public void advance(int count) {
    next.addAndGet(count);
    movedSinceWait |= count > 0;
  }

  @Override
  public void await(long maxWait) throws InterruptedException {
    if (movedSinceWait) {
      movedSinceWait = false;
      LockSupport.parkNanos(Math.min(NAP_NANOS, maxWait));
      return;
    }
    CountDownLatch nextChange = log.news.next();
    if (!closed && !log.hasNewsFor(next.get())) {
      var unused = nextChange.await(Math.min(maxWait, LONGEST_WAIT_NANOS), NANOSECONDS);
    }
  }

  @Override
  public String position() {
    long number = next.get();
    return number < 0 ? start : log.positionOf(number);
  }

  @Override
  public void close() {
    closed = true;
    log.forget(this);
    log.news.signalAll();
  }

  boolean isAt(long number) {
    return next.get() == number;
  }
}
