package dev.latchkey.internal.heap;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.internal.heap.log.ChangeLog;
import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoredChange;
import org.jspecify.annotations.Nullable;

/** The one exit for a store's changes: to the listeners and to the feeds, if either exists. */
final class HeapChanges<K, V> implements StoreChanges<K, V>, AutoCloseable {
  private final HeapStore<K, V> store;
  private final int retention;
  private final Budget budget;

  /** Whether it is worth describing a change. */
  volatile boolean hasAudience;

  private volatile boolean reporting;
  private volatile @Nullable ChangeLog<K, V> log;

  @GuardedBy("this")
  private boolean closed;

  HeapChanges(HeapStore<K, V> store, int retention, Budget budget) {
    this.store = store;
    this.retention = retention;
    this.budget = budget;
  }

  boolean isReporting() {
    return reporting;
  }

  /** Called under the key's latch, which is what keeps a key's changes in order. */
  void record(StoredChange<K, V> change, int keyWeight, ChangeSink<K, V> sink) {
    ChangeLog<K, V> current = log;
    if (current != null) {
      current.append(change, keyWeight);
    }
    if (reporting) {
      sink.queue(change);
    }
  }

  /** Has the listeners hear what {@link #record} has queued for them. Hold no lock. */
  void deliverQueued() {
    if (hasAudience) {
      store.observer.deliverQueued();
    }
  }

  /** Tells the feeds that they have missed changes, and why. */
  void markGap(String reason) {
    ChangeLog<K, V> current = log;
    if (current != null) {
      current.markGap(reason);
    }
  }

  @Override
  public synchronized void report(boolean wanted) {
    reporting = wanted;
    updateAudience();
  }

  @Override
  public ChangeReader<K, V> reader(@Nullable String position) {
    return openLog().reader(position, store.segments::mendInterrupted);
  }

  long bytes() {
    ChangeLog<K, V> current = log;
    return current == null ? 0 : current.bytes();
  }

  @Override
  public synchronized void close() {
    closed = true;
    ChangeLog<K, V> current = log;
    if (current != null) {
      current.close();
    }
  }

  private synchronized ChangeLog<K, V> openLog() {
    ChangeLog<K, V> current = log;
    if (current == null) {
      current = new ChangeLog<>(store.errors.cacheName(), retention, budget);
      log = current;
    }
    updateAudience();
    if (closed) {
      current.close();
    }
    return current;
  }

  @GuardedBy("this")
  private void updateAudience() {
    boolean had = hasAudience;
    hasAudience = reporting || log != null;
    if (hasAudience && !had) {
      store.copier.startWeighing();
      // A write in place that saw no audience must be over before the audience reads anything.
      for (var cursor = store.cursor(); cursor.advance(); ) {
        cursor.shard().awaitBriefLatch(Shard.rowAt(cursor.place()));
      }
    }
  }
}
