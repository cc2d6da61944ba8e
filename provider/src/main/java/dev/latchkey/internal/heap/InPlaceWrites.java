package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoreWrites;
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
            // A deadline that is earlier than before the clock was read may have passed since.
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
