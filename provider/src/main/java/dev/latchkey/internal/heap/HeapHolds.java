package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.Write;
import org.jspecify.annotations.Nullable;

/**
 * Begins and finishes holds. A hold is two turns at the latch, with the user's code between them.
 * On an entry that nobody else claims meanwhile, neither turn needs the segment's lock, and on an
 * absent key the beginning and a plain put take the short way of {@link UnclaimedWrites}.
 */
final class HeapHolds<K, V> {
  final TagStamps tagStamps;
  final ValueCopier copier;

  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;
  private final InPlaceWrites<K, V> inPlace;

  HeapHolds(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.tagStamps = store.tagStamps;
    this.copier = store.copier;
    this.inPlace = store.inPlace;
  }

  /** Does as {@link StoreClaims#hold} says. */
  @Nullable Hold<K, V> begin(K key, Intent intent, long token, long maxWait) {
    HeapHold<K, V> hold = null;
    if (token == 0) {
      long bits = KeyBits.of(key);
      Shard<K, V> shard = table.shardOf(bits);
      long place = shard.find(key, bits);
      hold =
          place == Shard.NOWHERE
              ? beginOnNewRow(key, bits, intent)
              : beginInPlace(key, shard, place, intent);
    }
    return hold != null ? hold : new Beginning(intent, token).run(key, maxWait);
  }

  /** Applies the write, unless the hold is cancelled, and ends the hold. */
  Outcome<V> commit(HeapHold<K, V> hold, Write<V> write, ChangeSink<K, V> sink) {
    Outcome<V> outcome = commitUndisturbed(hold, write);
    if (outcome == null) {
      outcome = commitInSegment(hold, write, sink);
    }
    hold.end();
    hold.stepAside();
    return outcome;
  }

  /** Takes a hold that has nothing to commit off its row. */
  void release(HeapHold<K, V> hold) {
    RowClaims<K, V> claims = hold.firstClaims;
    Shard<K, V> began = hold.shard;
    if (claims == null || began == null || !InPlaceWrites.endHold(began, hold.row, claims)) {
      store
          .callAt(
              hold.storedKey(),
              false,
              (mutations, shard, row, now) -> mutations.endHold(row, hold, now, store.observer))
          .run();
    }
  }

  private @Nullable HeapHold<K, V> beginOnNewRow(K key, long bits, Intent intent) {
    store.victims.beforeAdding(bits);
    Kept<K> kept = copier.keepKey(key);
    Hold.Kind kind = intent.holdKind(/* hasToken= */ false, /* keyIsAbsent= */ true);
    var hold =
        new HeapHold<>(
            this,
            kept.object(),
            bits,
            kind,
            /* stored= */ null,
            /* weight= */ 0,
            /* version= */ 0,
            Expiry.NEVER,
            /* now= */ 0,
            /* others= */ null);
    try {
      return store.unclaimed.addEmpty(hold, kept.weight()) ? hold : null;
    } catch (Error e) {
      hold.ended = true; // Nobody has it to close. The next call on the key removes it.
      throw e;
    }
  }

  private @Nullable HeapHold<K, V> beginInPlace(
      K key, Shard<K, V> shard, long place, Intent intent) {
    int row = Shard.rowAt(place);
    long version = shard.versionAt(place);
    long deadline = shard.deadline(row);
    V value = shard.value(row);
    K stored = shard.keyToKeep(row, key);
    long now = deadline == Expiry.NEVER ? 0 : store.ticker.now();
    if (value == null || stored == null || shard.claims(row) != null || deadline <= now) {
      return null;
    }
    Hold.Kind kind = intent.holdKind(/* hasToken= */ false, /* keyIsAbsent= */ false);
    var hold =
        new HeapHold<>(
            this,
            stored,
            shard.keyBits(row),
            kind,
            value,
            shard.valueWeight(row),
            version,
            deadline,
            now,
            /* others= */ null);
    hold.shard = shard;
    hold.row = row;
    shard.markUsed(row);
    return InPlaceWrites.claim(shard, row, version, deadline, hold.claimAlone()) ? hold : null;
  }

