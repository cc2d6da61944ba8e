package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoreWrites;
import org.jspecify.annotations.Nullable;

/**
 * The commonest changes to an entry that is present and that no other call claims, made under its
 * latch alone. They leave the segment's table, order, alarms and counts as they are. Each may
 * decline, having changed nothing, and the caller then makes a {@link KeyCall}.
 *
 * <p>No error may leave a latch held without the lock. Any call can overflow the stack, even the
 * one that ends the latch. So each method here then stores the word itself, which takes no call.
 */
final class InPlaceWrites<K, V> {
  /** A value up to an eighth lighter keeps the old weight, so that most updates count nothing. */
  private static final int PACKED_WEIGHT_TOLERANCE = 32;

  private final HeapChanges<K, V> changes;
  private final KeyWatches watches;
  private final Ticker ticker;
  private final long refreshAfter;

  InPlaceWrites(HeapStore<K, V> store) {
    this.changes = store.changes;
    this.watches = store.watches;
    this.ticker = store.ticker;
    this.refreshAfter = store.refreshAfter;
  }

  /**
   * Updates the entry, and ends the caller's claim if it has one.
   *
   * @param own the claims that the caller's hold or lock began with, or null
   * @param expected the version to replace, or {@link StoreWrites#ANY_VERSION}
   * @return the new version, or 0
   */
  long update(
      Shard<K, V> shard,
      long place,
      @Nullable RowClaims<K, V> own,
      long expected,
      V value,
      int weight,
      Expiry expiry) {
    int row = Shard.rowAt(place);
    long[] deadlines = shard.deadlines;
    // The look at the value also fetches its line, while the latch's is on its way.
    if (!shard.hasValue(row) || (deadlines == null && expiry.isFinite())) {
      return 0;
    }
    boolean renews = expiry.onUpdate() != Expiry.KEEP;
    long deadlineBeforeNow = shard.deadline(row);
    boolean timeless =
        deadlines == null
            || (deadlineBeforeNow == Expiry.NEVER && !expiry.isFinite() && !hasMoreTimes(shard));
    long now = timeless ? 0 : ticker.now();
    Lease<K> lease = own == null ? null : own.lease;
    @Nullable RowClaims<K, V>[] claims = own == null ? null : shard.claimsColumn();
    watches.updated(shard.keyHash(row));
    shard.markUsed(row);
    long version = shard.latchBriefly(row);
    if (version == 0) {
      return 0;
    }
    long next = (lease == null ? version : lease.token) + 1;
    boolean stored = false;
    try {
      if (shard.claims(row) == own
          && (own == null ? shard.stillHas(place) : own.undisturbed)
          && (expected == ANY_VERSION || expected == version)
          && shard.blockReaches(row, next)
          && (char) (shard.packedValueWeight(row) - LatchedRows.packWeight(weight))
              <= PACKED_WEIGHT_TOLERANCE
          && (!renews || shard.hasFixedLifetime(row) == expiry.fixed())
          && !changes.hasAudience) {
        if (deadlines == null) {
          shard.setValue(row, value);
          stored = true;
        } else {
          stored = updateTimed(shard, row, value, expiry, deadlineBeforeNow, now);
        }
      }
      if (stored && claims != null) {
        claims[row] = null;
        if (lease != null) {
          lease.ended = true; // No other call has met it, so nobody waits.
        }
      }
      shard.endBriefLatch(row, stored ? next : version);
    } catch (Error e) {
      shard.words[2 * row] = stored ? next : version;
      throw e;
    }
    return stored ? next : 0;
  }

  /** Pushes back the deadline of the entry with that version, as an access does. */
  static boolean extend(Shard<?, ?> shard, int row, long version, long now, long deadline) {
    long[] deadlines = shard.deadlines;
    if (deadlines == null || !shard.tryLatchBriefly(row, version)) {
      return false;
    }
    try {
      boolean inPlace =
          shard.claims(row) == null
              && !shard.hasFixedLifetime(row)
              && deadlines[row] > now
              && deadline >= deadlines[row];
      if (inPlace) {
        deadlines[row] = deadline;
      }
      shard.endBriefLatch(row, version);
      return inPlace;
    } catch (Error e) {
      shard.words[2 * row] = version;
      throw e;
    }
  }

  /**
   * Claims the entry that the caller has read with that version and deadline. A lock's token must
   * be the number after the version.
   */
  static <K, V> boolean claim(
      Shard<K, V> shard, int row, long version, long deadline, RowClaims<K, V> claims) {
    @Nullable RowClaims<K, V>[] column = shard.claimsColumn();
    if (!shard.tryLatchBriefly(row, version)) {
      return false;
    }
    boolean inPlace = false;
    try {
      inPlace =
          column[row] == null
              && (claims.lease == null || shard.blockReaches(row, claims.lease.token))
              && shard.deadline(row) == deadline;
      if (inPlace) {
        column[row] = claims;
      }
      shard.endBriefLatch(row, version);
      return inPlace;
    } catch (Error e) {
      if (inPlace) {
        column[row] = null; // Nobody has it to end.
      }
      shard.words[2 * row] = version;
      throw e;
    }
  }

  /** Ends a hold that {@link #claim} began with those claims, and that changes nothing. */
  static <K, V> boolean endHold(Shard<K, V> shard, int row, RowClaims<K, V> own) {
    @Nullable RowClaims<K, V>[] column = shard.claimsColumn();
    long version = shard.word(row);
    if (!shard.tryLatchBriefly(row, version)) {
      return false;
    }
    try {
      boolean inPlace = column[row] == own && own.undisturbed;
      if (inPlace) {
        column[row] = null;
      }
      shard.endBriefLatch(row, version);
      return inPlace;
    } catch (Error e) {
      shard.words[2 * row] = version;
      throw e;
    }
  }

  private static boolean hasMoreTimes(Shard<?, ?> shard) {
    return shard.ceilings != null || shard.nextReloads != null;
  }

  /** Stores a value with its times, or nothing. No error comes after the first store. */
  private boolean updateTimed(
      Shard<K, V> shard, int row, V value, Expiry expiry, long deadlineBeforeNow, long now) {
    long old = shard.deadline(row);
    long deadline =
        expiry.onUpdate() == Expiry.KEEP ? old : Expiry.deadline(now, expiry.onUpdate());
    // A deadline that is earlier than before the clock was read may have passed since. And an
    // alarm may be early but never late, so an earlier deadline concerns the segment.
    if (old <= now || old < deadlineBeforeNow || deadline < old) {
      return false;
    }
    long nextReload = NextReload.after(now, refreshAfter, /* tries= */ 0);
    shard.set(row, value, deadline, Expiry.deadline(now, expiry.ceiling()));
    if (shard.nextReloads != null) {
      shard.nextReloads[row] = nextReload;
    }
    return true;
  }
}
