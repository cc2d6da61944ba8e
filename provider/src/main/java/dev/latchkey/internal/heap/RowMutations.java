package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.SegmentTags.Link;
import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.locking.Change;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can happen to a latched row of one segment. Each step keeps the alarms, the
 * occupancy and the record of changes in step with the row. Whether a step is allowed is for the
 * caller to decide.
 */
final class RowMutations<K, V> {
  final SegmentTags<K> tags = new SegmentTags<>();
  final VersionCounter versions = new VersionCounter();

  private final Ticker ticker;
  private final ValueCopier copier;
  private final Occupancy<K, V> occupancy;
  private final HeapChanges<K, V> changes;
  private final KeyWatches watches;
  private final TagStamps tagStamps;
  private final StoreObserver<K, V> observer;
  private final long refreshAfter;
  private Shard<K, V> shard;
  private long locksHeld;

  RowMutations(HeapStore<K, V> store, Occupancy<K, V> occupancy, Shard<K, V> shard) {
    this.ticker = store.ticker;
    this.refreshAfter = store.refreshAfter;
    this.copier = store.copier;
    this.shard = shard;
    this.occupancy = occupancy;
    this.changes = store.changes;
    this.watches = store.watches;
    this.tagStamps = store.tagStamps;
    this.observer = store.observer;
  }

  void moveTo(Shard<K, V> successor) {
    shard = successor;
  }

  /** Takes in a row from the segment that this one replaces. It need not be latched. */
  void adopt(int row) {
    if (shard.hasValue(row)) {
      occupancy.adopt(row);
      tags.adopt(shard.links(row));
    } else if (shard.links != null) {
      shard.links[row] = null; // An error may have come between its value's end and its tags'.
    }
    RowClaims<K, V> claims = shard.claims(row);
    if (claims != null) {
      claims.spared = false;
      if (claims.lease != null && claims.lease.inSegment) { // Any other can still end in place.
        locksHeld++;
      }
    }
    shard.setAlarm(row, /* after= */ Long.MIN_VALUE);
  }

  /** Makes a claim that began in place like any other, so that it cannot end in place. */
  void takeOverClaims(int row) {
    RowClaims<K, V> claims = shard.claims(row);
    if (claims != null && claims.undisturbed) {
      Lease<K> lease = claims.lease;
      if (lease != null) {
        shard.setBlockBits(row, 0); // The token was the block's next number.
        timeAndCount(row, lease);
        lease.inSegment = true; // No call, and so no error, comes before the next store.
      }
      claims.undisturbed = false;
    }
  }

  /**
   * Applies what time has done to the row: its lease may have lapsed, and its value expired.
   * Nothing depends on the sweeper having been there first.
   *
   * @return the time, or 0 if no time can matter to this row
   */
  long catchUp(int row, ChangeSink<K, V> sink) {
    long now = shard.deadlines != null || shard.lease(row) != null ? ticker.now() : 0;
    catchUpTo(row, now, sink);
    return now;
  }

  void catchUpTo(int row, long now, ChangeSink<K, V> sink) {
    if (shard.claims(row) != null) {
      dropEndedClaims(row, now);
    }
    expireIfDue(row, now, sink);
  }

  /**
   * Does what the intent says about the row's hold, if it has one.
   *
   * @return the hold to wait for or to yield to, or null if the request may go on
   */
  @Nullable HeapHold<K, V> meetHold(int row, Intent intent, long now, ChangeSink<K, V> sink) {
    HeapHold<K, V> hold = shard.hold(row);
    if (hold == null) {
      return null;
    }
    Intent.Verdict verdict = intent.meet(hold.kind, hold.isOwnedByCaller());
    if (verdict == Intent.Verdict.CANCELS) {
      hold.cancel(shard.ensureClaims(row));
      expireIfDue(row, now, sink);
    }
    return verdict == Intent.Verdict.WAITS || verdict == Intent.Verdict.YIELDS ? hold : null;
  }

  /**
   * Takes that hold off the row, and returns whether the row still had it. If the value that it
   * began on has expired, that goes now, or a write in place that read the clock earlier would
   * bring it back.
   */
  boolean endHold(int row, HeapHold<K, V> hold, long now, ChangeSink<K, V> sink) {
    if (shard.hold(row) != hold) {
      return false;
    }
    removeHold(row, hold);
    if (shard.version(row) == hold.version) {
      expireIfDue(row, now, sink);
    }
    return true;
  }

