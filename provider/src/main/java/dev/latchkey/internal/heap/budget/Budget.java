package dev.latchkey.internal.heap.budget;

import static java.lang.System.Logger.Level.WARNING;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A number of bytes, or of entries, that several {@link BudgetAccount}s share. Whoever takes it
 * over its limit makes room, at the cost of the largest account. So small caches keep what they
 * need, and the large ones settle at equal shares of the rest.
 *
 * <p>It counts what {@link Allowance}s have reserved, which changes far less often than what they
 * use. In a cache that is full and stays so, it hardly changes at all.
 */
public sealed class Budget implements AutoCloseable permits JvmBudget {
  private static final System.Logger LOG = System.getLogger(Budget.class.getName());

  final AtomicLong reserved = new AtomicLong();
  final AccountRanking accounts = new AccountRanking();

  /** The budget that this one is a part of. */
  final @Nullable Budget parent;

  private final AtomicBoolean warned = new AtomicBoolean();
  private final @Nullable String nameInWarning;
  private volatile long limit;

  Budget(long limit, @Nullable Budget parent, @Nullable String nameInWarning) {
    this.limit = limit;
    this.parent = parent;
    this.nameInWarning = nameInWarning;
  }

  /** Returns the bytes for a manager's caches that have no limit of their own. Close it. */
  public static Budget ofManager(long limit) {
    return JvmBudget.INSTANCE.openManager(limit);
  }

  /** Returns the budget of one cache, whose user chose the limit and so expects evictions. */
  public static Budget ofCache(long limit) {
    return new Budget(limit, null, null);
  }

  /**
   * Opens an account.
   *
   * @param freeSome lowers the account's reservation at the least loss, or returns false if nothing
   *     in it can be freed
   */
  public BudgetAccount open(String cacheName, BooleanSupplier freeSome) {
    BudgetAccount account = new BudgetAccount(this, cacheName, freeSome);
    for (Budget budget = this; budget != null; budget = budget.parent) {
      budget.accounts.add(account);
    }
    return account;
  }

  /** Returns the limit. */
  public long limit() {
    return limit;
  }

  /**
   * Frees until the limit is kept, or nothing more can be freed. It evicts from other caches too,
   * so the caller must hold no lock.
   */
  public void enforce() {
    if (room() < 0) {
      makeRoom();
    }
    if (parent != null) {
      parent.enforce();
    }
  }

  /** Logs, the first time, that a cache lost data to this budget. */
  public void warnOnce(String cacheName) {
    if (nameInWarning != null && !warned.get() && !warned.getAndSet(true)) {
      try {
        LOG.log(
            WARNING,
            "Cache '"
                + cacheName
                + "' is evicting to stay within "
                + nameInWarning
                + " ("
                + limit
                + " bytes). Give it a maximum-size or maximum-memory, raise latchkey.memory-budget,"
                + " or set evictable = false. This is logged once.");
      } catch (RuntimeException | Error heapIsFull) {
        // The caller is making room, and must go on.
      }
    }
  }

  @Override
  public void close() {
    JvmBudget.INSTANCE.closeManager(this);
  }

  /** Returns what is not reserved, which is negative while the budget is overdrawn. */
  long room() {
    return limit - reserved.get();
  }

  /** Returns the one among this budget and those around it that has the least room. */
  Budget tightest() {
    Budget outer = parent == null ? this : parent.tightest();
    return outer.room() < room() ? outer : this;
  }

  void setLimit(long limit) {
    this.limit = limit;
  }

  private void makeRoom() {
    Set<BudgetAccount> exhausted = new HashSet<>();
    while (room() < 0) {
      BudgetAccount largest = accounts.largest(exhausted);
      if (largest == null) {
        return;
      }
      if (largest.shrinkFor(this)) {
        warnOnce(largest.cacheName);
      } else {
        exhausted.add(largest);
      }
    }
  }
}
