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
 * Everything that can happen to a latched node of one segment. Each step keeps the timers, the
 * occupancy and the record of changes in step with the node. Whether a step is allowed is for the
 * caller to decide.
 */
final class NodeMutations<K, V> {
  final SegmentTags<K, V> tags;
  final VersionCounter versions = new VersionCounter();

  private final Ticker ticker;
  private final ValueCopier copier;
  private final SegmentTimers timers;
  private final Occupancy<K, V> occupancy;
  private final HeapChanges<K, V> changes;
  private final KeyWatches watches;
  private final TagStamps tagStamps;
  private final StoreObserver<K, V> observer;
  private final long refreshAfter;
  private long locksHeld;

  NodeMutations(HeapStore<K, V> store, Occupancy<K, V> occupancy, SegmentTimers timers) {
    this.ticker = store.ticker;
    this.refreshAfter = store.refreshAfter;
    this.copier = store.copier;
    this.timers = timers;
    this.occupancy = occupancy;
    this.changes = store.changes;
    this.watches = store.watches;
    this.tagStamps = store.tagStamps;
    this.tags = new SegmentTags<>(occupancy);
    this.observer = store.observer;
  }

  /** Takes in a node from the segment that this one replaces. It need not be latched. */
  void adopt(Node<K, V> node) {
    if (node.value != null) {
      occupancy.adopt(node);
    }
    if (node instanceof TimedNode<K, V> timed) {
      timers.adopt(timed, timed.deadline);
    }
    if (node instanceof TaggedNode<K, V> tagged) {
      tags.adopt(tagged);
    }
    NodeClaims<K, V> claims = node.claims;
    if (claims != null) {
      claims.spared = false;
      Lease<K> lease = claims.lease;
      if (lease != null && lease.inSegment) { // Any other can still end in place.
        timeAndCount(lease);
      }
    }
  }

  /** Makes a claim that began in place like any other, so that it cannot end in place. */
  void takeOverClaims(Node<K, V> node) {
    NodeClaims<K, V> claims = node.claims;
    if (claims != null && claims.undisturbed) {
      claims.undisturbed = false;
      if (claims.lease != null) {
        node.blockBits = 0; // The token was the block's next number.
        claims.lease.inSegment = true;
        timeAndCount(claims.lease);
      }
    }
  }

  /**
   * Applies what time has done to the node: its lease may have lapsed, and its value expired.
   * Nothing depends on the sweeper having been there first.
   *
   * @return the time, or 0 if no time can matter to this node
   */
  long catchUp(Node<K, V> node, ChangeSink<K, V> sink) {
    long now = node instanceof TimedNode || node.lease() != null ? ticker.now() : 0;
    if (node.claims != null) {
      dropEndedClaims(node, now);
    }
    expireIfDue(node, now, sink);
    return now;
  }

  /**
   * Does what the intent says about the node's hold, if it has one.
   *
   * @return the hold to wait for or to yield to, or null if the request may go on
   */
  @Nullable HeapHold<K, V> meetHold(
      Node<K, V> node, Intent intent, long now, ChangeSink<K, V> sink) {
    HeapHold<K, V> hold = node.hold();
    if (hold == null) {
      return null;
    }
    Intent.Verdict verdict = intent.meet(hold.kind, hold.isOwnedByCaller());
    if (verdict == Intent.Verdict.CANCELS) {
      hold.cancel(node);
      expireIfDue(node, now, sink);
    }
    return verdict == Intent.Verdict.WAITS || verdict == Intent.Verdict.YIELDS ? hold : null;
  }

  /**
   * Takes that hold off the node, and returns whether the node still had it. If the value that it
   * began on has expired, that goes now, or a write in place that read the clock earlier would
   * bring it back.
   */
  boolean endHold(Node<K, V> node, HeapHold<K, V> hold, long now, ChangeSink<K, V> sink) {
    if (node.hold() != hold) {
      return false;
    }
    removeHold(node, hold);
    if (node.version() == hold.version) {
      expireIfDue(node, now, sink);
    }
    return true;
  }

  private void removeHold(Node<K, V> node, HeapHold<K, V> hold) {
    node.ensureClaims().hold = hold.outer;
    Lease<K> lease = node.lease();
    if (lease != null && lease.later() == null) {
      timers.schedule(lease, lease.endsAt()); // It fell due while its holder's writer was running.
    }
  }

