package dev.latchkey.internal.heap.eviction;

/**
 * The part of a table's rows that belongs to the {@link EvictionPolicy}: four bytes of each. All
 * but {@link #markUsed} is guarded by the policy's lock.
 */
public abstract class Residents {
  /** How many bits the table keeps for {@link #order}. */
  protected static final int ORDER_BITS = 24;

  static final int MAX_FREQUENCY = 15;

  // The places where an entry can be.
  static final int OUTSIDE = 0;
  static final int WINDOW = 1;
  static final int MAIN = 2;
  static final int EVICTED = 3;

  private static final int MAX_USES = 0b11;
  private static final int ASKED_FOR = 0b100;
  private static final int PLACE_MASK = 0b11;
  private static final int EPOCH_MASK = 0b11;
  private static final int EPOCH_SHIFT = 2;
  private static final int FREQUENCY_SHIFT = 4;
  private static final int POSITION_SHIFT = 8;

  /**
   * Uses since the policy last looked, and {@link #ASKED_FOR}. Readers race on it, and a lost count
   * does no harm.
   */
  private final byte[] uses;

  /** Creates that many rows. */
  protected Residents(int capacity) {
    uses = new byte[capacity];
  }

  /** Returns the number of rows, in use or not. */
  public final int capacity() {
    return uses.length;
  }

  /** Returns whether there is a row with that number. */
  public final boolean has(int row) {
    return row >= 0 && row < uses.length;
  }

  /** Records a hit or an update. Any thread may call it, with no lock. */
  public final void markUsed(int row) {
    byte seen = uses[row];
    if ((seen & MAX_USES) < MAX_USES) {
      uses[row] = (byte) (seen + 1);
    }
  }

  /** Returns the key's hash code, unspread. */
  protected abstract int keyHash(int row);

  /** Returns a positive number that is higher for an entry that came later, or 0 if unknown. */
  protected abstract long arrival(int row);

  /**
   * Returns, from the top: the position in its {@link ResidentQueue}, the frequency, the epoch in
   * which that was last updated, and the place. It is 0 for a new entry.
   */
  protected abstract int order(int row);

  /** Keeps what {@link #order} returns. */
  protected abstract void setOrder(int row, int order);

  /** Readies a row for a new entry. A line that is only read stays in every core's cache. */
  protected final void clearUses(int row) {
    if (uses[row] != 0) {
      uses[row] = 0;
    }
  }

  /** Takes over the uses of an entry that moves here. */
  protected final void copyUses(int row, Residents source, int sourceRow) {
    uses[row] = source.uses[sourceRow];
  }

  /** Returns the byte of uses, for a caller that only wants it loaded. */
  protected final int loadUses(int row) {
    return uses[row];
  }

  /** Loads what the policy reads of an entry that it passes, and returns a sum of it. */
  final int glance(int row) {
    return order(row) + uses[row];
  }

  /** Notes that a read missed the key just before this entry was written. */
  final void markAskedFor(int row) {
    uses[row] = (byte) (uses[row] | ASKED_FOR);
  }

  /** Returns whether a read has hit or missed it since its uses were last collected. */
  final boolean wasAskedFor(int row) {
    return uses[row] != 0;
  }

  final int place(int row) {
    return order(row) & PLACE_MASK;
  }

  final boolean isInPolicy(int row) {
    return place(row) == WINDOW || place(row) == MAIN;
  }

  final void setPlace(int row, int place) {
    setOrder(row, (order(row) & ~PLACE_MASK) | place);
  }

  final char position(int row) {
    return (char) (order(row) >> POSITION_SHIFT);
  }

  final void setPlace(int row, int place, char position) {
    int frequencyAndEpoch = order(row) & ((1 << POSITION_SHIFT) - 1) & ~PLACE_MASK;
    setOrder(row, (position << POSITION_SHIFT) | frequencyAndEpoch | place);
  }

  /** Returns the frequency, halved once for each epoch that has passed since it was set. */
  final int frequency(int row, int epoch) {
    int elapsed = (epoch - (order(row) >> EPOCH_SHIFT)) & EPOCH_MASK;
    return lastFrequency(row) >> elapsed;
  }

  /** Returns the frequency as it was last set. */
  final int lastFrequency(int row) {
    return (order(row) >> FREQUENCY_SHIFT) & MAX_FREQUENCY;
  }

  final void setFrequency(int row, int frequency, int epoch) {
    int whereabouts = order(row) & (-1 << POSITION_SHIFT | PLACE_MASK);
    int capped = Math.min(frequency, MAX_FREQUENCY);
    setOrder(row, whereabouts | capped << FREQUENCY_SHIFT | (epoch & EPOCH_MASK) << EPOCH_SHIFT);
  }

  /** Brings the frequency up to date with the epoch and the uses. Returns the uses. */
  final int collectUses(int row, int epoch) {
    int seen = uses[row] & MAX_USES;
    // Hits in the window come in bursts that say little about the long run, so they count as one.
    int counted = place(row) == WINDOW ? Math.min(seen, 1) : seen;
    setFrequency(row, frequency(row, epoch) + counted, epoch);
    clearUses(row);
    return seen;
  }
}
