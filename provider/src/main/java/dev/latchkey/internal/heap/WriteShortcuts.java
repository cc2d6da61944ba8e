package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Decides a write by a look at its entry, if no other call claims that. A condition that is unmet
 * then takes no lock at all, and {@link InPlaceWrites} or {@link UnclaimedWrites} changes only the
 * version that was seen. It never waits for a claim, but declines.
 */
final class WriteShortcuts<K, V> {
  final Outcome<V> absent = Outcome.unchanged(Status.UNMET, /* found= */ false, null);
  final Outcome<V> nothingToDelete = Outcome.unchanged(Status.NO_EFFECT, /* found= */ false, null);

  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;
  private final InPlaceWrites<K, V> inPlace;

  WriteShortcuts(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.inPlace = store.inPlace;
  }

  /** Returns the outcome, or null with nothing changed. */
  @Nullable Outcome<V> tryWrite(K key, Write<V> write) {
    if (write.watch() != null || write.tags() != null) {
      return null;
    }
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    if (place != Shard.NOWHERE) {
      return write.token() == 0 ? overEntry(shard, place, write) : underLock(shard, place, write);
    }
    return !write.accepts(0) || store.watches.changedUnwatched() ? withoutRow(write) : null;
  }

  /** Returns what comes of the write if its key has no row, or null if it adds one. */
  @Nullable Outcome<V> withoutRow(Write<V> write) {
    if (write.token() != 0) {
      return Outcome.unchanged(Status.LOCK_LOST, /* found= */ false, null);
    } else if (!write.accepts(0)) {
      return absent;
    }
    return write.value() == null ? nothingToDelete : null;
  }

  /** Returns false also if only the segment can tell. It reads as a get does, with no version. */
  boolean isPresentAndUnclaimed(Shard<K, V> shard, long place) {
    int row = Shard.rowAt(place);
    long deadline = shard.deadline(row);
    return shard.claims(row) == null
        && shard.value(row) != null
        && shard.stillHas(place)
        && isAhead(deadline);
  }

  private boolean isAhead(long deadline) {
    return deadline == Expiry.NEVER || deadline > store.ticker.now();
  }

  private @Nullable Outcome<V> overEntry(Shard<K, V> shard, long place, Write<V> write) {
    int row = Shard.rowAt(place);
    long version = shard.versionAt(place);
    long deadline = shard.deadline(row);
    V old = shard.value(row);
    int oldWeight = shard.valueWeight(row);
    boolean claimed = shard.claims(row) != null;
    VarHandle.acquireFence();
    if (version == 0 || version != shard.word(row) || old == null || claimed) {
      return null;
    }
    StoredEntry<V> previous =
        write.returnsPrevious()
            ? new StoredEntry<>(new Kept<>(old, oldWeight, store.copier), version, deadline)
            : null;
    if (!write.accepts(version)) {
      return isAhead(deadline)
          ? Outcome.unchanged(Status.UNMET, /* found= */ true, previous)
          : null;
    } else if (store.changes.hasAudience) {
      return null;
    }
    if (!(write.value() instanceof Kept<V> value)) {
      long removal = store.unclaimed.remove(shard, place, version);
      return removal == 0 ? null : Outcome.done(/* found= */ true, previous, removal, Expiry.NEVER);
    }
    long next =
        inPlace.update(
            shard, place, /* own= */ null, version, value.object(), value.weight(), write.expiry());
    return next == 0
        ? null
        : Outcome.done(/* found= */ true, previous, next, shard.deadlineOf(row, next));
  }

  /** Commits a plain put under a lock that began in place. */
  private @Nullable Outcome<V> underLock(Shard<K, V> shard, long place, Write<V> write) {
    int row = Shard.rowAt(place);
    RowClaims<K, V> claims = shard.claims(row);
    Lease<K> lease = claims == null || !claims.undisturbed ? null : claims.lease;
    if (lease == null
        || lease.token != write.token()
        || write.condition() != Write.Condition.ANY
        || write.returnsPrevious()
        || !(write.value() instanceof Kept<V> value)) {
      return null;
    }
    long now = store.ticker.now();
    long version =
        lease.endsAt() <= now
            ? 0
            : inPlace.update(
                shard, place, claims, ANY_VERSION, value.object(), value.weight(), write.expiry());
    if (version == 0) {
      return null;
    }
    store.observer.lockEnded(Math.max(0, now - lease.since));
    return Outcome.done(/* found= */ true, null, version, shard.deadlineOf(row, version));
  }
}