  /** Commits a put over the entry that a hold began in place on, and returns its version or 0. */
  long updateInPlace(HeapHold<K, V> hold, V value, int weight, Expiry expiry) {
    Shard<K, V> began = hold.shard;
    return began == null || hold.kind.isLoad()
        ? 0
        : inPlace.update(began, hold.row, hold.firstClaims, ANY_VERSION, value, weight, expiry);
  }

  private @Nullable Outcome<V> commitUndisturbed(HeapHold<K, V> hold, Write<V> write) {
    if (hold.firstClaims == null
        || write.watch() != null
        || write.tags() != null
        || !(write.value() instanceof Kept<V> value)) {
      return null;
    } else if (!hold.found()) {
      return store.unclaimed.fill(hold, value, write.expiry());
    }
    long version = updateInPlace(hold, value.object(), value.weight(), write.expiry());
    return version == 0
        ? null
        : Outcome.done(
            /* found= */ true,
            hold.entry(),
            version,
            requireNonNull(hold.shard).deadlineOf(hold.row, version));
  }

  private Outcome<V> commitInSegment(HeapHold<K, V> hold, Write<V> write, ChangeSink<K, V> sink) {
    Outcome<V> cancelled = Outcome.cancelled(hold.entry());
    boolean isLoad = hold.kind.isLoad();
    return store
        .callAt(
            hold.storedKey(),
            cancelled,
            (mutations, shard, row, now) -> {
              try {
                if (!hold.isCancelled()
                    && shard.hold(row) == hold
                    && !missedTagRemoval(hold, shard, row, write)) {
                  return mutations.write(
                      row, write, isLoad, hold.entry(), hold.isOverdue(), now, sink);
                } else if (!isLoad) {
                  // Its writer may have changed the database.
                  store.watches.changed(shard.keyHash(row));
                }
                return cancelled;
              } finally {
                mutations.endHold(row, hold, now, sink);
              }
            })
        .timed(write.expiry().isFinite())
        .tagging(write.tags())
        .reportingTo(sink)
        .run();
  }

  /** A removal by tag cannot find the holds that it would cancel, so their commits look for it. */
  private boolean missedTagRemoval(
      HeapHold<K, V> hold, Shard<K, V> shard, int row, Write<V> write) {
    boolean inDoubt = hold.kind.isLoad() || store.evictable;
    return write.value() != null
        && Intent.REMOVE.meet(hold.kind, /* own= */ false) == Intent.Verdict.CANCELS
        && tagStamps.outdate(shard, row, write.tags(), hold.latestTagStamp, inDoubt);
  }

  /** The beginning of a hold in its segment. Its result is whether the token held the lock. */
  private final class Beginning implements KeyCall.Decision<K, V, Boolean> {
    private final Intent intent;
    private final long token;
    private @Nullable HeapHold<K, V> hold;

    Beginning(Intent intent, long token) {
      this.intent = intent;
      this.token = token;
    }

    @Nullable HeapHold<K, V> run(K key, long maxWait) {
      Boolean allowed;
      try {
        allowed = store.call(key, this).unlocking(token != 0).runWithin(maxWait);
      } catch (RuntimeException | Error e) {
        if (hold != null) {
          hold.ended = true; // Nobody has it to close. The next call on the key removes it.
        }
        throw e;
      }
      if (allowed != null && !allowed) {
        throw store.errors.lockLost(key);
      }
      return hold;
    }

    @Override
    public @Nullable Boolean decide(
        RowMutations<K, V> mutations, Shard<K, V> shard, int row, long now) {
      if (token != 0 && shard.leaseWith(row, token) == null) {
        return false;
      } else if (mutations.meetHold(row, intent, now, store.observer) != null) {
        return null;
      }
      V value = shard.isPresent(row, now) ? shard.latchedValue(row) : null;
      Hold.Kind kind = intent.holdKind(token != 0, value == null);
      hold =
          new HeapHold<>(
              HeapHolds.this,
              shard.key(row),
              shard.keyBits(row),
              kind,
              value,
              shard.valueWeight(row),
              shard.version(row),
              shard.deadline(row),
              now,
              shard.claims(row));
      shard.ensureClaims(row).hold = hold;
      shard.markUsed(row);
      return true;
    }
  }
}
