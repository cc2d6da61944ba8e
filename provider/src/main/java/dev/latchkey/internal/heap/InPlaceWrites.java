package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The commonest changes to an entry that is present and that no other call claims, made under its
 * latch alone. They leave the segment's table, order, timers and counts as they are, so threads
 * that work on different keys share no memory that they write. Each may decline, having changed
 * nothing, and the caller then makes a {@link KeyCall}.
 *
 * <p>No error may strike while a latch is held without the lock. So between {@link
 * Node#tryLatchBriefly} and the store to the word there are only fields: no call, no allocation.
 */
final class InPlaceWrites<K, V> {
  /** A value up to an eighth lighter keeps the old weight, so that most updates count nothing. */
  private static final int PACKED_WEIGHT_TOLERANCE = 32;

  private final HeapChanges<K, V> changes;
  private final KeyWatches watches;
  private final Ticker ticker;
  private final ValueCopier copier;
  private final StoreObserver<K, V> observer;
  private final long refreshAfter;

  InPlaceWrites(HeapStore<K, V> store) {
    this.changes = store.changes;
    this.watches = store.watches;
    this.ticker = store.ticker;
    this.copier = store.copier;
    this.observer = store.observer;
    this.refreshAfter = store.refreshAfter;
  }

  /**
   * Decides a write that has no token, watch or tags by a look at the entry. A condition that is
   * unmet takes no latch, and a put replaces only the version that was seen.
   *
   * @return the outcome, or null
   */
  @Nullable Outcome<V> write(Node<K, V> node, Write<V> write) {
    long version = node.word;
    long deadline = node.deadline();
    V old = node.value;
    int oldWeight = node.valueWeight();
    boolean claimed = node.claims != null;
    VarHandle.acquireFence();
    if (version <= 0 || version != node.word || old == null || claimed) {
      return null;
    }
    StoredEntry<V> previous =
        write.returnsPrevious()
            ? new StoredEntry<>(new Kept<>(old, oldWeight, copier), version, deadline)
            : null;
    if (!write.accepts(version)) {
      boolean alive = deadline == Expiry.NEVER || deadline > ticker.now();
      return alive ? Outcome.unchanged(Status.UNMET, /* found= */ true, previous) : null;
    }
    if (changes.hasAudience || !(write.value() instanceof Kept<V> value)) {
      return null;
    }
    long next =
        update(node, /* own= */ null, version, value.object(), value.weight(), write.expiry());
    return next == 0 ? null : Outcome.done(/* found= */ true, previous, next, node.deadline());
  }

  /**
   * Commits a put under a lock that began in place.
   *
   * @return the outcome, or null
   */
  @Nullable Outcome<V> putAndUnlock(Node<K, V> node, Write<V> write) {
    NodeClaims<K, V> claims = node.claims;
    Lease<K> lease = claims == null || !claims.undisturbed ? null : claims.lease;
    if (lease == null
        || lease.token != write.token()
        || write.condition() != Write.Condition.ANY
        || write.returnsPrevious()
        || !(write.value() instanceof Kept<V> value)) {
      return null;
    }
    long now = ticker.now();
    long version =
        lease.endsAt() <= now
            ? 0
            : update(node, claims, ANY_VERSION, value.object(), value.weight(), write.expiry());
    if (version == 0) {
      return null;
    }
    lease.ended = true; // No other call has met it, so nobody waits.
    observer.lockEnded(Math.max(0, now - lease.since));
    return Outcome.done(/* found= */ true, null, version, node.deadline());
  }

  /**
   * Updates the entry, and ends the caller's claim if it has one.
   *
   * @param own the claims that the caller's hold or lock began with, or null
   * @param expected the version to replace, or {@link StoreWrites#ANY_VERSION}
   * @return the new version, or 0
   */
  long update(
      Node<K, V> node,
      @Nullable NodeClaims<K, V> own,
      long expected,
      V value,
      int weight,
      Expiry expiry) {
    TimedNode<K, V> timed = node.getClass() == Node.class ? null : (TimedNode<K, V>) node;
    if (timed == null && expiry.isFinite()) {
      return 0;
    }
    CappedNode<K, V> capped = timed instanceof CappedNode<K, V> c ? c : null;
    boolean renews = expiry.onUpdate() != Expiry.KEEP;
    byte fixed = expiry.fixed() ? Node.FIXED_LIFETIME : 0;
    char packedWeight = Node.packWeight(weight);
    long deadlineBeforeNow = timed == null ? 0 : timed.deadline;
    long now = timed == null ? 0 : ticker.now();
    long deadline = timed == null ? 0 : Expiry.deadline(now, expiry.onUpdate());
    long ceiling = capped == null ? 0 : Expiry.deadline(now, expiry.ceiling());
    long nextReload = capped == null ? 0 : RefreshingNode.nextReload(now, refreshAfter, 0);
    Lease<K> lease = own == null ? null : own.lease;
    watches.updated(node.hash);
    node.markUsed();
    long version = node.latchBriefly();
    if (version == 0) {
      return 0;
    }
    long next = (lease == null ? version : lease.token) + 1;
    boolean inPlace =
        node.claims == own
            && (own == null || own.undisturbed)
            && (expected == ANY_VERSION || expected == version)
            && (next & ((1 << node.blockBits) - 1)) != 0
            && (char) (node.packedWeight - packedWeight) <= PACKED_WEIGHT_TOLERANCE
            && !changes.hasAudience
            // A deadline that was cut after the clock was read may have passed since.
            && (timed == null || (timed.deadline > now && timed.deadline >= deadlineBeforeNow))
            // A timer may be early but never late, so only an earlier deadline concerns the wheel.
            && (timed == null || !renews || deadline >= timed.deadline);
    if (!inPlace) {
      node.word = version;
      return 0;
    }
    if (own != null) {
      node.claims = null;
    }
    node.value = value;
    if (renews) {
      node.marks = (byte) ((node.marks & ~Node.FIXED_LIFETIME) | fixed);
      if (timed != null) {
        timed.deadline = deadline;
      }
    }
    if (capped != null) {
      capped.ceiling = ceiling;
      if (capped instanceof RefreshingNode<K, V> refreshing) {
        refreshing.nextReload = nextReload;
      }
    }
    node.word = next;
    return next;
  }

  /** Pushes back the deadline of the entry with that version, as an access does. */
  static boolean extend(TimedNode<?, ?> node, long version, long now, long deadline) {
    if (!node.tryLatchBriefly(version)) {
      return false;
    }
    boolean inPlace =
        node.claims == null
            && (node.marks & Node.FIXED_LIFETIME) == 0
            && node.deadline > now
            && deadline >= node.deadline;
    if (inPlace) {
      node.deadline = deadline;
    }
    node.word = version;
    return inPlace;
  }

  /**
   * Claims the entry that the caller has read with that version and deadline. A lock's token must
   * be the number after the version.
   */
  static <K, V> boolean claim(
      Node<K, V> node, long version, long deadline, NodeClaims<K, V> claims) {
    if (!node.tryLatchBriefly(version)) {
      return false;
    }
    boolean inPlace =
        node.claims == null
            && (claims.lease == null || (claims.lease.token & ((1 << node.blockBits) - 1)) != 0)
            && (!(node instanceof TimedNode<K, V> timed) || timed.deadline == deadline);
    if (inPlace) {
      node.claims = claims;
    }
    node.word = version;
    return inPlace;
  }

  /** Ends a hold that {@link #claim} began with those claims, and that changes nothing. */
  static <K, V> boolean endHold(Node<K, V> node, NodeClaims<K, V> own) {
    long version = node.word;
    if (!node.tryLatchBriefly(version)) {
      return false;
    }
    boolean inPlace = node.claims == own && own.undisturbed;
    if (inPlace) {
      node.claims = null;
    }
    node.word = version;
    return inPlace;
  }
}
