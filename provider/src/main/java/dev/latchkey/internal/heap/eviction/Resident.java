package dev.latchkey.internal.heap.eviction;

/**
 * The part of a cache entry that belongs to the {@link EvictionPolicy}: four bytes. All but {@link
 * #markUsed} is guarded by the policy's lock.
 */
public abstract class Resident {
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

  /** Where it is in its {@link ResidentQueue}. */
  char position;

  /**
   * Uses since the policy last looked, and {@link #ASKED_FOR}. Readers race on it, and a lost count
   * does no harm.
   */
  private byte uses;

  /** From the top: the frequency, the epoch in which that was last updated, and the place. */
  private byte state;

  /** Records a hit or an update. Any thread may call it, with no lock. */
  public final void markUsed() {
    byte seen = uses;
    if ((seen & MAX_USES) < MAX_USES) {
      uses = (byte) (seen + 1);
    }
  }

  /** Returns the key's hash code, unspread. */
  protected abstract int keyHash();

  /** Notes that a read missed the key just before this entry was written. */
  final void markAskedFor() {
    uses = (byte) (uses | ASKED_FOR);
  }

  /** Returns whether a read has hit or missed it since its uses were last collected. */
  final boolean wasAskedFor() {
    return uses != 0;
  }

  final int place() {
    return state & PLACE_MASK;
  }

  final boolean isQueued() {
    return place() == WINDOW || place() == MAIN;
  }

  final void setPlace(int place) {
    state = (byte) ((state & ~PLACE_MASK) | place);
  }

  /** Returns the frequency, halved once for each epoch that has passed since it was set. */
  final int frequency(int epoch) {
    int elapsed = (epoch - (state >> EPOCH_SHIFT)) & EPOCH_MASK;
    return ((state >> FREQUENCY_SHIFT) & MAX_FREQUENCY) >> elapsed;
  }

  /** Returns the frequency as it was last set. */
  final int lastFrequency() {
    return (state >> FREQUENCY_SHIFT) & MAX_FREQUENCY;
  }

  final void setFrequency(int frequency, int epoch) {
    int capped = Math.min(frequency, MAX_FREQUENCY);
    state = (byte) ((capped << FREQUENCY_SHIFT) | ((epoch & EPOCH_MASK) << EPOCH_SHIFT) | place());
  }

  /** Brings the frequency up to date with the epoch and the uses. Returns the uses. */
  final int collectUses(int epoch) {
    int seen = uses & MAX_USES;
    // Hits in the window come in bursts that say little about the long run, so they count as one.
    int counted = place() == WINDOW ? Math.min(seen, 1) : seen;
    setFrequency(frequency(epoch) + counted, epoch);
    uses = 0;
    return seen;
  }

  final void inheritFrom(Resident old) {
    position = old.position;
    uses = old.uses;
    state = old.state;
  }
}