  /** Returns the entry of a node that has caught up, or null if it is absent. */
  @Nullable StoredEntry<V> entry(Node<K, V> node, long now) {
    V value = node.value;
    return value == null || !node.isPresent(now)
        ? null
        : new StoredEntry<>(packed(node, value), node.version(), node.deadline());
  }

  /**
   * Applies a put or delete that has got past the node's claims, unless it is outdated.
   *
   * @param isLoad whether an outdated write leaves the entry alone, rather than delete it
   */
  Outcome<V> write(
      Node<K, V> node,
      Write<V> write,
      boolean isLoad,
      @Nullable StoredEntry<V> previous,
      boolean overdue,
      long now,
      ChangeSink<K, V> sink) {
    Watch watch = write.watch();
    boolean outdated =
        watch != null
            && (watches.hasChanged(node.hash, watch)
                || tagStamps.outdate(node, write.tags(), watch));
    if (!isLoad) {
      watches.changed(node.hash);
    } else if (!outdated) {
      watches.loaded(node.hash);
    }
    if (!outdated) {
      return apply(node, write, previous, overdue, now, sink);
    } else if (!isLoad) {
      apply(node, Write.delete(), null, overdue, now, sink);
    }
    return Outcome.cancelled(previous);
  }

  /**
   * Stores or deletes as the write says, and ends the key's lock.
   *
   * @param overdue whether the entry is alive only by that lock
   */
  Outcome<V> apply(
      Node<K, V> node,
      Write<V> write,
      @Nullable StoredEntry<V> previous,
      boolean overdue,
      long now,
      ChangeSink<K, V> sink) {
    endLease(node, now);
    boolean found = node.value != null;
    Kept<V> value = (Kept<V>) write.value();
    long lifetime = found && !overdue ? write.expiry().onUpdate() : write.expiry().onCreate();
    if (write.isReload() && node.has(Node.FIXED_LIFETIME) && !write.expiry().fixed()) {
      lifetime = Expiry.KEEP;
    }
    if (!found && (value == null || lifetime == 0)) {
      return Outcome.unchanged(Status.NO_EFFECT, /* found= */ false, null);
    }
    if (value == null) {
      return Outcome.done(
          /* found= */ true, previous, remove(node, Change.Type.REMOVED, sink), Expiry.NEVER);
    }
    store(node, value, lifetime, write, now, sink);
    return Outcome.done(found, previous, node.version(), node.deadline());
  }

  private void store(
      Node<K, V> node,
      Kept<V> value,
      long lifetime,
      Write<V> write,
      long now,
      ChangeSink<K, V> sink) {
    Expiry expiry = write.expiry();
    TaggedNode<K, V> tagged = node instanceof TaggedNode<K, V> t ? t : null;
    Link[] oldLinks = TaggedNode.linksOf(node);
    Link[] links = tagged == null ? oldLinks : SegmentTags.after(tagged, write.tags());
    V old = node.value;
    int oldWeight = node.valueWeight();
    long before = node.deadline();
    long deadline = lifetime == Expiry.KEEP ? before : Expiry.deadline(now, lifetime);
    versions.advance(node);
    node.set(value.object(), deadline, Expiry.deadline(now, expiry.ceiling()));
    // No call comes in between, so that no error can part a value from its tags.
    if (tagged != null) {
      tagged.links = links;
    }
    RefreshingNode.restart(node, now, refreshAfter);
    if (lifetime != Expiry.KEEP) {
      node.mark(Node.FIXED_LIFETIME, expiry.fixed());
      scheduleIfEarlier(node, before);
    }
    if (old == null) {
      node.packedWeight = Node.packWeight(value.weight());
      occupancy.add(node);
    } else {
      occupancy.reweigh(node, value.weight());
      node.markUsed();
    }
    if (tagged != null) {
      tags.changed(tagged, oldLinks);
    }
    if (changes.hasAudience) {
      Change.Type type = old == null ? Change.Type.CREATED : Change.Type.UPDATED;
      Packed<V> oldValue = old == null ? null : new Kept<>(old, oldWeight, copier);
      var change = new StoredChange<>(type, node.key, value, oldValue, node.version());
      changes.record(change, node.keyWeight(), sink);
    }
  }

