package dev.latchkey.internal.heap;

import dev.latchkey.locking.Change;
import dev.latchkey.store.Expiry;
import java.util.function.BiFunction;

/**
 * The commonest changes that need the segment: giving a key its node, and removing an entry that
 * nobody claims. Like {@link InPlaceWrites}, each may decline, having changed nothing, and the
 * caller then makes a {@link KeyCall}.
 *
 * <p>They are a third faster than that, since they allocate no request and no outcome, and a new
 * node is whole before it enters the table. Each of those objects, and each latch, costs a fence
 * that waits for every store before it.
 */
final class UnclaimedWrites<K, V> {
  private final HeapStore<K, V> store;
  private final NodeTable<K, V> table;
  private final HeapChanges<K, V> changes;
  private final Ticker ticker;
  private final BiFunction<Segment<K, V>, Node<K, V>, Boolean> adding = this::addIn;
  private final BiFunction<Segment<K, V>, Node<K, V>, Boolean> addingEmpty = this::addEmptyIn;
  private final BiFunction<Segment<K, V>, Node<K, V>, Boolean> removing = this::removeIn;

  UnclaimedWrites(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.changes = store.changes;
    this.ticker = store.ticker;
  }

  /** Creates the entry of a key that was just seen to have no node. */
  boolean create(K key, int hash, V value, int weight, Expiry expiry) {
    if (changes.hasAudience || expiry.onCreate() == 0) {
      return false;
    }
    Node<K, V> node = store.newNode(key, hash, expiry.isFinite(), /* tagged= */ false);
    if (expiry.isFinite()) {
      store.sweeper.start();
    }
    long now = node instanceof TimedNode ? ticker.now() : 0;
    node.set(
        value, Expiry.deadline(now, expiry.onCreate()), Expiry.deadline(now, expiry.ceiling()));
    node.valueWeight = weight;
    node.mark(Node.FIXED_LIFETIME, expiry.fixed());
    RefreshingNode.restart(node, now, store.refreshAfter);
    boolean added = store.segments.locked(table.partOf(hash), adding, node);
    store.afterChange();
    return added;
  }

  /** Adds a new node that has a claim and no value. */
  boolean addEmpty(Node<K, V> node) {
    return store.segments.locked(table.partOf(node.hash), addingEmpty, node);
  }

  /** Removes the entry of that node. */
  boolean remove(Node<K, V> node) {
    if (changes.hasAudience) {
      return false;
    }
    boolean removed = store.segments.locked(table.partOf(node.hash), removing, node);
    store.afterChange();
    return removed;
  }

  /** An audience passes through every segment before it begins, so it misses nothing here. */
  boolean addIn(Segment<K, V> segment, Node<K, V> node) {
    if (changes.hasAudience || table.get(node.key, node.hash) != null) {
      return false;
    }
    segment.mutations.create(node, segment.shard);
    store.evictor.makeRoom(segment, node);
    return true;
  }

  private boolean addEmptyIn(Segment<K, V> segment, Node<K, V> node) {
    if (table.get(node.key, node.hash) != null) {
      return false;
    }
    node.begin(node.version());
    segment.shard.add(node);
    return true;
  }

  /** A clock may throw, so it is read before the latch. Meanwhile a deadline can only get later. */
  private boolean removeIn(Segment<K, V> segment, Node<K, V> node) {
    long deadline = node.deadline();
    boolean overdue = deadline != Expiry.NEVER && deadline <= ticker.now();
    if (overdue || changes.hasAudience || !node.latch()) {
      return false;
    } else if (node.claims != null) {
      node.unlatch();
      return false;
    }
    store.watches.changed(node.hash);
    segment.mutations.remove(node, Change.Type.REMOVED, store.observer);
    segment.release(node);
    segment.occupancy.tryCover();
    return true;
  }
}
