package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.internal.heap.budget.BudgetAccount;
import dev.latchkey.locking.Change;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a store within its entry count and its budget. The thread that added something evicts for
 * it, so writers cannot outrun eviction.
 *
 * <p>As a rule it evicts from the segment that it is in, which touches nothing that other threads
 * share. If that would be unfair to the segment or its cache, it overdraws the limit instead. Once
 * it has let go of the lock, the {@link Budget} then has the largest cache evict from a segment
 * that is fuller than most.
 */
final class Evictor<K, V> implements AutoCloseable {
  /** Room for a large value is made across the store, or its own segment would lose everything. */
  private static final int MOST_VICTIMS_FROM_OWN_SEGMENT = 4;

  final Limits limits;

  private final HeapStore<K, V> store;
  private final Budget maximumSize;
  private final Budget budget;
  private final long largestEntry;
  private boolean droppedOversized;

  /** The retained changes always count against the budget, and the entries may. */
  Evictor(HeapStore<K, V> store, OptionalLong maximumSize, Budget budget, boolean inBudget) {
    String name = store.errors.cacheName();
    this.store = store;
    this.maximumSize = Budget.ofCache(maximumSize.orElse(Long.MAX_VALUE));
    this.budget = budget;
    this.largestEntry = inBudget ? budget.limit() : Long.MAX_VALUE;
    // Encoded values are weighed at no cost, so their sum is kept also where nothing limits it.
    Budget unlimited = store.copier instanceof ValueEncoder ? Budget.ofCache(Long.MAX_VALUE) : null;
    Budget memory = inBudget ? budget : unlimited;
    limits =
        new Limits(
            this.maximumSize.open(name, this::freeEntry),
            memory == null ? null : memory.open(name, this::freeMemory),
            inBudget || maximumSize.isPresent());
  }

  /** Accounts for a change to that row, which is no longer latched, under its segment's lock. */
  void makeRoom(Segment<K, V> segment, int changed) {
    Occupancy<K, V> occupancy = segment.occupancy;
    if (occupancy.weigh(changed) > largestEntry && segment.shard.hasValue(changed)) {
      // It can never fit, and would push everything else out before its own turn came.
      droppedOversized = true;
      evict(segment, changed);
    }
    for (int victims = 0; !occupancy.tryCover(); victims++) {
      if (victims == MOST_VICTIMS_FROM_OWN_SEGMENT || occupancy.isThin() || !evictOne(segment)) {
        occupancy.cover();
        return;
      }
    }
  }

  long maximumSize() {
    return maximumSize.limit();
  }

  /** Evicts until the limits are kept, or only pinned entries are left. Hold no lock. */
  void enforce() {
    maximumSize.enforce();
    budget.enforce();
    if (droppedOversized) {
      budget.warnOnce(store.errors.cacheName());
    }
  }

  @Override
  public void close() {
    if (limits.memory() != null) {
      limits.memory().close();
    }
  }

  private boolean freeEntry() {
    return freeSome(limits.entries());
  }

  private boolean freeMemory() {
    return freeSome(requireNonNull(limits.memory()));
  }

  /** Begins with the fuller of two segments (Mitzenmacher, "The Power of Two Choices", 2001). */
  private boolean freeSome(BudgetAccount account) {
    Segments<K, V> segments = store.segments;

    int one = ThreadLocalRandom.current().nextInt(ShardTable.PARTS);
    int other = ThreadLocalRandom.current().nextInt(ShardTable.PARTS);
    int start =
        segments.at(one).occupancy.density() > segments.at(other).occupancy.density() ? one : other;
    try {
      for (int passed = 0; passed < ShardTable.PARTS; ) {
        int part = (start + passed) % ShardTable.PARTS;
        if (segments.locked(part, segment -> freeSome(segment, account))) {
          return true;
        }
        passed += segments.at(part).endPart - part;
      }
      return false;
    } catch (OutOfMemoryError e) {
      return false; // A segment that needs mending must not keep other caches from making room.
    } finally {
      store.changes.deliverQueued();
    }
  }

  private boolean freeSome(Segment<K, V> segment, BudgetAccount account) {
    // Another thread may have made room while this one waited for the segment.
    if (!account.isOverdrawn() || segment.occupancy.giveBackSpare(account)) {
      return true;
    }
    boolean any = evictOne(segment);
    segment.occupancy.giveBackSpare(account);
    return any;
  }

  /** Evicts or spares one entry, and returns whether there was one. */
  private boolean evictOne(Segment<K, V> segment) {
    int victim = segment.occupancy.takeVictim();
    if (victim >= 0) {
      store.victims.noteEviction(segment);
      evict(segment, victim);
    }
    return victim >= 0;
  }

  private void evict(Segment<K, V> segment, int row) {
    Shard<K, V> shard = segment.shard;
    segment.latch(row);
    try {
      segment.mutations.catchUp(row, store.observer);
      if (!shard.hasValue(row)) {
        return;
      }
      if (shard.isPinned(row)) {
        segment.occupancy.spare(row);
      } else {
        segment.mutations.remove(row, Change.Type.EVICTED, store.observer);
        store.observer.evicted();
      }
    } catch (RuntimeException clockThrew) {
      if (shard.hasValue(row)) {
        segment.occupancy.spare(row); // Its release hands it back to the policy.
      }
      throw clockThrew;
    } finally {
      segment.release(row);
    }
  }
}