  /** Takes in an entry that the caller has just created, and reports it to no sink. */
  void takeIn(Node<K, V> node) {
    scheduleIfEarlier(node, Expiry.NEVER);
    occupancy.add(node);
  }

  /** Empties a present node, and returns the removal's version. */
  long remove(Node<K, V> node, Change.Type type, ChangeSink<K, V> sink) {
    V old = requireNonNull(node.value);
    versions.advance(node);
    discard(node);
    if (changes.hasAudience) {
      var change = new StoredChange<>(type, node.key, null, packed(node, old), node.version());
      changes.record(change, node.keyWeight(), sink);
    }
    return node.version();
  }

  /** Ends the lock, drops the value and cancels the hold, and tells no sink. */
  void wipe(Node<K, V> node) {
    if (node.lease() != null) {
      endLease(node, ticker.now());
    }
    if (node.value != null) {
      discard(node);
    }
    HeapHold<K, V> hold = node.hold();
    if (hold != null) {
      hold.cancel(node);
      hold.signalAll(); // The store may be closing.
    }
  }

  private void discard(Node<K, V> node) {
    node.set(null, Expiry.NEVER, Expiry.NEVER);
    if (node instanceof TaggedNode<K, V> tagged) {
      Link[] links = tagged.links;
      tagged.links = TaggedNode.NO_TAGS;
      tags.changed(tagged, links);
    }
    occupancy.remove(node);
    if (node instanceof TimedNode<K, V> timed) {
      timers.cancel(timed);
    }
  }

  /** Gives a present node a lifetime, which must be endless unless it was latched as timed. */
  void setLifetime(Node<K, V> node, long lifetime, boolean fixed, long now) {
    node.mark(Node.FIXED_LIFETIME, fixed);
    setDeadline(node, Expiry.deadline(now, lifetime));
  }

  void setDeadline(Node<K, V> node, long deadline) {
    if (node instanceof TimedNode<K, V> timed) {
      long before = timed.deadline;
      timed.deadline = deadline;
      scheduleIfEarlier(node, before);
    }
  }

  private void scheduleIfEarlier(Node<K, V> node, long before) {
    if (node instanceof TimedNode<K, V> timed && timed.deadline < before) {
      timers.schedule(timed, timed.deadline);
    }
  }

  /** Locks a node that is not locked. */
  Lease<K> startLease(Node<K, V> node, long span) {
    Lease<K> lease = new Lease<>(node, versions.token(node), ticker, span);
    lease.inSegment = true;
    timeAndCount(lease);
    node.ensureClaims().lease = lease;
    return lease;
  }

  void extendLease(Lease<K> lease, long span) {
    lease.endAfter(span);
    timers.schedule(lease, lease.endsAt());
  }

  /** Ends the node's lock, if it has one. */
  void endLease(Node<K, V> node, long now) {
    Lease<K> lease = node.lease();
    if (lease != null) {
      node.ensureClaims().lease = null;
      locksHeld--;
      timers.cancel(lease);
      lease.end();
      observer.lockEnded(Math.max(0, now - lease.since));
    }
  }

  long locksHeld() {
    return locksHeld;
  }

  private void timeAndCount(Lease<K> lease) {
    locksHeld++;
    timers.adopt(lease, lease.endsAt());
  }

  private void dropEndedClaims(Node<K, V> node, long now) {
    HeapHold<K, V> hold = node.hold();
    for (; hold != null && hold.hasEnded(); hold = node.hold()) {
      removeHold(node, hold); // Its owner failed while ending it.
    }
    Lease<K> lease = node.lease();
    if (lease != null
        && lease.endsAt() <= now
        && (hold == null || hold.kind != Hold.Kind.UNDER_LOCK)) {
      lease.lapsed = !lease.released;
      endLease(node, lease.endsAt());
      if (lease.lapsed) {
        observer.lockLapsed();
      }
    }
  }

  /** A hold keeps an expired value in place, since its commit may yet be an update of it. */
  void expireIfDue(Node<K, V> node, long now, ChangeSink<K, V> sink) {
    if (node.deadline() <= now && node.lease() == null) {
      HeapHold<K, V> hold = node.hold();
      if (hold == null || hold.isCancelled()) {
        remove(node, Change.Type.EXPIRED, sink);
      }
    }
  }

  private Packed<V> packed(Node<K, V> node, V value) {
    return new Kept<>(value, node.valueWeight(), copier);
  }
}
