package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.Packed;
import dev.latchkey.store.RemovalPass;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The direct changes: those that need no user code, and so fit in one turn at the latch. */
final class HeapWrites<K, V> implements StoreWrites<K, V> {
  private static final int REMOVAL_BATCH = 1000;

  /** What came of one key in a pass that removes them all. */
  private enum Removal {
    REMOVED,
    LEFT_TO_CALLER,
    NOTHING
  }

  private final HeapStore<K, V> store;
  private final ValueCopier copier;
  private final NodeTable<K, V> table;
  private final KeyWatches watches;
  private final VictimPrefetcher victims;
  private final InPlaceWrites<K, V> inPlace;
  private final UnclaimedWrites<K, V> unclaimed;
  private final WriteShortcuts<K, V> shortcuts;
  private final Outcome<V> done = Outcome.done(/* found= */ true, null, 0, Expiry.NEVER);
  private final Outcome<V> created = Outcome.done(/* found= */ false, null, 0, Expiry.NEVER);

  HeapWrites(HeapStore<K, V> store) {
    this.store = store;
    this.copier = store.copier;
    this.table = store.table;
    this.watches = store.watches;
    this.victims = store.victims;
    this.inPlace = store.inPlace;
    this.unclaimed = store.unclaimed;
    this.shortcuts = new WriteShortcuts<>(store);
  }

  @Override
  public Packed<V> pack(V value) {
    return copier.keepValue(value);
  }

  @Override
  public Outcome<V> write(K key, Write<V> write, ChangeSink<K, V> sink) {
    Outcome<V> outcome = shortcuts.tryWrite(key, write);
    return outcome != null ? outcome : writeInSegment(key, write, sink);
  }

  @Override
  public @Nullable Outcome<V> tryWrite(K key, Write<V> write) {
    return shortcuts.tryWrite(key, write);
  }

  @Override
  public Outcome<V> put(K key, V value, Expiry expiry, ChangeSink<K, V> sink) {
    // Taken apart at once, so that the compiler allocates nothing unless the shortcut fails.
    Kept<V> kept = copier.keepValue(value);
    V object = kept.object();
    int weight = kept.weight();
    return tryPut(key, object, weight, expiry)
        ? done
        : writeInSegment(key, Write.put(new Kept<>(object, weight, copier), expiry), sink);
  }

  @Override
  public boolean tryPut(K key, Packed<V> value, Expiry expiry) {
    return tryPut(key, ((Kept<V>) value).object(), value.weight(), expiry);
  }

  @Override
  public Outcome<V> putIfAbsent(K key, V value, Expiry expiry, ChangeSink<K, V> sink) {
    Kept<V> kept = copier.keepValue(value);
    V object = kept.object();
    int weight = kept.weight();
    int hash = key.hashCode();
    victims.beforeWrite(hash);
    return table.get(key, hash) == null && unclaimed.create(key, hash, object, weight, expiry)
        ? created
        : write(key, Write.put(new Kept<>(object, weight, copier), expiry).ifAbsent(), sink);
  }

  @Override
  public Outcome<V> putHeld(Hold<K, V> hold, V value, Expiry expiry, ChangeSink<K, V> sink) {
    Kept<V> kept = copier.keepValue(value);
    V object = kept.object();
    int weight = kept.weight();
    return ((HeapHold<K, V>) hold).tryUpdate(object, weight, expiry)
        ? done
        : hold.commit(Write.put(new Kept<>(object, weight, copier), expiry), sink);
  }

  @Override
  public Outcome<V> remove(K key, ChangeSink<K, V> sink) {
    Node<K, V> node = table.get(key, key.hashCode());
    if (node == null) {
      return watches.changedUnwatched()
          ? shortcuts.nothingToDelete
          : writeInSegment(key, Write.delete(), sink);
    }
    return unclaimed.remove(node) ? done : writeInSegment(key, Write.delete(), sink);
  }

  @Override
  public Outcome<V> touch(K key, long version, long lifetime) {
    return store
        .<Outcome<V>>call(
            key,
            (mutations, node, now) -> {
              long refusal = refusal(node, now);
              if (!node.isPresent(now)) {
                return shortcuts.absent;
              } else if (version != ANY_VERSION && version != node.version()) {
                return Outcome.unchanged(Status.UNMET, /* found= */ true, null);
              } else if (refusal != 0) {
                return Outcome.locked(refusal);
              } else if (mutations.meetHold(node, Intent.WRITE, now, store.observer) != null) {
                return null;
              }
              mutations.endLease(node, now);
              mutations.setLifetime(node, lifetime, /* fixed= */ true, now);
              node.markUsed();
              return Outcome.done(/* found= */ true, null, 0, node.deadline());
            })
        .withoutNode(shortcuts.absent)
        .timed(lifetime != Expiry.NEVER)
        .run();
  }

  /** A claim keeps its node in the table, so the one walk meets claims and entries alike. */
  @Override
  public RemovalPass<K, V> removeAll(boolean leaveEntries) {
    watches.changedAll();
    Iterator<Node<K, V>> nodes = store.nodes();
    return sink -> nodes.hasNext() ? removeSome(nodes, /* tag= */ null, leaveEntries, sink) : null;
  }

