package dev.latchkey.heap;

import dev.latchkey.store.Hold;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.Patience;
import dev.latchkey.store.Refusals;
import dev.latchkey.store.Write;
import org.jspecify.annotations.Nullable;

/** Begins and finishes holds: two turns at the latch, with the user's code between them. */
final class Holds<K, V> {
  private final Table<K, V> table;
  private final Entries<K, V> entries;
  private final Limits<K, V> limits;
  private final Timers timers;
  private final Waits waits;
  private final Refusals refusals;

  Holds(
      Table<K, V> table,
      Entries<K, V> entries,
      Limits<K, V> limits,
      Timers timers,
      Waits waits,
      Refusals refusals) {
    this.table = table;
    this.entries = entries;
    this.limits = limits;
    this.timers = timers;
    this.waits = waits;
    this.refusals = refusals;
  }

  @Nullable Hold<V> begin(K key, Hold.Purpose purpose, long token, long maxWait) {
    for (Patience patience = null; ; ) {
      Node<K, V> node = table.latch(key, false);
      HeapHold<K, V> rival = node.hold();
      boolean tokenFits;
      try {
        long now = entries.catchUp(node, null);
        Lease<K> lease = node.lease();
        tokenFits = token == 0 || (lease != null && lease.token == token);
        boolean invalidates = purpose == Hold.Purpose.INVALIDATE;
        if (tokenFits && rival != null && rival.givesWayTo(invalidates, token != 0)) {
          rival.makeVoid(node);
          rival = null;
          entries.catchUp(node, null);
        }
        if (tokenFits && rival == null) {
          var hold = new HeapHold<>(this, node, purpose, token != 0, entries.entry(node, now), now);
          node.ensureGuard().hold = hold;
          node.markUsed();
          return hold;
        }
      } finally {
        table.release(node);
      }
      if (!tokenFits || rival == null) {
        throw refusals.lockLost(key);
      }
      patience = patience == null ? waits.start(maxWait, token != 0) : patience;
      if (!waits.await(key, rival, patience)) {
        return null;
      }
    }
  }

  /** Ends the hold, after applying the write if there is one and the hold is not void. */
  Outcome<V> finish(HeapHold<K, V> hold, @Nullable Write<V> write, @Nullable Object cause) {
    Outcome<V> outcome = null;
    Node<K, V> node = table.relatch(hold.node, write != null && write.expiry().isFinite());
    if (node != null) {
      try {
        if (write != null && !hold.isVoid() && node.hold() == hold) {
          long now = entries.catchUp(node, cause);
          outcome = entries.apply(node, write, hold.entry(), hold.isOverdue(), now, cause);
        }
      } finally {
        letGo(node, hold);
      }
      limits.enforceAfter(node);
    }
    hold.stepAside();
    return outcome != null
        ? outcome
        : Outcome.unchanged(Status.NO_EFFECT, hold.entry() != null, hold.entry());
  }

  private void letGo(Node<K, V> node, HeapHold<K, V> hold) {
    try {
      if (node.hold() == hold) {
        node.ensureGuard().hold = hold.outer;
      }
      Lease<K> lease = node.lease();
      if (lease != null && lease.later() == null) {
        timers.schedule(lease, lease.endsAt); // It fell due while its holder's writer was running.
      }
    } finally {
      table.release(node);
      hold.end();
    }
  }
}
