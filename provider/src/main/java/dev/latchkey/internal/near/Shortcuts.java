package dev.latchkey.internal.near;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Leads straight from the keys that are being read to their immutable values, as a processor's TLB
 * does past its page tables. Copies lie all over the heap, and waiting for one is the largest part
 * of a hit. These arrays are dense enough to stay in the processor's cache.
 *
 * <p>A shortcut has no terms of its own. A whole table ends at one moment, and takes only copies
 * that are usable until then. Meanwhile a slot belongs to one key for good, and only its value
 * comes and goes, so readers need no lock. Every change is made under this object's lock, and a
 * shortcut only to a copy that is still present. So one that races with a drop is either refused or
 * removed, given that the copy is dropped first.
 *
 * <p>Eviction does not see these hits, and cannot free what a shortcut refers to. So there are none
 * while copies are being evicted. Nor are there while more keys are read than a small table holds,
 * when looking here would be one more wait.
 */
final class Shortcuts<K, V> {
  static final int MOST_KEYS = 1 << 15;
  static final long TABLE_NANOS = SECONDS.toNanos(2);
  static final long PAUSE_NANOS = SECONDS.toNanos(30);

  /** A key that is seldom read does not repay its shortcut. */
  private static final int HITS_PER_SHORTCUT = 4;

  private static final int FEWEST_SLOTS = 16;
  private static final int MOST_PROBES = 8;
  private static final int GOLDEN_RATIO = 0x9E37_79B9;

  private final LongSupplier clock;
  private volatile Table table;

  @GuardedBy("this")
  private int keys;

  /** Takes a clock that is never behind. */
  Shortcuts(LongSupplier clock) {
    this.clock = clock;
    table = Table.closedUntil(clock.getAsLong());
  }

  /** Returns the key's value, or null if there is no shortcut to it. */
  @SuppressWarnings("unchecked") // Only add puts values in.
  @Nullable V get(K key) {
    Table current = table;
    int slot = current.slotOf(key, key.hashCode(), /* orFree= */ false);
    Object value = slot < 0 ? null : current.valueAt(slot);
    return value != null && current.covers(clock.getAsLong()) ? (V) value : null;
  }

  /** Hears of a hit that had no shortcut. */
  void offer(NearCopy<K, V> copy) {
    if (copy.immutableValue() != null
        && ThreadLocalRandom.current().nextInt(HITS_PER_SHORTCUT) == 0) {
      Table current = table;
      long now = clock.getAsLong();
      if (!current.covers(now) || current.takes(copy)) {
        add(copy, now);
      }
    }
  }

  /** Call it after the key's copy is gone. */
  synchronized void remove(K key) {
    int slot = table.slotOf(key, key.hashCode(), /* orFree= */ false);
    if (slot >= 0) {
      table.setValue(slot, null);
    }
  }

  /** Call it after a lease has ended early. */
  synchronized void removeAll() {
    if (table.isOpen()) {
      table = Table.closedUntil(clock.getAsLong());
    }
  }

  /** Removes all, and makes none for a while. */
  synchronized void pause() {
    table = Table.closedUntil(clock.getAsLong() + PAUSE_NANOS);
    keys = 0;
  }

  private synchronized void add(NearCopy<K, V> copy, long now) {
    if (!table.covers(now)) {
      long life = Math.min(TABLE_NANOS, copy.leaseEnd() - now);
      table = new Table(Math.max(FEWEST_SLOTS, 4 * Integer.highestOneBit(keys - 1)), now + life);
      keys = 0;
    } else if (keys == MOST_KEYS) {
      pause();
    } else if (table.isOpen() && 2 * keys >= table.hashes.length) {
      table = table.doubled();
    }
    if (table.takes(copy) && table.put(copy.key(), copy.key().hashCode(), copy.immutableValue())) {
      keys++;
    }
  }

  /** Keys and values side by side, probed linearly, and at most half full. */
  private static final class Table {
    final int[] hashes;
    private final AtomicReferenceArray<@Nullable Object> pairs;
    private final long until;

    Table(int slots, long until) {
      this.hashes = new int[slots];
      this.pairs = new AtomicReferenceArray<>(2 * slots);
      this.until = until;
    }

    static Table closedUntil(long moment) {
      return new Table(/* slots= */ 1, moment);
    }

    boolean isOpen() {
      return hashes.length > 1;
    }

    boolean covers(long moment) {
      return until - moment > 0;
    }

    boolean takes(NearCopy<?, ?> copy) {
      return isOpen() && copy.isUsableAt(until - 1) && copy.isPresent();
    }

    /**
     * Returns -1 if the key has no slot, and is not to get one or too many others are in the way.
     */
    int slotOf(Object key, int hash, boolean orFree) {
      int home = (hash * GOLDEN_RATIO) >>> Short.SIZE;
      for (int probe = 0; probe < MOST_PROBES; probe++) {
        int slot = (home + probe) & (hashes.length - 1);
        Object found = pairs.get(2 * slot);
        if (found == null) {
          return orFree ? slot : -1;
        } else if (found == key || (hashes[slot] == hash && key.equals(found))) {
          return slot;
        }
      }
      return -1;
    }

    @Nullable Object valueAt(int slot) {
      return pairs.get(2 * slot + 1);
    }

    void setValue(int slot, @Nullable Object value) {
      pairs.set(2 * slot + 1, value);
    }

    /** Returns whether that has taken a free slot. */
    boolean put(Object key, int hash, @Nullable Object value) {
      int slot = slotOf(key, hash, /* orFree= */ true);
      boolean free = slot >= 0 && pairs.get(2 * slot) == null;
      if (free) {
        hashes[slot] = hash;
        pairs.set(2 * slot, key);
      }
      if (slot >= 0) {
        setValue(slot, value);
      }
      return free;
    }

    Table doubled() {
      Table larger = new Table(2 * hashes.length, until);
      for (int slot = 0; slot < hashes.length; slot++) {
        Object key = pairs.get(2 * slot);
        if (key != null) {
          larger.put(key, hashes[slot], valueAt(slot));
        }
      }
      return larger;
    }
  }
}
