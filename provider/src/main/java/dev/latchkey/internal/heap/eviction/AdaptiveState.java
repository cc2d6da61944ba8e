package dev.latchkey.internal.heap.eviction;

/**
 * What the policy learns once the cache is full: how many entries fit, how they are best divided
 * between window and main, and which keys were evicted. A cache that never fills has none of this.
 *
 * <p>Time is counted in evictions. A round is as many as the cache has entries, and long enough to
 * span many batches. The capacity is the lowest size seen in this round and the last, so it holds
 * still while the cache evicts and refills in batches.
 */
final class AdaptiveState {
  static final double MIN_WINDOW_SHARE = 0.01;

  private static final double MAX_WINDOW_SHARE = 0.95;
  private static final int MIN_ROUND_EVICTIONS = 2048;

  private static final int EPOCH_EVICTIONS_PER_ENTRY = 8;

  /** A near miss moves the boundary by this many entries, up to the share below. */
  private static final double STEP_ENTRIES = 4;

  private static final double MAX_STEP_SHARE = 0.003;

  private long capacity;
  private long lowestInRound;
  private long evictionsLeftInRound;
  private long evictionsInEpoch;

  /** Readers race on it. A float cannot tear, and a lost step does no harm. */
  private float windowShare = (float) MIN_WINDOW_SHARE;

  private long tablesCapacity;
  private FrequencyHistory history;
  private NearMisses nearMisses;

  AdaptiveState(long size) {
    capacity = size;
    lowestInRound = size;
    evictionsLeftInRound = Math.max(size, MIN_ROUND_EVICTIONS);
    tablesCapacity = size;
    history = new FrequencyHistory(size);
    nearMisses = new NearMisses(size);
  }

  /** Returns how many entries main should hold. The window gets the rest, and at least one. */
  long mainTarget() {
    return capacity - Math.max(1, (long) (windowShare * capacity));
  }

  /** Returns whether the cache has shrunk so far that this state only wastes memory. */
  boolean isOversizedFor(long size) {
    return size < tablesCapacity / 8;
  }

  /** Notes an eviction that leaves this many entries. Returns whether it ends an epoch. */
  boolean countEviction(long size) {
    capacity = Math.min(capacity, size);
    lowestInRound = Math.min(lowestInRound, size);
    if (--evictionsLeftInRound == 0) {
      capacity = lowestInRound;
      lowestInRound = Long.MAX_VALUE;
      evictionsLeftInRound = Math.max(capacity, MIN_ROUND_EVICTIONS);
      fitTables();
    }
    if (++evictionsInEpoch < EPOCH_EVICTIONS_PER_ENTRY * capacity) {
      return false;
    }
    evictionsInEpoch = 0;
    return true;
  }

  /** Learns from a new entry. Returns the frequency that the key had when it left, or zero. */
  int arrived(int keyHash) {
    missed(keyHash);
    return history.take(spread(keyHash));
  }

  boolean isNearMiss(int keyHash) {
    return nearMisses.contains(spread(keyHash));
  }

  /** Moves the boundary if the key has just left. Each departure counts once. */
  void missed(int keyHash) {
    int evictedFrom = nearMisses.take(spread(keyHash));
    if (evictedFrom != Resident.OUTSIDE) {
      double step = Math.min(STEP_ENTRIES / capacity, MAX_STEP_SHARE);
      double moved =
          evictedFrom == Resident.WINDOW
              ? Math.min(windowShare + step, MAX_WINDOW_SHARE)
              : Math.max(windowShare - step, MIN_WINDOW_SHARE);
      windowShare = (float) moved;
    }
  }

  void evicted(int keyHash, int frequency, int place) {
    long hash = spread(keyHash);
    history.put(hash, frequency);
    nearMisses.put(hash, place);
  }

  /** A key that expired or was invalidated is as popular as before when it is loaded again. */
  void removed(int keyHash, int frequency) {
    history.put(spread(keyHash), frequency);
  }

  /** Starts afresh if the capacity has drifted far. Residents carry their own frequencies. */
  private void fitTables() {
    if (4 * capacity < 3 * tablesCapacity || 2 * capacity > 3 * tablesCapacity) {
      tablesCapacity = capacity;
      history = new FrequencyHistory(capacity);
      nearMisses = new NearMisses(capacity);
    }
  }

  private static long spread(int keyHash) {
    long mixed = keyHash * 0x9E37_79B9_7F4A_7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8_FEB8_6659_FD93L;
    return mixed ^ (mixed >>> 32);
  }
}
