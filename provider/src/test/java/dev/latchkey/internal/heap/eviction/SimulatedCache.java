package dev.latchkey.internal.heap.eviction;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A cache of keys alone. */
final class SimulatedCache {
  private static final int MOST_ROWS = 1 << 15;

  final Entries rows = new Entries(MOST_ROWS);
  final EvictionPolicy policy = new EvictionPolicy(rows);

  /** Each key's row. */
  final Map<Integer, Integer> entries = new HashMap<>();

  int capacity;

  /** How far below its capacity an overfull cache evicts. */
  int batch;

  IntUnaryOperator hash = key -> key;

  private final int[] keys = new int[MOST_ROWS];
  private final Deque<Integer> freedRows = new ArrayDeque<>();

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
    Integer entry = entries.get(key);
    if (entry == null) {
      policy.missed(hash.applyAsInt(key));
    } else {
      rows.markUsed(entry);
    }
    return entry != null;
  }

  /** Adds a key that is absent. */
  void put(int key) {
    int entry = freedRows.isEmpty() ? entries.size() : freedRows.pop();
    rows.begin(entry, hash.applyAsInt(key));
    keys[entry] = key;
    entries.put(key, entry);
    policy.add(entry);
    if (policy.size() > capacity) {
      while (policy.size() > capacity - batch) {
        freedRows.push(entries.remove(keys[policy.evict()]));
      }
    }
  }
}
