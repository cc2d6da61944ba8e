package dev.latchkey.internal.heap.budget;

import static dev.latchkey.internal.heap.budget.HeapFullness.NEARLY_FULL;
import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.ThrottledLog;
import java.util.HashSet;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The one budget that all managers of a JVM share, since their shares of the heap can add up to
 * more than the heap.
 *
 * <p>It is also the backstop for estimates that are too low. While the heap stays nearly full, the
 * limit is cut to a fraction of what the caches have, whatever they think that weighs. When there
 * is room again, the limit grows back.
 *
 * <p>The heap is read after each collection. That report comes on another thread, which writers can
 * outrun, so they read it too, whenever the caches have grown by a small fraction.
 */
final class JvmBudget extends Budget {
  static final JvmBudget INSTANCE =
      new JvmBudget(Runtime.getRuntime().maxMemory() / 100 * 40, HeapFullness.Reading::take);

  private static final double FULL = 0.95;
  private static final double CUT = 0.75;

  /** The limit grows by this many times the share of the heap that lies below nearly full. */
  private static final double GROWTH = 1.5;

  private static final long LEAST_GROWTH_BYTES = 4096;
  private static final int GROWTH_BETWEEN_READINGS_FRACTION = 64;

  private final long usualLimit;
  private final Supplier<HeapFullness.Reading> heap;
  private final CollectionReports reports = new CollectionReports(this::collected);
  private final ThrottledLog cuts = new ThrottledLog(JvmBudget.class, WARNING);

  @GuardedBy("this")
  private final HeapFullness fullness = new HeapFullness();

  @GuardedBy("this")
  private final Set<Budget> managers = new HashSet<>();

  @GuardedBy("this")
  private long managersLimit;

  @GuardedBy("this")
  private long ceiling = Long.MAX_VALUE;

  @GuardedBy("this")
  private boolean wasNearlyFull;

  private volatile long nextReadingAt;

  JvmBudget(long usualLimit, Supplier<HeapFullness.Reading> heap) {
    super(usualLimit, null, "the memory budget that all managers of this JVM share");
    this.usualLimit = usualLimit;
    this.managersLimit = usualLimit;
    this.heap = heap;
  }

  synchronized Budget openManager(long limit) {
    Budget manager = new Budget(limit, this, "the memory budget");
    if (managers.isEmpty()) {
      reports.start();
      readHeap(); // The first reading links code, which could fail later in a full heap.
    }
    managers.add(manager);
    fitToManagers();
    return manager;
  }

  /** The collectors would keep our class loader alive, so they report only while we have use. */
  synchronized void closeManager(Budget manager) {
    if (managers.remove(manager) && managers.isEmpty()) {
      reports.stop();
      ceiling = Long.MAX_VALUE;
    }
    fitToManagers();
  }

  @Override
  public void enforce() {
    if (isReadingDue()) {
      enforceAfterReading(readHeapIfDue());
    } else {
      super.enforce();
    }
  }

  void collected() {
    enforceAfterReading(readHeap());
  }

  /** What cannot be freed must not make every write read the heap, which itself makes garbage. */
  private void enforceAfterReading(boolean cut) {
    warnIf(cut);
    super.enforce();
    if (isReadingDue()) {
      readNextAbove(reserved.get());
    }
  }

  private void readNextAbove(long level) {
    nextReadingAt = level + Math.max(level / GROWTH_BETWEEN_READINGS_FRACTION, LEAST_GROWTH_BYTES);
  }

  private boolean isReadingDue() {
    return reserved.get() > nextReadingAt;
  }

  /** One reading serves all the writers that waited for it. */
  private synchronized boolean readHeapIfDue() {
    return isReadingDue() && readHeap();
  }

  private void warnIf(boolean cut) {
    if (cut) {
      cuts.log(
          "The heap stays nearly full after collections, so caches without a limit of their own"
              + " are being shrunk. Either their values take more than estimated, and they need a"
              + " maximum-size, or the heap is too small for the rest of the application.");
    }
  }

  /** Returns whether it cut the limit. */
  private synchronized boolean readHeap() {
    long cached = reserved.get();
    OptionalDouble news = fullness.judge(heap.get(), cached);
    boolean cut = news.isPresent() && adapt(news.getAsDouble(), cached);
    setLimit(Math.min(managersLimit, ceiling));
    readNextAbove(Math.min(cached, limit()));
    return cut;
  }

  @GuardedBy("this")
  private boolean adapt(double share, long cached) {
    boolean cut = cached > 0 && share >= (wasNearlyFull ? NEARLY_FULL : FULL);
    wasNearlyFull = share >= NEARLY_FULL;
    if (cut) {
      ceiling = (long) (CUT * Math.min(cached, ceiling));
    } else if (!wasNearlyFull) {
      double factor = 1 + GROWTH * (NEARLY_FULL - share);
      long level = Math.max(ceiling, cached); // Cuts may have gone far below what is pinned.
      ceiling = (long) (factor * level + LEAST_GROWTH_BYTES); // The cast saturates.
    }
    return cut;
  }

  /** Raises the limit to the largest manager's, so that an explicit setting is honoured. */
  @GuardedBy("this")
  private void fitToManagers() {
    managersLimit = managers.stream().mapToLong(Budget::limit).reduce(usualLimit, Math::max);
    setLimit(Math.min(managersLimit, ceiling));
  }
}