  private void removeHold(int row, HeapHold<K, V> hold) {
    shard.ensureClaims(row).hold = hold.outer;
    Lease<K> lease = shard.lease(row);
    if (lease != null) {
      shard.alarms.set(row, lease.endsAt()); // It may have come while its holder's writer ran.
    }
  }

  /** Returns the entry of a row that has caught up, or null if it is absent. */
  @Nullable StoredEntry<V> entry(int row, long now) {
    V value = shard.latchedValue(row);
    return value == null || !shard.isPresent(row, now)
        ? null
        : new StoredEntry<>(packed(row, value), shard.version(row), shard.deadline(row));
  }

  /**
   * Applies a put or delete that has got past the row's claims, unless it is outdated.
   *
   * @param isLoad whether an outdated write leaves the entry alone, rather than delete it
   */
  Outcome<V> write(
      int row,
      Write<V> write,
      boolean isLoad,
      @Nullable StoredEntry<V> previous,
      boolean overdue,
      long now,
      ChangeSink<K, V> sink) {
    Watch watch = write.watch();
    boolean outdated =
        watch != null
            && (watches.hasChanged(shard.keyHash(row), watch)
                || tagStamps.outdate(shard, row, write.tags(), watch));
    if (!isLoad) {
      watches.changed(shard.keyHash(row));
    } else if (!outdated) {
      watches.loaded(shard.keyHash(row));
    }
    if (!outdated) {
      return apply(row, write, previous, overdue, now, sink);
    } else if (!isLoad) {
      apply(row, Write.delete(), null, overdue, now, sink);
    }
    return Outcome.cancelled(previous);
  }

  /**
   * Stores or deletes as the write says, and ends the key's lock.
   *
   * @param overdue whether the entry is alive only by that lock
   */
  Outcome<V> apply(
      int row,
      Write<V> write,
      @Nullable StoredEntry<V> previous,
      boolean overdue,
      long now,
      ChangeSink<K, V> sink) {
    endLease(row, now);
    boolean found = shard.hasValue(row);
    Kept<V> value = (Kept<V>) write.value();
    long lifetime = found && !overdue ? write.expiry().onUpdate() : write.expiry().onCreate();
    if (write.isReload() && shard.hasFixedLifetime(row) && !write.expiry().fixed()) {
      lifetime = Expiry.KEEP;
    }
    if (!found && (value == null || lifetime == 0)) {
      return Outcome.unchanged(Status.NO_EFFECT, /* found= */ false, null);
    }
    if (value == null) {
      return Outcome.done(
          /* found= */ true, previous, remove(row, Change.Type.REMOVED, sink), Expiry.NEVER);
    }
    store(row, value, lifetime, write, now, sink);
    return Outcome.done(found, previous, shard.version(row), shard.deadline(row));
  }

  private void store(
      int row, Kept<V> value, long lifetime, Write<V> write, long now, ChangeSink<K, V> sink) {
    Expiry expiry = write.expiry();
    Link[] oldLinks = shard.links(row);
    Link[] links = SegmentTags.after(shard, row, write.tags());
    V old = shard.latchedValue(row);
    int oldWeight = shard.valueWeight(row);
    long oldBytes = occupancy.weigh(row);
    long deadline = lifetime == Expiry.KEEP ? shard.deadline(row) : Expiry.deadline(now, lifetime);
    if (old == null) {
      shard.setBlockBits(row, 0); // Eviction takes an entry's age from its block.
    }
    versions.advance(shard, row);
    shard.set(row, value.object(), deadline, Expiry.deadline(now, expiry.ceiling()));
    // No call comes in between, so that no error can part a value from its tags.
    if (shard.links != null) {
      shard.links[row] = links;
    }
    shard.setNextReload(row, NextReload.after(now, refreshAfter, /* tries= */ 0));
    shard.setValueWeight(row, value.weight());
    if (lifetime != Expiry.KEEP) {
      shard.setFixedLifetime(row, expiry.fixed());
    }
    shard.alarms.set(row, deadline);
    if (old == null) {
      occupancy.add(row);
    } else {
      occupancy.reweigh(row, oldBytes);
      shard.markUsed(row);
    }
    tags.changed(oldLinks, links);
    if (changes.hasAudience) {
      Change.Type type = old == null ? Change.Type.CREATED : Change.Type.UPDATED;
      Packed<V> oldValue = old == null ? null : new Kept<>(old, oldWeight, copier);
      var change = new StoredChange<>(type, shard.key(row), value, oldValue, shard.version(row));
      changes.record(change, shard.keyWeight(row), sink);
    }
  }

