package dev.latchkey.internal.heap.eviction;

/**
 * Learns what share of the cache the window should have, from misses on keys that were evicted.
 *
 * <p>A <b>near miss</b> is on one of the latest victims of the window or of main, a twentieth of
 * the capacity apiece. It would have been a hit had that part been a little larger, so it grows it.
 *
 * <p>Near misses cannot see a key that is first read long after it was written. So the window's
 * victims that were never hit are also remembered for a whole capacity, and a <b>far miss</b> on
 * one grows the window too. Winning that hit may take twenty times the room, so a near miss of main
 * cancels many far misses, and they count only where main has little to lose.
 *
 * <p>A large cache follows a sample of its keys and takes longer steps, so most evictions and
 * misses touch no table. Each table holds fingerprints, and a key overwrites what was in its slot.
 *
 * <p>Readers call {@link #missed} with no lock. No field can tear, every value written is valid on
 * its own, and a lost step does no harm.
 */
final class Boundary {
  static final float MIN_WINDOW_SHARE = 0.01f;

  private static final float MAX_WINDOW_SHARE = 0.97f;
  private static final int MAX_KEYS_PER_SAMPLE = 16;
  private static final int MIN_SAMPLES = 256;
  private static final int CAPACITIES_PER_NEAR_REACH = 20;
  private static final int NEAR_STEP_ENTRIES = 4;
  private static final int FAR_STEP_ENTRIES = 1;
  private static final int CAPACITIES_PER_FAR_SWEEP = 3;
  private static final float MAX_STEP_SHARE = 0.01f;
  private static final int FAR_MISSES_PER_NEAR_MISS = 16;

  private final int sampleMask;
  private final int nearSlots;
  private final int farSlots;

  /** Three tables, one after another: near for the window, near for main, and far. */
  private final char[] victims;

  private float windowShare;
  private int farMissesToIgnore;
  private int farVictims;

  Boundary(int capacity, float windowShare) {
    int keysPerSample =
        Integer.highestOneBit(Math.max(1, Math.min(capacity / MIN_SAMPLES, MAX_KEYS_PER_SAMPLE)));
    this.sampleMask = keysPerSample - 1;
    this.farSlots = Math.max(1, capacity / keysPerSample);
    this.nearSlots = Math.max(1, farSlots / CAPACITIES_PER_NEAR_REACH);
    this.victims = new char[2 * nearSlots + farSlots];
    this.windowShare = windowShare;
  }

  float windowShare() {
    return windowShare;
  }

  /** Loads the key's slots, and returns their sum. */
  int prefetch(long hash) {
    return isSampled(hash)
        ? victims[nearSlot(hash, Residents.WINDOW)]
            + victims[nearSlot(hash, Residents.MAIN)]
            + victims[farSlot(hash)]
        : 0;
  }

  void evicted(long hash, int place, int frequency) {
    if (!isSampled(hash)) {
      return;
    }
    victims[nearSlot(hash, place)] = fingerprint(hash);
    if (place == Residents.WINDOW && frequency <= 1) {
      // Clearing slots in turn forgets the few that would outlive any window, as in a long loop.
      farVictims = (farVictims + 1) % (CAPACITIES_PER_FAR_SWEEP * farSlots);
      victims[2 * nearSlots + farVictims / CAPACITIES_PER_FAR_SWEEP] = 0;
      victims[farSlot(hash)] = fingerprint(hash);
    }
  }

  /** Moves the boundary if the key was evicted lately. Each departure counts once. */
  void missed(long hash) {
    if (!isSampled(hash)) {
      return;
    }
    if (take(nearSlot(hash, Residents.WINDOW), hash)) {
      growWindow(NEAR_STEP_ENTRIES);
    } else if (take(nearSlot(hash, Residents.MAIN), hash)) {
      growWindow(-NEAR_STEP_ENTRIES);
      farMissesToIgnore = Math.min(farMissesToIgnore + FAR_MISSES_PER_NEAR_MISS, farSlots);
    }
    if (take(farSlot(hash), hash)) {
      int toIgnore = farMissesToIgnore;
      if (toIgnore > 0) {
        farMissesToIgnore = toIgnore - 1;
      } else {
        growWindow(FAR_STEP_ENTRIES);
      }
    }
  }

  /** Moves the boundary by this many entries for each key that a sample stands for. */
  private void growWindow(float entries) {
    float step = Math.max(-MAX_STEP_SHARE, Math.min(entries / farSlots, MAX_STEP_SHARE));
    windowShare = Math.max(MIN_WINDOW_SHARE, Math.min(windowShare + step, MAX_WINDOW_SHARE));
  }

  private boolean take(int slot, long hash) {
    if (victims[slot] != fingerprint(hash)) {
      return false;
    }
    victims[slot] = 0;
    return true;
  }

  private boolean isSampled(long hash) {
    return ((hash >>> Character.SIZE) & sampleMask) == 0;
  }

  private int nearSlot(long hash, int place) {
    return (place == Residents.WINDOW ? 0 : nearSlots) + Hashes.index(hash, nearSlots);
  }

  private int farSlot(long hash) {
    return 2 * nearSlots + Hashes.index(hash, farSlots);
  }

  /** Never zero, which is an empty slot. */
  private static char fingerprint(long hash) {
    return (char) (hash | 1);
  }
}
