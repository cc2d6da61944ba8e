package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.locking.Change;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoreWrites;
import org.jspecify.annotations.Nullable;

/**
 * The commonest changes that need the segment: giving a key its row or its first value, and
 * removing an entry that nobody claims. As with {@link InPlaceWrites}, each may decline, having
 * changed nothing, and the caller then makes a {@link KeyCall}.
 *
 * <p>They are faster than that, since a new row is whole before a lookup can find it, and so needs
 * no latch. Each latch costs a fence that waits for every store before it.
 */
final class UnclaimedWrites<K, V> {
  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;
  private final HeapChanges<K, V> changes;
  private final Ticker ticker;

  UnclaimedWrites(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.changes = store.changes;
    this.ticker = store.ticker;
  }

  /** Creates the entry of a key that was just seen to have no row. */
  boolean create(K key, long bits, V value, int weight, Expiry expiry) {
    if (!mayCreate(expiry)) {
      return false;
    }
    Kept<K> kept = store.copier.keepKey(key);
    K own = kept.object();
    int keyWeight = kept.weight();
    long now = timeOfCreation(expiry);
    boolean added =
        store.segments.locked(
            table.partOf(bits),
            segment -> createIn(segment, own, bits, keyWeight, value, weight, expiry, now));
    store.afterChange();
    return added;
  }

  /** Gives a hold's key a row with that hold and no value, unless it has a row. */
  boolean addEmpty(HeapHold<K, V> hold, int keyWeight) {
    RowClaims<K, V> claims = hold.claimAlone();
    return store.segments.locked(
        table.partOf(hold.keyBits),
        segment -> {
          if (segment.shard.find(hold.key, hold.keyBits) != Shard.NOWHERE) {
            return false;
          }
          int row = segment.add(hold.key, hold.keyBits, keyWeight);
          hold.keyBits = segment.shard.keyBits(row);
          segment.shard.claimsColumn()[row] = claims;
          segment.shard.unlatchUnseen(row);
          segment.shard.show(row, hold.key);
          return true;
        });
  }

  /**
   * Gives its value to the row that a hold began with, and takes the hold off it, if no other call
   * has come by.
   *
   * @return the outcome, or null if this declines
   */
  @Nullable Outcome<V> fill(HeapHold<K, V> hold, Kept<V> value, Expiry expiry) {
    if (!mayCreate(expiry)) {
      return null;
    }
    long now = timeOfCreation(expiry);
    long version =
        store.segments.locked(
            table.partOf(hold.keyBits), segment -> fillIn(segment, hold, value, expiry, now));
    store.afterChange();
    long deadline = Expiry.deadline(now, expiry.onCreate());
    return version == 0 ? null : Outcome.done(/* found= */ false, null, version, deadline);
  }

  /**
   * Removes the entry that was found at that place, and returns the removal's version or 0.
   *
   * @param expected the version to remove, or {@link StoreWrites#ANY_VERSION}
   */
  long remove(Shard<K, V> shard, long place, long expected) {
    int row = Shard.rowAt(place);
    // The look at the row also fetches it, while the segment's lock is on its way.
    if (changes.hasAudience || !shard.isFree(row)) {
      return 0;
    }
    long version =
        store.segments.locked(
            table.partOf(shard.keyBits(row)),
            segment ->
                segment.shard == shard && shard.stillHas(place)
                    ? removeIn(segment, row, expected)
                    : 0);
    store.afterChange();
    return version;
  }

  /** An audience passes through every segment before it begins, so it misses nothing here. */
  boolean createIn(
      Segment<K, V> segment,
      K key,
      long bits,
      int keyWeight,
      V value,
      int weight,
      Expiry expiry,
      long now) {
    if (changes.hasAudience || segment.shard.find(key, bits) != Shard.NOWHERE) {
      return false;
    }
    store.watches.changed(KeyBits.hash(bits));
    segment.widen(expiry.isFinite(), /* tagged= */ false);
    int row = segment.add(key, bits, keyWeight);
    Shard<K, V> shard = segment.shard;
    long deadline = Expiry.deadline(now, expiry.onCreate());
    prepareValue(segment, row, weight, expiry, now);
    shard.setUnseen(row, value, deadline, Expiry.deadline(now, expiry.ceiling()));
    shard.unlatchUnseen(row);
    shard.show(row, key);
    segment.mutations.takeIn(row, deadline);
    store.evictor.makeRoom(segment, row);
    return true;
  }

  /** A clock may throw, so it is read before the latch. Meanwhile a deadline can only get later. */
  long removeIn(Segment<K, V> segment, int row, long expected) {
    Shard<K, V> shard = segment.shard;
    long deadline = shard.deadline(row);
    if ((deadline != Expiry.NEVER && deadline <= ticker.now()) || changes.hasAudience) {
      return 0;
    }
    shard.latch(row);
    if (shard.claims(row) != null || (expected != ANY_VERSION && expected != shard.version(row))) {
      shard.unlatch(row);
      return 0;
    }
    store.watches.changed(shard.keyHash(row));
    long version = segment.mutations.remove(row, Change.Type.REMOVED, store.observer);
    segment.release(row);
    segment.occupancy.tryCover();
    return version;
  }

  private boolean mayCreate(Expiry expiry) {
    return !changes.hasAudience && expiry.onCreate() != 0;
  }

  /** Starts the sweeper too, if the entry will need it. Hold no lock. */
  private long timeOfCreation(Expiry expiry) {
    if (expiry.isFinite()) {
      store.sweeper.start();
    } else if (expiry.ceiling() == Expiry.NEVER && store.refreshAfter == Expiry.NEVER) {
      return 0;
    }
    return ticker.now();
  }

  /** The value comes after this, so that no error leaves an entry without the rest. */
  private void prepareValue(Segment<K, V> segment, int row, int weight, Expiry expiry, long now) {
    Shard<K, V> shard = segment.shard;
    segment.mutations.versions.advance(shard, row);
    shard.setValueWeight(row, weight);
    shard.setFixedLifetime(row, expiry.fixed());
    shard.setNextReload(row, NextReload.after(now, store.refreshAfter, /* tries= */ 0));
  }

  private long fillIn(
      Segment<K, V> segment, HeapHold<K, V> hold, Kept<V> value, Expiry expiry, long now) {
    segment.widen(expiry.isFinite(), /* tagged= */ false);
    Shard<K, V> shard = segment.shard;
    int row = shard.rowOf(hold.storedKey());
    RowClaims<K, V> own = requireNonNull(hold.firstClaims);
    if (changes.hasAudience || row < 0 || shard.claims(row) != own || !own.undisturbed) {
      return 0;
    }
    shard.latch(row);
    if (hold.kind.isLoad()) {
      store.watches.loaded(shard.keyHash(row));
    } else {
      store.watches.changed(shard.keyHash(row));
    }
    long deadline = Expiry.deadline(now, expiry.onCreate());
    prepareValue(segment, row, value.weight(), expiry, now);
    shard.set(row, value.object(), deadline, Expiry.deadline(now, expiry.ceiling()));
    long version = shard.version(row);
    segment.mutations.takeIn(row, deadline);
    shard.claimsColumn()[row] = null;
    shard.unlatch(row);
    store.evictor.makeRoom(segment, row);
    return version;
  }
}
