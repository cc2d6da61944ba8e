package dev.latchkey.heap.eviction;

import org.jspecify.annotations.Nullable;

/** The part of a cache entry that belongs to the {@link EvictionPolicy}: ten bytes. */
public abstract class Resident {
  static final int MAX_USES = 3;

  @Nullable Resident previous;
  @Nullable Resident next;

  /** Uses since a hand last passed. Readers race on it, and a lost count does no harm. */
  byte uses;

  /** The {@link Clock} that holds this entry, or zero for none. */
  byte clock;

  /** Records a hit or an update. Any thread may call it, with no lock. */
  public final void markUsed() {
    byte seen = uses;
    if (seen < MAX_USES) {
      uses = (byte) (seen + 1);
    }
  }

  /** Returns the key's hash code, unspread. */
  protected abstract int keyHash();
}
