package dev.latchkey.internal.heap.eviction;

/**
 * What the policy learns once the cache is full: how many entries fit, how they are best divided
 * between window and main, and which keys were evicted. A cache that never fills has none of this.
 *
 * <p>Time is counted in evictions, and reported in <em>ticks</em> of several, so that most
 * evictions only read this object and every core can keep a copy. A <em>round</em> is as many
 * evictions as the cache has entries, and long enough to span many batches. The capacity is the
 * lowest size seen in this round and the last, so it holds still while the cache evicts and refills
 * in batches.
 */
final class AdaptiveState {
  private static final int MIN_ROUND_EVICTIONS = 2048;
  private static final int EPOCH_EVICTIONS_PER_ENTRY = 8;
  private static final int MIN_EPOCH_EVICTIONS = 1024;
  private static final int EPOCHS_PER_REVOLUTION = 2;

  private int capacity;
  private int lowestInRound;
  private int evictionsLeftInRound;
  private long evictionsInEpoch;

  private int tablesCapacity;
  private FrequencyHistory history;
  private Boundary boundary;

  AdaptiveState(int size) {
    capacity = size;
    lowestInRound = size;
    evictionsLeftInRound = Math.max(size, MIN_ROUND_EVICTIONS);
    tablesCapacity = size;
    history = new FrequencyHistory(size);
    boundary = new Boundary(size, Boundary.MIN_WINDOW_SHARE);
  }

  /** Returns how many entries main may hold. The window gets the rest, and at least one. */
  int mainTarget() {
    return capacity - Math.max(1, (int) (boundary.windowShare() * capacity));
  }

  int tablesCapacity() {
    return tablesCapacity;
  }

  /** Returns whether the cache has shrunk so far that this state only wastes memory. */
  boolean isOversizedFor(int size) {
    return size < tablesCapacity / 8;
  }

  /** Notes an eviction that leaves this many entries. */
  void evictingDownTo(int size) {
    if (size < lowestInRound) {
      lowestInRound = size;
      capacity = Math.min(capacity, size);
    }
  }

  /**
   * Returns the length of a tick. One step a tick takes main's hand round in two epochs, before the
   * two bits in which a resident keeps its epoch wrap.
   */
  int evictionsPerTick() {
    return (int) (EPOCHS_PER_REVOLUTION * evictionsPerEpoch() / Math.max(1, capacity));
  }

  /** Lets a tick pass. Returns whether it ends an epoch. */
  boolean tick() {
    int evictions = evictionsPerTick();
    history.age(evictions);
    evictionsLeftInRound -= evictions;
    if (evictionsLeftInRound <= 0) {
      startRound();
    }
    evictionsInEpoch += evictions;
    if (evictionsInEpoch < evictionsPerEpoch()) {
      return false;
    }
    evictionsInEpoch = 0;
    return true;
  }

  /** Learns from a new entry. Returns the frequency that the key had when it left, or zero. */
  int arrived(int keyHash) {
    long hash = Hashes.spread(keyHash);
    boundary.missed(hash);
    return history.take(hash);
  }

  /** Needs no lock: a boundary's final fields make it safe to find through a race. */
  void missed(int keyHash) {
    boundary.missed(Hashes.spread(keyHash));
  }

  int prefetch(int keyHash) {
    long hash = Hashes.spread(keyHash);
    return history.prefetch(hash) + boundary.prefetch(hash);
  }

  void evicted(int keyHash, int frequency, int place) {
    long hash = Hashes.spread(keyHash);
    // The request that brings a key back counts for it. If that let main's victim beat its equals,
    // each key of a loop would evict the one that is needed next.
    history.put(hash, place == Residents.MAIN ? frequency - 1 : frequency);
    boundary.evicted(hash, place, frequency);
  }

  /** A key that expired or was invalidated is as popular as before when it is loaded again. */
  void removed(int keyHash, int frequency) {
    history.put(Hashes.spread(keyHash), frequency);
  }

  private long evictionsPerEpoch() {
    return Math.max((long) EPOCH_EVICTIONS_PER_ENTRY * capacity, MIN_EPOCH_EVICTIONS);
  }

  /** Starts new tables if the capacity has drifted far. Residents carry their own frequencies. */
  private void startRound() {
    capacity = lowestInRound;
    lowestInRound = Integer.MAX_VALUE;
    evictionsLeftInRound = Math.max(capacity, MIN_ROUND_EVICTIONS);
    if (4L * capacity < 3L * tablesCapacity || 2L * capacity > 3L * tablesCapacity) {
      tablesCapacity = capacity;
      history = new FrequencyHistory(capacity);
      boundary = new Boundary(capacity, boundary.windowShare());
    }
  }
}
