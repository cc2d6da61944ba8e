package dev.latchkey.internal.heap.budget;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a budget's largest account, at a cost that grows with the logarithm of their number.
 *
 * <p>Keeping the order exact would put a lock in the way of every cache that grows. So the accounts
 * are only surveyed now and then, the more seldom the more there are. In between, one that has
 * shrunk is moved down when it comes to the top, and one that has grown goes unnoticed.
 */
final class AccountRanking {
  private static final int ACCOUNTS_SURVEYED_PER_TURN = 16;

  private record Rank(BudgetAccount account, long reserved) implements Comparable<Rank> {
    @Override
    public int compareTo(Rank other) {
      return Long.compare(other.reserved, reserved);
    }
  }

  @GuardedBy("this")
  private final Set<BudgetAccount> accounts = new HashSet<>();

  @GuardedBy("this")
  private Queue<Rank> ranks = new PriorityQueue<>();

  @GuardedBy("this")
  private int turnsUntilSurvey;

  private volatile long largestReservation;
  private volatile boolean hasRivals;

  synchronized void add(BudgetAccount account) {
    accounts.add(account);
    hasRivals = accounts.size() > 1;
  }

  synchronized void remove(BudgetAccount account) {
    accounts.remove(account);
    hasRivals = accounts.size() > 1;
    ranks.clear();
    largestReservation = Long.MAX_VALUE;
  }

  /**
   * Returns the reservation of the account that {@link #largest} last found, if that still holds.
   */
  long largestReservation() {
    return largestReservation;
  }

  /** Returns whether there is more than one account. */
  boolean hasRivals() {
    return hasRivals;
  }

  /** Returns the largest account but for those, or null if no other has reserved anything. */
  synchronized @Nullable BudgetAccount largest(Set<BudgetAccount> passedOver) {
    Rank top = --turnsUntilSurvey < 0 ? null : top(passedOver);
    if (top == null) {
      turnsUntilSurvey = accounts.size() / ACCOUNTS_SURVEYED_PER_TURN;
      ranks = survey();
      top = top(passedOver);
    }
    largestReservation = top == null ? 0 : top.reserved;
    return top == null ? null : top.account;
  }

  /** Has no lambda, since it may first run in a full heap, where linking one fails obscurely. */
  @GuardedBy("this")
  private Queue<Rank> survey() {
    List<Rank> all = new ArrayList<>(accounts.size());
    for (BudgetAccount account : accounts) {
      all.add(new Rank(account, account.reserved()));
    }
    return new PriorityQueue<>(all);
  }

  @GuardedBy("this")
  private @Nullable Rank top(Set<BudgetAccount> passedOver) {
    for (Rank top = ranks.peek(); top != null; top = ranks.peek()) {
      long reserved = passedOver.contains(top.account) ? 0 : top.account.reserved();
      if (reserved > 0 && reserved >= top.reserved) {
        return top;
      }
      ranks.remove();
      if (reserved > 0) {
        ranks.add(new Rank(top.account, reserved));
      }
    }
    return null;
  }
}
