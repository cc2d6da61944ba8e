package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.locking.Change;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Outcome;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The commonest changes that need the segment: giving a key its node or its first value, and
 * removing an entry that nobody claims. As with {@link InPlaceWrites}, each may decline, having
 * changed nothing, and the caller then makes a {@link KeyCall}.
 *
 * <p>They are a third faster than that, since they allocate no request, and a new node is whole
 * before it enters the table. Each allocation, and each latch, costs a fence that waits for every
 * store before it.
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
    if (!mayCreate(expiry)) {
      return false;
    }
    Node<K, V> node = store.newNode(key, hash, expiry.isFinite(), /* tagged= */ false);
    giveValue(node, value, weight, expiry, timeOfCreation(node, expiry));
    boolean added = store.segments.locked(table.partOf(hash), adding, node);
    store.afterChange();
    return added;
  }

  /** Adds a new node that has a claim and no value. */
  boolean addEmpty(Node<K, V> node) {
    return store.segments.locked(table.partOf(node.hash), addingEmpty, node);
  }

  /**
   * Gives its value to the node that a hold began with, and takes the hold off it, if no other call
   * has come by.
   *
   * @return the outcome, or null if this declines
   */
  @Nullable Outcome<V> fill(HeapHold<K, V> hold, Kept<V> value, Expiry expiry) {
    Node<K, V> node = hold.node;
    if (!mayCreate(expiry) || (expiry.isFinite() && !(node instanceof TimedNode))) {
      return null;
    }
    long now = timeOfCreation(node, expiry);
    long version =
        store.segments.locked(
            table.partOf(node.hash), segment -> fillIn(segment, hold, value, expiry, now));
    store.afterChange();
    long deadline = Expiry.deadline(now, expiry.onCreate()); // The node may have lost it by now.
    return version == 0 ? null : Outcome.done(/* found= */ false, null, version, deadline);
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

  /** Removes the entry if it has that version, and returns the removal's version or 0. */
  long remove(Node<K, V> node, long expected) {
    long version =
        store.segments.locked(
            table.partOf(node.hash), segment -> removeIn(segment, node, expected));
    store.afterChange();
    return version;
  }

  private boolean mayCreate(Expiry expiry) {
    return !changes.hasAudience && expiry.onCreate() != 0;
  }

  /** Starts the sweeper too, if the entry will need it. Hold no lock. */
  private long timeOfCreation(Node<K, V> node, Expiry expiry) {
    if (expiry.isFinite()) {
      store.sweeper.start();
    }
    return node instanceof TimedNode ? ticker.now() : 0;
  }

  /** The value comes last, so that no error leaves an entry without the rest. */
  private void giveValue(Node<K, V> node, V value, int weight, Expiry expiry, long now) {
    node.packedWeight = Node.packWeight(weight);
    node.mark(Node.FIXED_LIFETIME, expiry.fixed());
    RefreshingNode.restart(node, now, store.refreshAfter);
    node.set(
        value, Expiry.deadline(now, expiry.onCreate()), Expiry.deadline(now, expiry.ceiling()));
  }

  /** An audience passes through every segment before it begins, so it misses nothing here. */
  boolean addIn(Segment<K, V> segment, Node<K, V> node) {
    if (changes.hasAudience || table.get(node.key, node.hash) != null) {
      return false;
    }
    store.watches.changed(node.hash);
    segment.mutations.versions.advance(node);
    node.begin();
    segment.shard.add(node);
    segment.mutations.takeIn(node);
    store.evictor.makeRoom(segment, node);
    return true;
  }

  private boolean addEmptyIn(Segment<K, V> segment, Node<K, V> node) {
    if (table.get(node.key, node.hash) != null) {
      return false;
    }
    node.begin();
    segment.shard.add(node);
    return true;
  }

  private long fillIn(
      Segment<K, V> segment, HeapHold<K, V> hold, Kept<V> value, Expiry expiry, long now) {
    Node<K, V> node = hold.node;
    NodeClaims<K, V> own = requireNonNull(hold.firstClaims);
    if (changes.hasAudience || node.claims != own || !own.undisturbed || !node.latch()) {
      return 0;
    }
    if (hold.kind.isLoad()) {
      store.watches.loaded(node.hash);
    } else {
      store.watches.changed(node.hash);
    }
    segment.mutations.versions.advance(node);
    long version = node.version();
    giveValue(node, value.object(), value.weight(), expiry, now);
    segment.mutations.takeIn(node);
    node.claims = null;
    node.unlatch();
    store.evictor.makeRoom(segment, node);
    return version;
  }

  private boolean removeIn(Segment<K, V> segment, Node<K, V> node) {
    return removeIn(segment, node, ANY_VERSION) != 0;
  }

  /** A clock may throw, so it is read before the latch. Meanwhile a deadline can only get later. */
  private long removeIn(Segment<K, V> segment, Node<K, V> node, long expected) {
    long deadline = node.deadline();
    boolean overdue = deadline != Expiry.NEVER && deadline <= ticker.now();
    if (overdue || changes.hasAudience || !node.latch()) {
      return 0;
    } else if (node.claims != null || (expected != ANY_VERSION && expected != node.version())) {
      node.unlatch();
      return 0;
    }
    store.watches.changed(node.hash);
    long version = segment.mutations.remove(node, Change.Type.REMOVED, store.observer);
    segment.release(node);
    segment.occupancy.tryCover();
    return version;
  }
}
