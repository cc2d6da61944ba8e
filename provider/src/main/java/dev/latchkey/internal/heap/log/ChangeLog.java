package dev.latchkey.internal.heap.log;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.internal.heap.budget.Allowance;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.internal.heap.budget.BudgetAccount;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.StoredChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The last so many changes of one cache, numbered from zero, in a ring that grows on demand.
 *
 * <p>Writers take turns, and wait for no reader; readers take no lock. A writer gives up a number
 * before it reuses that slot, and a reader checks after copying that what it copied has not been
 * given up.
 *
 * <p>In a full budget, changes that an open reader has yet to read compete with entries as equals.
 * The others serve only a reader that may come back, so they get a small part.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class ChangeLog<K, V> implements AutoCloseable {
  /** A record, two packed values and a slot. */
  private static final int BYTES_PER_CHANGE = 104;

  private static final int LARGEST_RING = 1 << 30;

  /** The part of a full budget that changes keep when no open reader needs them. */
  private static final int RESUMING_FRACTION = 16;

  /** A change and the bytes it keeps alive; or with no change, a gap and its reason. */
  private record Slot<K, V>(@Nullable StoredChange<K, V> change, long bytes, String reason) {}

  private final String id = UUID.randomUUID().toString();
  private final CacheErrors errors;
  private final int retention;
  private final BudgetAccount account;

  @GuardedBy("this")
  private final Allowance allowance;

  /** Weak, since a reader may be abandoned without being closed. */
  @GuardedBy("this")
  private final Set<LogReader<K, V>> readers = Collections.newSetFromMap(new WeakHashMap<>());

  /** Signalled by each change, and when the log or a reader closes. */
  final Signal news = new Signal();

  private volatile AtomicReferenceArray<@Nullable Slot<K, V>> ring = new AtomicReferenceArray<>(16);
  private volatile long first;
  private volatile long end;
  private volatile boolean closed;

  /** Creates a log whose changes count against the budget. */
  public ChangeLog(String cacheName, int retention, Budget budget) {
    this.errors = new CacheErrors(cacheName);
    this.retention = Math.min(retention, LARGEST_RING);
    this.account = budget.open(cacheName, this::freeSome);
    this.allowance = new Allowance(account);
  }

  /** Records a change whose key takes that many bytes. */
  public void append(StoredChange<K, V> change, int keyWeight) {
    append(new Slot<>(change, BYTES_PER_CHANGE + change.weight() + keyWeight, ""));
  }

  /** Records a gap that no reader gets past. */
  public void markGap(String reason) {
    append(new Slot<>(null, BYTES_PER_CHANGE, reason));
  }

  /**
   * Opens a reader at that position, or with null at the end.
   *
   * @param findGaps marks any gap that is not marked yet, before the reader reports no news
   */
  public ChangeReader<K, V> reader(@Nullable String position, Runnable findGaps) {
    findGaps.run(); // What was lost before is no concern of a reader that starts now.
    var reader = new LogReader<>(this, position == null ? positionOf(end) : position, findGaps);
    synchronized (this) {
      readers.add(reader);
    }
    return reader;
  }

  /** Returns the estimated bytes that the retained changes take. */
  public synchronized long bytes() {
    return allowance.used();
  }

  @Override
  public synchronized void close() {
    closed = true;
    first = end;
    ring = new AtomicReferenceArray<>(1);
    account.close();
    news.signalAll();
  }

  synchronized void forget(LogReader<K, V> reader) {
    readers.remove(reader);
  }

  String positionOf(long number) {
    return id + ":" + number;
  }

  /** Returns the number that a position names, or -1 if the position is not from this log. */
  long numberAt(String position) {
    return position.startsWith(id + ":") ? Long.parseLong(position.substring(id.length() + 1)) : -1;
  }

  List<StoredChange<K, V>> read(long from, int max) {
    if (from < 0) {
      throw errors.gap(
          "the position is from another cache, or from before a restart of the heap store");
    }
    int available = (int) Math.min(end - from, max);
    AtomicReferenceArray<@Nullable Slot<K, V>> slots = ring;
    List<StoredChange<K, V>> changes = new ArrayList<>(Math.min(available, slots.length()));
    String gap = "";
    while (changes.size() < Math.min(available, slots.length())) {
      Slot<K, V> slot = slots.getAcquire(index(from + changes.size(), slots));
      StoredChange<K, V> change = slot == null ? null : slot.change();
      if (change == null) {
        gap = slot == null ? gap : slot.reason();
        break;
      }
      changes.add(change);
    }
    if (from < first) {
      throw errors.gap(
          "the reader fell behind the changes that feed-retention ("
              + retention
              + ") and the memory limit let the cache keep");
    }
    if (changes.isEmpty() && available > 0) {
      throw errors.gap(gap);
    }
    return changes;
  }

  /** Returns whether a reader at that number has no reason to wait. */
  boolean hasNewsFor(long number) {
    return number != end || closed;
  }

  private synchronized void append(Slot<K, V> slot) {
    if (closed) {
      return;
    }
    long number = end;
    if (number - first == retention) {
      giveUpOldest();
    } else if (number - first == ring.length()) {
      grow();
    }
    ring.setRelease(index(number, ring), slot);
    allowance.add(slot.bytes());
    end = number + 1;
    while ((!allowance.tryCover() || oldestIsInTheWay()) && first < number) {
      giveUpOldest();
    }
    allowance.cover();
    news.signalAll();
  }

  @GuardedBy("this")
  private boolean oldestIsInTheWay() {
    if (!account.crowdsOthers(RESUMING_FRACTION)) {
      return false;
    }
    for (LogReader<K, V> reader : readers) {
      if (reader.isAt(first)) {
        return false;
      }
    }
    return true;
  }

  private synchronized boolean freeSome() {
    if (allowance.giveBackSpare()) {
      return true;
    } else if (first == end) {
      return false;
    }
    giveUpOldest();
    allowance.giveBackSpare();
    return true;
  }

  @GuardedBy("this")
  private void giveUpOldest() {
    long number = first;
    int index = index(number, ring);
    Slot<K, V> oldest = ring.getPlain(index);
    allowance.add(oldest == null ? 0 : -oldest.bytes());
    first = number + 1;
    ring.setRelease(index, null);
  }

  @GuardedBy("this")
  private void grow() {
    var larger = new AtomicReferenceArray<@Nullable Slot<K, V>>(2 * ring.length());
    for (long number = first; number < end; number++) {
      larger.setPlain(index(number, larger), ring.getPlain(index(number, ring)));
    }
    ring = larger;
  }

  private static int index(long number, AtomicReferenceArray<?> slots) {
    return (int) (number & (slots.length() - 1));
  }
}