  /** Marks the log twice, because a reader that starts in between misses removals too. */
  @Override
  public void clear() {
    watches.changedAll();
    store.changes.markGap("the cache was cleared");
    for (Iterator<Node<K, V>> nodes = store.nodes(); nodes.hasNext(); ) {
      Node<K, V> found = nodes.next();
      store.segments.locked(table.partOf(found.hash), segment -> wipe(segment, found));
    }
    store.changes.markGap("the cache was cleared");
  }

  private Outcome<V> writeInSegment(K key, Write<V> write, ChangeSink<K, V> sink) {
    if (write.value() == null && write.accepts(0)) {
      watches.changed(key.hashCode()); // The key may have no node.
    }
    return store
        .<Outcome<V>>call(key, (mutations, node, now) -> decide(mutations, node, now, write, sink))
        .withoutNode(shortcuts.withoutNode(write))
        .timed(write.expiry().isFinite())
        .tagging(write.tags())
        .unlocking(write.token() != 0)
        .reportingTo(sink)
        .run();
  }

  private boolean tryPut(K key, V object, int weight, Expiry expiry) {
    int hash = key.hashCode();
    victims.beforeWrite(hash);
    Node<K, V> node = table.get(key, hash);
    return node == null
        ? unclaimed.create(key, hash, object, weight, expiry)
        : inPlace.update(node, /* own= */ null, ANY_VERSION, object, weight, expiry) != 0;
  }

  /** Is no {@link KeyCall}, which would report the expiry of an entry that is only cleared. */
  private boolean wipe(Segment<K, V> segment, Node<K, V> found) {
    Node<K, V> node = segment.relatch(found, /* timed= */ false);
    if (node != null) {
      try {
        segment.mutations.wipe(node);
      } finally {
        segment.release(node);
      }
      segment.occupancy.tryCover();
    }
    return node != null;
  }

  private @Nullable Outcome<V> decide(
      NodeMutations<K, V> mutations,
      Node<K, V> node,
      long now,
      Write<V> write,
      ChangeSink<K, V> sink) {
    if (write.token() != 0 && node.leaseWith(write.token()) == null) {
      return Outcome.unchanged(Status.LOCK_LOST, /* found= */ false, null);
    }
    boolean isLoad = write.watch() != null && write.intent() == Intent.COMPLETE_LOAD;
    if (isLoad
        && (node.lease() != null
            || mutations.meetHold(node, Intent.COMPLETE_LOAD, now, sink) != null)) {
      return Outcome.unchanged(Status.UNMET, node.isPresent(now), null);
    }
    long refusal = write.token() != 0 ? 0 : refusal(node, now);
    if (refusal != 0 && write.condition() == Write.Condition.ANY) {
      return Outcome.locked(refusal);
    }
    if (node.hold() != null && mutations.meetHold(node, write.intent(), now, sink) != null) {
      return null;
    }
    boolean found = node.value != null;
    StoredEntry<V> previous = write.returnsPrevious() ? mutations.entry(node, now) : null;
    if (!write.accepts(found ? node.version() : 0)) {
      return Outcome.unchanged(Status.UNMET, found, previous);
    }
    return refusal != 0
        ? Outcome.locked(refusal)
        : mutations.write(node, write, isLoad, previous, node.deadline() <= now, now, sink);
  }

  /** Takes a step of a pass, which removes all the nodes or only those that still have the tag. */
  RemovalPass.Batch<K> removeSome(
      Iterator<Node<K, V>> nodes,
      @Nullable String tag,
      boolean leaveEntries,
      ChangeSink<K, V> sink) {
    KeyCall.Decision<K, V, Removal> remove =
        (mutations, node, now) -> {
          if (tag != null) {
            if (!TaggedNode.hasTag(node, tag)) {
              return Removal.NOTHING;
            }
            watches.changed(node.hash);
          }
          boolean refused = refusal(node, now) != 0;
          if (node.isPresent(now) && (refused || leaveEntries)) {
            return Removal.LEFT_TO_CALLER;
          }
          boolean held = mutations.meetHold(node, Intent.REMOVE, now, sink) != null;
          if (refused || held) {
            return refused ? Removal.NOTHING : Removal.LEFT_TO_CALLER;
          }
          return mutations
                  .apply(node, Write.delete(), null, /* overdue= */ false, now, sink)
                  .isDone()
              ? Removal.REMOVED
              : Removal.NOTHING;
        };
    List<K> left = new ArrayList<>();
    int removed = 0;
    for (int i = 0; i < REMOVAL_BATCH && nodes.hasNext(); i++) {
      Node<K, V> node = nodes.next();
      switch (store.callAt(node, Removal.NOTHING, remove).reportingTo(sink).run()) {
        case REMOVED -> removed++;
        case LEFT_TO_CALLER -> left.add(node.key);
        case NOTHING -> {}
      }
    }
    return new RemovalPass.Batch<>(removed, left, /* remainingLease= */ 0);
  }

  /** Returns what is left of a lock that refuses a write without its token, or 0 if none does. */
  private long refusal(Node<K, V> node, long now) {
    Lease<K> lease = node.lease();
    return lease == null || store.breaksLocks ? 0 : lease.remaining(now);
  }
}
