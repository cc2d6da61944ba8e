package dev.latchkey.heap.eviction;

import org.jspecify.annotations.Nullable;

/**
 * Picks victims by CLOCK, with a bounded sweep. Not thread-safe: callers hold one lock around every
 * call.
 */
public final class EvictionPolicy<R extends Resident> {
  private static final int MAX_SWEEP = 16;

  private final Clock clock = new Clock(1);
  private @Nullable Resident newest;

  /** Takes in a new entry, or one that {@link #evict} returned and that must stay after all. */
  public void add(R entry) {
    clock.add(entry);
    newest = entry;
  }

  /** Takes the entry out, if it is in. */
  public void remove(R entry) {
    if (clock.holds(entry)) {
      clock.remove(entry);
      if (newest == entry) {
        newest = null;
      }
    }
  }

  /** Gives {@code fresh} the place and the uses of {@code old}, if that is in. */
  public void replace(R old, R fresh) {
    if (clock.holds(old)) {
      clock.replace(old, fresh);
      fresh.uses = old.uses;
      if (newest == old) {
        newest = fresh;
      }
    }
  }

  /** Picks a victim and takes it out. Returns null if there are no entries. */
  public @Nullable R evict() {
    if (size() == 0) {
      return null;
    }
    for (int i = 0; i < MAX_SWEEP && clock.oldest().uses > 0; i++) {
      clock.oldest().uses--;
      clock.advance();
    }
    if (clock.oldest() == newest) {
      clock.advance();
    }
    @SuppressWarnings("unchecked") // Only add and replace put entries in, and they take an R.
    R victim = (R) clock.oldest();
    remove(victim);
    return victim;
  }

  /** Returns the number of entries. */
  public long size() {
    return clock.size();
  }
}