  /** Takes in an entry that the caller has just created, and reports it to no sink. */
  void takeIn(int row, long deadline) {
    if (deadline != Expiry.NEVER) {
      shard.alarms.set(row, deadline);
    }
    occupancy.add(row);
  }

  /** Empties a present row, and returns the removal's version. */
  long remove(int row, Change.Type type, ChangeSink<K, V> sink) {
    V old = requireNonNull(shard.latchedValue(row));
    versions.advance(shard, row);
    discard(row);
    if (changes.hasAudience) {
      var change =
          new StoredChange<>(type, shard.key(row), null, packed(row, old), shard.version(row));
      changes.record(change, shard.keyWeight(row), sink);
    }
    return shard.version(row);
  }

  /** Ends the lock, drops the value and cancels the hold, and tells no sink. */
  void wipe(int row) {
    if (shard.lease(row) != null) {
      endLease(row, ticker.now());
    }
    if (shard.hasValue(row)) {
      discard(row);
    }
    HeapHold<K, V> hold = shard.hold(row);
    if (hold != null) {
      hold.cancel(shard.ensureClaims(row));
      hold.signalAll(); // The store may be closing.
    }
  }

  private void discard(int row) {
    shard.values[row] = null;
    occupancy.remove(row);
    if (shard.links != null) {
      Link[] links = shard.links(row);
      shard.links[row] = null;
      tags.changed(links, SegmentTags.NO_TAGS);
    }
  }

  /** Gives a present row a lifetime, which must be endless unless the call is a timed one. */
  void setLifetime(int row, long lifetime, boolean fixed, long now) {
    shard.setFixedLifetime(row, fixed);
    setDeadline(row, Expiry.deadline(now, lifetime));
  }

  void setDeadline(int row, long deadline) {
    if (shard.deadlines != null) {
      shard.deadlines[row] = deadline;
      shard.alarms.set(row, deadline);
    }
  }

  /** Locks a row that is not locked. */
  Lease<K> startLease(int row, long span) {
    long token = versions.token(shard, row);
    Lease<K> lease = new Lease<>(shard.key(row), shard.keyBits(row), token, ticker, span);
    lease.inSegment = true;
    timeAndCount(row, lease);
    shard.ensureClaims(row).lease = lease;
    return lease;
  }

  void extendLease(int row, Lease<K> lease, long span) {
    lease.endAfter(span);
    shard.alarms.set(row, lease.endsAt());
  }

  /** Ends the row's lock, if it has one. */
  void endLease(int row, long now) {
    Lease<K> lease = shard.lease(row);
    if (lease != null) {
      shard.ensureClaims(row).lease = null;
      locksHeld--;
      lease.end();
      observer.lockEnded(Math.max(0, now - lease.since));
    }
  }

  long locksHeld() {
    return locksHeld;
  }

  private void timeAndCount(int row, Lease<K> lease) {
    locksHeld++;
    shard.alarms.set(row, lease.endsAt());
  }

  private void dropEndedClaims(int row, long now) {
    HeapHold<K, V> hold = shard.hold(row);
    for (; hold != null && hold.hasEnded(); hold = shard.hold(row)) {
      removeHold(row, hold); // Its owner failed while ending it.
    }
    Lease<K> lease = shard.lease(row);
    if (lease != null
        && lease.endsAt() <= now
        && (hold == null || hold.kind != Hold.Kind.UNDER_LOCK)) {
      lease.lapsed = !lease.released;
      endLease(row, lease.endsAt());
      if (lease.lapsed) {
        observer.lockLapsed();
      }
    }
  }

  /** A hold keeps an expired value in place, since its commit may yet be an update of it. */
  void expireIfDue(int row, long now, ChangeSink<K, V> sink) {
    if (shard.hasValue(row) && shard.deadline(row) <= now && shard.lease(row) == null) {
      HeapHold<K, V> hold = shard.hold(row);
      if (hold == null || hold.isCancelled()) {
        remove(row, Change.Type.EXPIRED, sink);
      }
    }
  }

  private Packed<V> packed(int row, V value) {
    return new Kept<>(value, shard.valueWeight(row), copier);
  }
}
