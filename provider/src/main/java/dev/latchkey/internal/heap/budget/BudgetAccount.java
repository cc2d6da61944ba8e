package dev.latchkey.internal.heap.budget;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** What one cache's entries, or its retained changes, have reserved of a {@link Budget}. */
public final class BudgetAccount implements AutoCloseable {
  /**
   * An account gives way by this fraction at most, before the others are compared with it again.
   */
  private static final int SHRINK_STEPS = 256;

  private static final int NEARLY_FULL_FRACTION = 64;

  final Budget budget;
  final String cacheName;

  private final BooleanSupplier freeSome;
  private final AtomicLong reserved = new AtomicLong();
  private volatile boolean closed;

  BudgetAccount(Budget budget, String cacheName, BooleanSupplier freeSome) {
    this.budget = budget;
    this.cacheName = cacheName;
    this.freeSome = freeSome;
  }

  /** Returns the sum of its allowances, which is a little more than they use. */
  public long reserved() {
    return reserved.get();
  }

  /** Returns whether its budget, or one around that, is over its limit. */
  public boolean isOverdrawn() {
    return budget.tightest().room() < 0;
  }

  /** Returns whether it has more than that part of a budget that has next to no room left. */
  public boolean crowdsOthers(int fraction) {
    Budget tightest = budget.tightest();
    long limit = tightest.limit();
    return tightest.room() < limit / NEARLY_FULL_FRACTION && reserved() > limit / fraction;
  }

  /** Gives everything back, and with it whatever is reserved later. */
  @Override
  public void close() {
    closed = true;
    for (Budget each = budget; each != null; each = each.parent) {
      each.accounts.remove(this);
    }
    forfeit();
  }

  /** The calls are all alike, so a stack that is nearly used up fails the first or none. */
  void reserve(long amount) {
    reserved.addAndGet(amount);
    for (Budget each = budget; each != null; each = each.parent) {
      each.reserved.addAndGet(amount);
    }
    if (closed) {
      forfeit();
    }
  }

  /** Frees some of what that budget is short of, and returns false if it could free nothing. */
  boolean shrinkFor(Budget overdrawn) {
    long floor = reserved() - reserved() / SHRINK_STEPS;
    boolean freed = freeSome.getAsBoolean();
    for (boolean more = freed; more && overdrawn.room() < 0 && reserved() > floor; ) {
      more = freeSome.getAsBoolean();
    }
    return freed;
  }

  private void forfeit() {
    long amount = reserved.getAndSet(0);
    for (Budget each = budget; each != null; each = each.parent) {
      each.reserved.addAndGet(-amount);
    }
  }
}
