package dev.latchkey.internal.heap.eviction;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A cache of keys alone. */
final class SimulatedCache {
  final EvictionPolicy<Entry> policy = new EvictionPolicy<>(/* mayReserve= */ true);
  final Map<Integer, Entry> entries = new HashMap<>();
  int capacity;

  /** How far below its capacity an overfull cache evicts. */
  int batch;

  IntUnaryOperator hash = key -> key;

  SimulatedCache(int capacity) {
    this.capacity = capacity;
  }

  /** Requests the key for each index in turn, and returns the share of hits. */
  double replay(int requests, IntUnaryOperator keyAt) {
    int hits = 0;
    for (int i = 0; i < requests; i++) {
      hits += request(keyAt.applyAsInt(i)) ? 1 : 0;
    }
    return (double) hits / requests;
  }

  /** Reads a key, and loads it on a miss. Returns whether it hit. */
  boolean request(int key) {
    boolean hit = get(key);
    if (!hit) {
      put(key);
    }
    return hit;
  }

  boolean get(int key) {
    Entry entry = entries.get(key);
    if (entry == null) {
      policy.missed(hash.applyAsInt(key));
    } else {
      entry.markUsed();
    }
    return entry != null;
  }

  /** Adds a key that is absent. */
  void put(int key) {
    Entry entry = new Entry(key, hash.applyAsInt(key));
    entries.put(key, entry);
    policy.add(entry);
    if (policy.size() > capacity) {
      while (policy.size() > capacity - batch) {
        entries.remove(policy.evict().key);
      }
    }
  }
}
