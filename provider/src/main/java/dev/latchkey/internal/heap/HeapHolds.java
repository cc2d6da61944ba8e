package dev.latchkey.internal.heap;

import static dev.latchkey.store.StoreWrites.ANY_VERSION;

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
  private final NodeTable<K, V> table;
  private final InPlaceWrites<K, V> inPlace;

  /**
   * Whether the latest hold on an absent key committed a lifetime. The next one's node then has
   * room for a deadline from the start. It is a hint that threads race on.
   */
  private boolean fillsAreTimed;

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
      int hash = key.hashCode();
      Node<K, V> node = table.get(key, hash);
      hold = node == null ? beginOnNewNode(key, hash, intent) : beginInPlace(node, intent);
    }
    return hold != null ? hold : new Beginning(intent, token).run(key, maxWait);
  }

  /** Applies the write, unless the hold is cancelled, and ends the hold. */
  Outcome<V> commit(HeapHold<K, V> hold, Write<V> write, ChangeSink<K, V> sink) {
    boolean timed = write.expiry().isFinite();
    if (!hold.found() && fillsAreTimed != timed) {
      fillsAreTimed = timed;
    }
    Outcome<V> outcome = commitUndisturbed(hold, write);
    if (outcome == null) {
      outcome = commitInSegment(hold, write, sink);
    }
    hold.end();
    hold.stepAside();
    return outcome;
  }

  /** Takes a hold that has nothing to commit off its node. */
  void release(HeapHold<K, V> hold) {
    NodeClaims<K, V> claims = hold.firstClaims;
    if (claims == null || !hold.found() || !InPlaceWrites.endHold(hold.node, claims)) {
      store
          .callAt(
              hold.node,
              false,
              (mutations, node, now) -> mutations.endHold(node, hold, now, store.observer))
          .run();
    }
  }

  private @Nullable HeapHold<K, V> beginOnNewNode(K key, int hash, Intent intent) {
    store.victims.beforeWrite(hash);
    Node<K, V> node = store.newNode(key, hash, fillsAreTimed, /* tagged= */ false);
    Hold.Kind kind = intent.holdKind(/* hasToken= */ false, /* keyIsAbsent= */ true);
    var hold =
        new HeapHold<>(
            this,
            node,
            kind,
            /* stored= */ null,
            /* version= */ 0,
            Expiry.NEVER,
            /* now= */ 0,
            /* others= */ null);
    node.claims = hold.claimAlone();
    try {
      return store.unclaimed.addEmpty(node) ? hold : null;
    } catch (Error e) {
      hold.ended = true; // Nobody has it to close. The next call on the key removes it.
      throw e;
    }
  }

  private @Nullable HeapHold<K, V> beginInPlace(Node<K, V> node, Intent intent) {
    long version = node.word;
    long deadline = node.deadline();
    V value = node.value;
    long now = deadline == Expiry.NEVER ? 0 : store.ticker.now();
    if (value == null || node.claims != null || deadline <= now) {
      return null;
    }
    Hold.Kind kind = intent.holdKind(/* hasToken= */ false, /* keyIsAbsent= */ false);
    var hold = new HeapHold<>(this, node, kind, value, version, deadline, now, /* others= */ null);
    node.markUsed();
    return InPlaceWrites.claim(node, version, deadline, hold.claimAlone()) ? hold : null;
  }

  /** Commits a put over the entry that a hold began alone on, and returns its version or 0. */
  long updateInPlace(HeapHold<K, V> hold, V value, int weight, Expiry expiry) {
    NodeClaims<K, V> claims = hold.firstClaims;
    return claims == null || !hold.found() || hold.kind.isLoad()
        ? 0
        : inPlace.update(hold.node, claims, ANY_VERSION, value, weight, expiry);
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
        : Outcome.done(/* found= */ true, hold.entry(), version, hold.node.deadline());
  }

  private Outcome<V> commitInSegment(HeapHold<K, V> hold, Write<V> write, ChangeSink<K, V> sink) {
    Outcome<V> cancelled = Outcome.cancelled(hold.entry());
    boolean isLoad = hold.kind.isLoad();
    return store
        .callAt(
            hold.node,
            cancelled,
            (mutations, node, now) -> {
              try {
                if (!hold.isCancelled()
                    && node.hold() == hold
                    && !missedTagRemoval(hold, node, write)) {
                  return mutations.write(
                      node, write, isLoad, hold.entry(), hold.isOverdue(), now, sink);
                } else if (!isLoad) {
                  store.watches.changed(node.hash); // Its writer may have changed the database.
                }
                return cancelled;
              } finally {
                mutations.endHold(node, hold, now, sink);
              }
            })
        .timed(write.expiry().isFinite())
        .tagging(write.tags())
        .reportingTo(sink)
        .run();
  }

  /** A removal by tag cannot find the holds that it would cancel, so their commits look for it. */
  private boolean missedTagRemoval(HeapHold<K, V> hold, Node<K, V> node, Write<V> write) {
    boolean inDoubt = hold.kind.isLoad() || store.evictable;
    return write.value() != null
        && Intent.REMOVE.meet(hold.kind, /* own= */ false) == Intent.Verdict.CANCELS
        && tagStamps.outdate(node, write.tags(), hold.latestTagStamp, inDoubt);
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
    public @Nullable Boolean decide(NodeMutations<K, V> mutations, Node<K, V> node, long now) {
      if (token != 0 && node.leaseWith(token) == null) {
        return false;
      } else if (mutations.meetHold(node, intent, now, store.observer) != null) {
        return null;
      }
      V value = node.isPresent(now) ? node.value : null;
      Hold.Kind kind = intent.holdKind(token != 0, value == null);
      hold =
          new HeapHold<>(
              HeapHolds.this, node, kind, value, node.version(), node.deadline(), now, node.claims);
      node.ensureClaims().hold = hold;
      node.markUsed();
      return true;
    }
  }
}
