package dev.latchkey.internal.heap.budget;

import static dev.latchkey.internal.heap.budget.CollectionReports.NEARLY_FULL;
import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.ThrottledLog;
import java.util.HashSet;
import java.util.Set;

/**
 * The one budget that all managers of a JVM share, since their shares of the heap can add up to
 * more than the heap.
 *
 * <p>It is also the backstop for estimates that are too low. While the collector leaves the heap
 * nearly full, the limit is cut to a fraction of what the caches have, whatever they think that
 * weighs. When there is room again, the limit grows back.
 */
final class JvmBudget {
  static final JvmBudget INSTANCE = new JvmBudget(Runtime.getRuntime().maxMemory() / 100 * 40);

  private static final double FULL = 0.95;
  private static final double CUT = 0.75;

  /** The limit grows by this many times the share of the heap that lies below nearly full. */
  private static final double GROWTH = 1.5;

  private static final long LEAST_GROWTH_BYTES = 16 * 1024;

  private final Budget budget;
  private final long usualLimit;
  private final CollectionReports reports = new CollectionReports(this::collected);
  private final ThrottledLog cuts = new ThrottledLog(JvmBudget.class, WARNING);

  @GuardedBy("this")
  private final Set<Budget> managers = new HashSet<>();

  @GuardedBy("this")
  private long ceiling = Long.MAX_VALUE;

  @GuardedBy("this")
  private boolean wasNearlyFull;

  JvmBudget(long usualLimit) {
    this.usualLimit = usualLimit;
    budget = new Budget(usualLimit, null, "the memory budget that all managers of this JVM share");
  }

  synchronized Budget openManager(long limit) {
    Budget manager = new Budget(limit, budget, "the memory budget");
    if (managers.isEmpty()) {
      reports.start();
    }
    managers.add(manager);
    fitLimit();
    return manager;
  }

  /** The collectors would keep our class loader alive, so they report only while we have use. */
  synchronized void closeManager(Budget manager) {
    if (managers.remove(manager) && managers.isEmpty()) {
      reports.stop();
      ceiling = Long.MAX_VALUE;
    }
    fitLimit();
  }

  /** Acts on a collection that left that share of the heap in use. */
  void collected(double share) {
    if (adapt(share)) {
      budget.enforce();
      cuts.log(
          "The heap stays nearly full after collections, so caches without a limit of their own"
              + " are being shrunk. Either their values take more than estimated, and they need a"
              + " maximum-size, or the heap is too small for the rest of the application.");
    }
  }

  /** Returns whether it cut the limit. */
  private synchronized boolean adapt(double share) {
    long reserved = budget.reserved.get();
    boolean cut = reserved > 0 && share >= (wasNearlyFull ? NEARLY_FULL : FULL);
    wasNearlyFull = share >= NEARLY_FULL;
    if (cut) {
      ceiling = (long) (CUT * Math.min(reserved, ceiling));
    } else if (share < NEARLY_FULL) {
      double factor = 1 + GROWTH * (NEARLY_FULL - share);
      ceiling = (long) (factor * ceiling + LEAST_GROWTH_BYTES); // The cast saturates.
    }
    fitLimit();
    return cut;
  }

  /** Raises the limit to the largest manager's, so that an explicit setting is honoured. */
  @GuardedBy("this")
  private void fitLimit() {
    long wanted = managers.stream().mapToLong(Budget::limit).reduce(usualLimit, Math::max);
    budget.setLimit(Math.min(wanted, ceiling));
  }
}
