package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.budget.Allowance;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.internal.heap.budget.BudgetAccount;
import dev.latchkey.internal.heap.eviction.EvictionPolicy;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How many entries and bytes a segment has, and which entry should go next.
 *
 * <p>A victim that turns out to be pinned is <b>spared</b>: it still counts, but stays out of the
 * policy until it is unpinned, so that no sweep ever walks over locked entries twice.
 */
final class Occupancy<K, V> {
  /** A node with a deadline, and its share of the table and of the eviction order. */
  static final int BYTES_PER_ENTRY = 84;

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
  private final @Nullable EvictionPolicy<Node<K, V>> policy;

  Occupancy(Limits limits, int parts) {
    this.allEntries = limits.entries();
    this.parts = parts;
    entries = new Allowance(allEntries);
    memory = limits.memory() == null ? null : new Allowance(limits.memory());
    policy = limits.evicts() ? new EvictionPolicy<>(/* mayReserve= */ memory == null) : null;
  }

  static long bytes(Node<?, ?> node) {
    return (long) BYTES_PER_ENTRY
        + node.keyWeight()
        + node.valueWeight()
        + TaggedNode.tagWeightOf(node);
  }

  long size() {
    return entries.used();
  }

  long bytes() {
    return memory == null ? 0 : memory.used();
  }

  /** Returns how many entries the store would have if all its segments were like this one. */
  long density() {
    return size() * NodeTable.PARTS / parts;
  }

  /** Returns whether the store's other segments should make room for this one. */
  boolean isThin() {
    long all = allEntries.reserved();
    return parts < NodeTable.PARTS
        && (size() < FEW_ENTRIES || density() < all - all / THIN_FRACTION);
  }

  void add(Node<K, V> node) {
    count(1, bytes(node));
    readmit(node);
  }

  /** Takes in an entry from the segment that this one replaces. They come oldest first. */
  void adopt(Node<K, V> node) {
    count(1, bytes(node));
    if (policy != null) {
      policy.adopt(node);
    }
  }

  /** Notes a read of an absent key. It needs no lock. */
  void missed(int hash) {
    if (policy != null) {
      policy.missed(hash);
    }
  }

  /** Does as {@link EvictionPolicy#prefetch} says. It needs no lock. */
  int prefetch(int hash, IntUnaryOperator loadSlot) {
    return policy == null ? 0 : policy.prefetch(hash, loadSlot);
  }

  void reweigh(Node<K, V> node, int valueWeight) {
    long before = node.valueWeight();
    node.packedWeight = Node.packWeight(valueWeight);
    count(0, node.valueWeight() - before);
  }

  void reweighTags(TaggedNode<K, V> node, int tagWeight) {
    count(0, (long) tagWeight - node.tagWeight);
    node.tagWeight = tagWeight;
  }

  void remove(Node<K, V> node) {
    count(-1, -bytes(node));
    if (node.claims != null) {
      node.claims.spared = false;
    }
    if (policy != null) {
      policy.remove(node);
    }
  }

  /** A node that an error left empty may still name a place in an earlier segment's policy. */
  void replace(Node<K, V> old, Node<K, V> fresh) {
    if (policy != null && old.value != null) {
      policy.replace(old, fresh);
    }
  }

  /** Returns an entry to evict or spare, and takes it out of the policy. */
  @Nullable Node<K, V> takeVictim() {
    return policy == null ? null : policy.evict();
  }

  void spare(Node<K, V> node) {
    node.ensureClaims().spared = true;
    if (policy != null) {
      policy.remove(node);
    }
  }

  void readmit(Node<K, V> node) {
    if (policy != null) {
      policy.add(node);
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
