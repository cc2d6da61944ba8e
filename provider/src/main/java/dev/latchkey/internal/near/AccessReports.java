package dev.latchkey.internal.near;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.StoreUnavailableException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;

/**
 * Makes hits count for access expiry, without a request for each. A copy answers only while at
 * least half of the lifetime is left at the store, and the last hit on each key is reported every
 * quarter. So a report arrives in good time, and gives the deadline that the hit itself would have.
 */
final class AccessReports<K> implements AutoCloseable {
  static final long TURN_NANOS = MILLISECONDS.toNanos(50);

  /** A shorter lifetime leaves too few turns for a report. */
  private static final long SHORTEST_LIFETIME_NANOS = 8 * TURN_NANOS;

  /** Reports outlive their copies, so they go early once they outnumber those by this many. */
  private static final int MOST_SPARE_REPORTS = 10_000;

  private static final int BATCH = 1000;

  /** The moment until which hits have asked an entry to live. */
  static final class Report {
    volatile long until;

    /** Once it is on its way, the next hit has to queue it again. */
    volatile boolean queued;
  }

  private final Map<K, Report> queue = new ConcurrentHashMap<>();
  private final PeriodicTasks.Task turn = this::turn;
  private final NearSource<K, ?> source;
  private final NearCopies<K, ?> copies;
  private final PeriodicTasks thread;
  private volatile boolean started;
  private volatile long intervalNanos;
  private volatile long lastSent = System.nanoTime();

  AccessReports(NearSource<K, ?> source, NearCopies<K, ?> copies, PeriodicTasks thread) {
    this.source = source;
    this.copies = copies;
    this.thread = thread;
  }

  /** Notes a hit for a later report, or returns false if the store has to hear of it at once. */
  boolean tryDefer(NearCopy<K, ?> copy, long now, long onAccess) {
    long left = copy.expiresAt() - now;
    if (copy.fixed || (copy.ceiling <= copy.storedDeadline && left <= onAccess)) {
      return true;
    } else if (left > onAccess || left < onAccess / 2 || onAccess < SHORTEST_LIFETIME_NANOS) {
      return false;
    } else if (!started && !tryStart()) {
      return false;
    }
    Report report = reportOf(copy);
    // Readers of a hot entry must not all write to it.
    if (now + onAccess - report.until > Math.min(MILLISECONDS.toNanos(1), onAccess >> 10)) {
      report.until = now + onAccess;
      if (!report.queued) {
        enqueue(copy.key(), report, onAccess);
      }
    }
    return true;
  }

  /** Returns the deadline that the copy's entry has, or will have once its hits are reported. */
  static long deadlineOf(NearCopy<?, ?> copy) {
    Report report = copy.report;
    return report == null
        ? copy.storedDeadline
        : Math.min(
            copy.ceiling, Expiry.deadline(copy.storedDeadline, report.until - copy.expiresAt()));
  }

  /** Notes a later deadline that the store has given the copy's entry. */
  static void noteDeadline(NearCopy<?, ?> copy, long deadline) {
    reportOf(copy).until = copy.expiresAt() + (deadline - copy.storedDeadline);
  }

  @Override
  public void close() {
    synchronized (this) {
      started = true;
      thread.remove(turn);
    }
    try {
      send();
    } catch (CacheException storeIsAway) {
      // The entries keep the deadlines that they have, as if this JVM had died.
    }
  }

  private static Report reportOf(NearCopy<?, ?> copy) {
    Report report = copy.report;
    if (report == null) {
      report = new Report();
      report.until = copy.expiresAt();
      copy.report = report;
    }
    return report;
  }

  private void enqueue(K key, Report report, long onAccess) {
    intervalNanos = onAccess / 4;
    report.queued = true;
    queue.put(key, report);
  }

  private synchronized boolean tryStart() {
    try {
      if (!started) {
        thread.add(turn);
        started = true;
      }
    } catch (RuntimeException | Error noThread) {
      // Reads go to the store until there is one.
    }
    return started;
  }

  private long turn() {
    if (System.nanoTime() - lastSent >= intervalNanos - TURN_NANOS
        || queue.size() > copies.usage().entries() + MOST_SPARE_REPORTS) {
      try {
        send();
      } catch (StoreUnavailableException triedAgainNextTurn) {
        // The store reports its outages itself.
      }
    }
    return TURN_NANOS;
  }

  private void send() {
    long start = System.nanoTime();
    Map<K, Report> batch = new HashMap<>();
    for (Map.Entry<K, Report> next : queue.entrySet()) {
      batch.put(next.getKey(), next.getValue());
      if (batch.size() == BATCH) {
        send(batch);
      }
    }
    send(batch);
    lastSent = start;
  }

  private void send(Map<K, Report> batch) {
    Map<K, Long> moments = new HashMap<>();
    batch.forEach(
        (key, report) -> {
          queue.remove(key, report);
          report.queued = false;
          moments.put(key, report.until);
        });
    try {
      source.extend(moments);
    } catch (StoreUnavailableException e) {
      batch.forEach(queue::putIfAbsent);
      throw e;
    }
    batch.clear();
  }
}
