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
  private final ShardTable<K, V> table;
  private final KeyWatches watches;
  private final VictimPrefetcher victims;
  private final InPlaceWrites<K, V> inPlace;
  private final UnclaimedWrites<K, V> unclaimed;
  private final WriteShortcuts<K, V> shortcuts;
  private final Outcome<V> done = Outcome.done(/* found= */ true, null, 0, Expiry.NEVER);
  private final Outcome<V> created = Outcome.done(/* found= */ false, null, 0, Expiry.NEVER);
  private final Outcome<V> present = Outcome.unchanged(Status.UNMET, /* found= */ true, null);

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
  public boolean tryReplace(K key, V same, Packed<V> value, Expiry expiry) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    long version = place == Shard.NOWHERE ? 0 : shard.versionAt(place);
    // An update that declines has already outdated the key's watches.
    if (version == 0
        || shard.value(Shard.rowAt(place)) != same
        || store.changes.hasAudience
        || !shortcuts.isPresentAndUnclaimed(shard, place)) {
      return false;
    }
    var kept = (Kept<V>) value;
    return inPlace.update(
            shard, place, /* own= */ null, version, kept.object(), kept.weight(), expiry)
        != 0;
  }

  @Override
  public Outcome<V> putIfAbsent(K key, V value, Expiry expiry, ChangeSink<K, V> sink) {
    Kept<V> kept = copier.keepValue(value);
    V object = kept.object();
    int weight = kept.weight();
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    if (place == Shard.NOWHERE) {
      victims.beforeAdding(bits);
      if (unclaimed.create(key, bits, object, weight, expiry)) {
        return created;
      }
    } else if (shortcuts.isPresentAndUnclaimed(shard, place)) {
      return present;
    }
    return writeInSegment(
        key, Write.put(new Kept<>(object, weight, copier), expiry).ifAbsent(), sink);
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
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    if (place == Shard.NOWHERE) {
      return watches.changedUnwatched()
          ? shortcuts.nothingToDelete
          : writeInSegment(key, Write.delete(), sink);
    }
    return unclaimed.remove(shard, place, ANY_VERSION) != 0
        ? done
        : writeInSegment(key, Write.delete(), sink);
  }

  @Override
  public Outcome<V> touch(K key, long version, long lifetime) {
    return store
        .<Outcome<V>>call(
            key,
            (mutations, shard, row, now) -> {
              long refusal = refusal(shard.lease(row), now);
              if (!shard.isPresent(row, now)) {
                return shortcuts.absent;
              } else if (version != ANY_VERSION && version != shard.version(row)) {
                return Outcome.unchanged(Status.UNMET, /* found= */ true, null);
              } else if (refusal != 0) {
                return Outcome.locked(refusal);
              } else if (mutations.meetHold(row, Intent.WRITE, now, store.observer) != null) {
                return null;
              }
              mutations.endLease(row, now);
              mutations.setLifetime(row, lifetime, /* fixed= */ true, now);
              shard.markUsed(row);
              return Outcome.done(/* found= */ true, null, 0, shard.deadline(row));
            })
        .withoutRow(shortcuts.absent)
        .timed(lifetime != Expiry.NEVER)
        .run();
  }

  /** A claim keeps its row in the table, so the one walk meets claims and entries alike. */
  @Override
  public RemovalPass<K, V> removeAll(boolean leaveEntries) {
    watches.changedAll();
    Iterator<StoredKey<K>> keys = store.keys();
    return sink -> keys.hasNext() ? removeSome(keys, /* tag= */ null, leaveEntries, sink) : null;
  }

  /** Marks the log twice, because a reader that starts in between misses removals too. */
  @Override
  public void clear() {
    watches.changedAll();
    store.changes.markGap("the cache was cleared");
    store
        .keys()
        .forEachRemaining(
            key -> store.segments.locked(table.partOf(key.bits()), segment -> wipe(segment, key)));
    store.changes.markGap("the cache was cleared");
  }

  private Outcome<V> writeInSegment(K key, Write<V> write, ChangeSink<K, V> sink) {
    if (write.value() == null && write.accepts(0)) {
      watches.changed(key.hashCode()); // The key may have no row.
    }
    return store
        .<Outcome<V>>call(
            key, (mutations, shard, row, now) -> decide(mutations, shard, row, now, write, sink))
        .withoutRow(shortcuts.withoutRow(write))
        .timed(write.expiry().isFinite())
        .tagging(write.tags())
        .unlocking(write.token() != 0)
        .reportingTo(sink)
        .run();
  }

  private boolean tryPut(K key, V object, int weight, Expiry expiry) {
    long bits = KeyBits.of(key);
    boolean prefetched = victims.beforePut(bits);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    if (prefetched != (place == Shard.NOWHERE)) {
      victims.guessedWrong(bits, /* adds= */ !prefetched);
    }
    return place == Shard.NOWHERE
        ? unclaimed.create(key, bits, object, weight, expiry)
        : inPlace.update(shard, place, /* own= */ null, ANY_VERSION, object, weight, expiry) != 0;
  }

  /** Is no {@link KeyCall}, which would report the expiry of an entry that is only cleared. */
  private boolean wipe(Segment<K, V> segment, StoredKey<K> key) {
    int row = segment.shard.rowOf(key);
    if (row >= 0) {
      segment.latch(row);
      try {
        segment.mutations.wipe(row);
      } finally {
        segment.release(row);
      }
      segment.occupancy.tryCover();
    }
    return row >= 0;
  }

  private @Nullable Outcome<V> decide(
      RowMutations<K, V> mutations,
      Shard<K, V> shard,
      int row,
      long now,
      Write<V> write,
      ChangeSink<K, V> sink) {
    if (write.token() != 0 && shard.leaseWith(row, write.token()) == null) {
      return Outcome.unchanged(Status.LOCK_LOST, /* found= */ false, null);
    }
    boolean isLoad = write.watch() != null && write.intent() == Intent.COMPLETE_LOAD;
    if (isLoad
        && (shard.lease(row) != null
            || mutations.meetHold(row, Intent.COMPLETE_LOAD, now, sink) != null)) {
      return Outcome.unchanged(Status.UNMET, shard.isPresent(row, now), null);
    }
    long refusal = write.token() != 0 ? 0 : refusal(shard.lease(row), now);
    if (refusal != 0 && write.condition() == Write.Condition.ANY) {
      return Outcome.locked(refusal);
    }
    if (shard.hold(row) != null && mutations.meetHold(row, write.intent(), now, sink) != null) {
      return null;
    }
    boolean found = shard.hasValue(row);
    StoredEntry<V> previous = write.returnsPrevious() ? mutations.entry(row, now) : null;
    if (!write.accepts(found ? shard.version(row) : 0)) {
      return Outcome.unchanged(Status.UNMET, found, previous);
    }
    return refusal != 0
        ? Outcome.locked(refusal)
        : mutations.write(row, write, isLoad, previous, shard.deadline(row) <= now, now, sink);
  }

  /** Takes a step of a pass, which removes all the keys or only those that still have the tag. */
  RemovalPass.Batch<K> removeSome(
      Iterator<StoredKey<K>> keys,
      @Nullable String tag,
      boolean leaveEntries,
      ChangeSink<K, V> sink) {
    KeyCall.Decision<K, V, Removal> remove =
        (mutations, shard, row, now) -> {
          if (tag != null) {
            if (!SegmentTags.hasTag(shard.links(row), tag)) {
              return Removal.NOTHING;
            }
            watches.changed(shard.keyHash(row));
          }
          boolean refused = refusal(shard.lease(row), now) != 0;
          if (shard.isPresent(row, now) && (refused || leaveEntries)) {
            return Removal.LEFT_TO_CALLER;
          }
          boolean held = mutations.meetHold(row, Intent.REMOVE, now, sink) != null;
          if (refused || held) {
            return refused ? Removal.NOTHING : Removal.LEFT_TO_CALLER;
          }
          return mutations
                  .apply(row, Write.delete(), null, /* overdue= */ false, now, sink)
                  .isDone()
              ? Removal.REMOVED
              : Removal.NOTHING;
        };
    List<K> left = new ArrayList<>();
    int removed = 0;
    for (int i = 0; i < REMOVAL_BATCH && keys.hasNext(); i++) {
      StoredKey<K> key = keys.next();
      switch (store.callAt(key, Removal.NOTHING, remove).reportingTo(sink).run()) {
        case REMOVED -> removed++;
        case LEFT_TO_CALLER -> left.add(key.key());
        case NOTHING -> {}
      }
    }
    return new RemovalPass.Batch<>(removed, left, /* remainingLease= */ 0);
  }

  /** Returns what is left of a lock that refuses a write without its token, or 0 if none does. */
  private long refusal(@Nullable Lease<K> lease, long now) {
    return lease == null || store.breaksLocks ? 0 : lease.remaining(now);
  }
}
