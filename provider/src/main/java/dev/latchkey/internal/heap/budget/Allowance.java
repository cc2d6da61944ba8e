package dev.latchkey.internal.heap.budget;

/**
 * What one segment or log uses, and what it has reserved for that in its {@link BudgetAccount}. It
 * reserves a little more than it uses, so that most changes touch no counter that others share. Its
 * owner's lock guards it.
 *
 * <p>After a change, the owner calls {@link #tryCover}, and frees something of its own for as long
 * as that says so. If it cannot, it calls {@link #cover}. Once it has let go of its lock, it calls
 * {@link Budget#enforce}.
 */
public final class Allowance {
  private static final int SLACK_FRACTION = 256;
  private static final long MAX_SLACK = 16 * 1024;
  private static final long LARGEST_EXACT_LIMIT = 2048;

  /** An account this close to the largest is as good as the largest. */
  private static final int TOLERANCE_FRACTION = 32;

  /** How often in a row the owner makes room by itself, before the ranking is checked again. */
  private static final int TURNS_ON_TRUST = 4096;

  private final BudgetAccount account;
  private long used;
  private long reserved;
  private int turnsOnTrust;

  /** Creates an allowance that uses nothing. */
  public Allowance(BudgetAccount account) {
    this.account = account;
  }

  /** Counts what is taken or, if negative, freed. */
  public void add(long amount) {
    used += amount;
  }

  /** Returns what is in use. */
  public long used() {
    return used;
  }

  /**
   * Fits the reservation to the use, if need be at the cost of a larger account.
   *
   * @return false if the budget is full and no account is larger
   */
  public boolean tryCover() {
    long spare = reserved - used;
    if (spare < 0) {
      return tryReserve(-spare);
    }
    if (spare > 2 * slack()) {
      setReserved(used + slack());
    }
    return true;
  }

  /** Reserves what is in use, even if that overdraws the budget. */
  public void cover() {
    if (used > reserved) {
      setReserved(used + slack());
    }
  }

  /** Gives back what is reserved and not in use, and returns whether there was any. */
  public boolean giveBackSpare() {
    boolean any = reserved > used;
    if (any) {
      setReserved(used);
    }
    return any;
  }

  /**
   * Divides the reservation between those who replace the owner, which may be one and the same. The
   * account is not told, so if they never do, nothing has changed.
   */
  public void bequeath(Allowance first, Allowance second) {
    second.reserved = second.used;
    first.reserved = first == second ? reserved : reserved - second.used;
  }

  /** The slack dwindles with the room, so that little lies idle elsewhere when none is left. */
  private boolean tryReserve(long lacking) {
    Budget budget = account.budget.tightest();
    long room = budget.room() - lacking;
    if (room >= 0) {
      setReserved(used + Math.min(slack(), room / SLACK_FRACTION));
      return true;
    }
    if (!budget.accounts.hasRivals()) {
      return false;
    }
    long largest = budget.accounts.largestReservation();
    if (turnsOnTrust > 0 && account.reserved() >= largest - largest / TOLERANCE_FRACTION) {
      turnsOnTrust--;
      return false;
    }
    turnsOnTrust = TURNS_ON_TRUST;
    cover();
    return true;
  }

  private void setReserved(long amount) {
    account.reserve(amount - reserved);
    reserved = amount;
  }

  private long slack() {
    return account.budget.limit() <= LARGEST_EXACT_LIMIT
        ? 0
        : Math.min(used / SLACK_FRACTION, MAX_SLACK);
  }
}
