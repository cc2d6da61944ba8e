package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.budget.Allowance;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.internal.heap.budget.BudgetAccount;
import dev.latchkey.internal.heap.eviction.EvictionPolicy;
import org.jspecify.annotations.Nullable;

/**
 * How many entries and bytes a segment has, and which entry should go next.
 *
 * <p>A victim that turns out to be pinned is <b>spared</b>: it still counts, but stays out of the
 * policy until it is unpinned, so that no sweep ever walks over locked entries twice.
 */
final class Occupancy<K, V> {
  /** A row with the common columns, and its share of those not in use and of the policy. */
  static final int BYTES_PER_ENTRY = 76;

  /** A segment is thin if it has this fraction fewer entries than its share. */
  private static final int THIN_FRACTION = 8;

  /** So is one with too few to choose a victim from, in a store that once had many more. */
  private static final int FEW_ENTRIES = 8;

  private final BudgetAccount allEntries;
  private final int parts;
  private final Allowance entries;

  /** Null if the entries' bytes count against no budget. */
  private final @Nullable Allowance memory;

  /** Null if the store has no limit. */
  private final @Nullable EvictionPolicy policy;

  private Shard<K, V> shard;

  Occupancy(Limits limits, int parts, Shard<K, V> shard) {
    this.shard = shard;
    this.allEntries = limits.entries();
    this.parts = parts;
    entries = new Allowance(allEntries);
    memory = limits.memory() == null ? null : new Allowance(limits.memory());
    policy = limits.evicts() ? new EvictionPolicy(shard) : null;
  }

  long size() {
    return entries.used();
  }

  long bytes() {
    return memory == null ? 0 : memory.used();
  }

  /** Returns how many entries the store would have if all its segments were like this one. */
  long density() {
    return size() * ShardTable.PARTS / parts;
  }

  /** Returns whether the store's other segments should make room for this one. */
  boolean isThin() {
    long all = allEntries.reserved();
    return parts < ShardTable.PARTS
        && (size() < FEW_ENTRIES || density() < all - all / THIN_FRACTION);
  }

  void add(int row) {
    count(1, weigh(row));
    readmit(row);
  }

  /** Takes in an entry from the segment that this one replaces. */
  void adopt(int row) {
    count(1, weigh(row));
    if (policy != null) {
      policy.adopt(row);
    }
  }

  /** Does as {@link EvictionPolicy#moveTo} says. */
  void moveTo(Shard<K, V> successor, int[] newRows) {
    shard = successor;
    if (policy != null) {
      policy.moveTo(successor, newRows);
    }
  }

  /** Notes a read of an absent key. It needs no lock. */
  void missed(int hash) {
    if (policy != null) {
      policy.missed(hash);
    }
  }

  /** Loads what adding that key and evicting for it are likely to read. It needs no lock. */
  int prefetch(long keyBits) {
    Shard<K, V> seen = shard;
    int victim = policy == null ? -1 : policy.guessVictim();
    if (policy == null || !seen.has(victim)) {
      return 0;
    }
    return policy.prefetchHistory(KeyBits.hash(keyBits))
        + seen.loadForEviction(keyBits, victim)
        + policy.prefetchHistory(seen.keyHash(victim))
        + policy.prefetchAhead();
  }

  /** Returns the bytes that the entry counts for. */
  long weigh(int row) {
    if (memory == null) {
      return 0;
    }
    return (long) BYTES_PER_ENTRY
        + shard.keyWeight(row)
        + shard.valueWeight(row)
        + SegmentTags.weightOf(shard.links(row));
  }

  /** Counts a change to an entry for which {@link #weigh} had returned that. */
  void reweigh(int row, long before) {
    count(0, weigh(row) - before);
  }

  void remove(int row) {
    count(-1, -weigh(row));
    RowClaims<K, V> claims = shard.claims(row);
    if (claims != null) {
      claims.spared = false;
    }
    if (policy != null) {
      policy.remove(row);
    }
  }

  /** Returns the row of an entry to evict or spare, or -1, and takes it out of the policy. */
  int takeVictim() {
    return policy == null ? -1 : policy.evict();
  }

  void spare(int row) {
    shard.ensureClaims(row).spared = true;
    if (policy != null) {
      policy.remove(row);
    }
  }

  void readmit(int row) {
    if (policy != null) {
      policy.add(row);
    }
  }

  /** Reserves what the entries need, and returns false if the store must evict for that. */
  boolean tryCover() {
    return entries.tryCover() && (memory == null || memory.tryCover());
  }

  /** Reserves what the entries need, and leaves it to {@link Budget#enforce} to evict for that. */
  void cover() {
    entries.cover();
    if (memory != null) {
      memory.cover();
    }
  }

  /**
   * Gives back what is reserved in that account and not used, and returns whether there was any.
   */
  boolean giveBackSpare(BudgetAccount account) {
    return (account == allEntries ? entries : requireNonNull(memory)).giveBackSpare();
  }

  void bequeath(Occupancy<K, V> first, Occupancy<K, V> second) {
    entries.bequeath(first.entries, second.entries);
    if (memory != null) {
      memory.bequeath(requireNonNull(first.memory), requireNonNull(second.memory));
    }
  }

  private void count(int entryCount, long bytes) {
    entries.add(entryCount);
    if (memory != null) {
      memory.add(bytes);
    }
  }
}
