package dev.latchkey.internal.heap;

import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.EntryTags;
import dev.latchkey.store.WaitBudget;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one shape of a call on a key. It locks the key's segment, latches the node and catches it up
 * with the clock; lets the caller decide; releases the node and makes room; and, with no lock, does
 * what may block. If a hold is in the way, it waits for that and starts again.
 *
 * @param <R> the type of the call's result
 */
final class KeyCall<K, V, R> implements Function<Segment<K, V>, @Nullable R> {
  /** What a call does to a latched node. It runs no loader, writer, processor or listener. */
  interface Decision<K, V, R> {
    /** Returns the call's result, or null if it must wait for the node's hold. */
    @Nullable R decide(NodeMutations<K, V> mutations, Node<K, V> node, long now);
  }

  private final HeapStore<K, V> store;
  private final K key;
  private final int hash;
  private final Decision<K, V, R> decision;

  private ChangeSink<K, V> sink;
  private @Nullable Node<K, V> known;
  private @Nullable R withoutNode;
  private boolean timed;
  private boolean tagged;
  private boolean unlocking;

  // What passes between an attempt and the code around the lock.
  private @Nullable Node<K, V> fresh;

  private @Nullable HeapHold<K, V> hold;

  /** Creates a call that adds an empty node if the key has none. */
  KeyCall(HeapStore<K, V> store, K key, int hash, Decision<K, V, R> decision) {
    this.store = store;
    this.key = key;
    this.hash = hash;
    this.decision = decision;
    this.sink = store.observer;
  }

  /** Makes the call add no node, and have that result instead. With null it still adds one. */
  KeyCall<K, V, R> withoutNode(@Nullable R result) {
    withoutNode = result;
    return this;
  }

  /** Makes the call one on that node or its successor, with that result if it was removed. */
  KeyCall<K, V, R> at(Node<K, V> node, R ifRemoved) {
    known = node;
    return withoutNode(ifRemoved);
  }

  /** Says whether the decision may give the node a deadline. */
  KeyCall<K, V, R> timed(boolean mayGiveDeadline) {
    timed = mayGiveDeadline;
    return this;
  }

  /** Says which tags the decision may give the node. */
  KeyCall<K, V, R> tagging(@Nullable EntryTags tags) {
    if (TaggedNode.isNeededFor(tags)) {
      tagged = true;
      store.tagStamps.expectTags();
    }
    return this;
  }

  /** Says whether the call ends a lock, and so must go on despite an interrupt. */
  KeyCall<K, V, R> unlocking(boolean endsLock) {
    unlocking = endsLock;
    return this;
  }

  KeyCall<K, V, R> reportingTo(ChangeSink<K, V> own) {
    sink = own;
    return this;
  }

  /** Runs the call, and throws if the key is still held after the busy timeout. */
  R run() {
    R result = runWithin(store.waits.busyTimeout);
    if (result == null) {
      throw store.errors.busy(key);
    }
    return result;
  }

  /** Runs the call, and returns null if the key is still held after that time. */
  @Nullable R runWithin(long maxWait) {
    if (timed) {
      store.sweeper.start();
    }
    for (WaitBudget wait = null; ; ) {
      if (known == null && store.table.get(key, hash) == null) {
        if (withoutNode != null) {
          return withoutNode;
        }
        fresh = store.newNode(key, hash, timed, tagged); // Copying a key can run the user's code.
      }
      R result;
      try {
        result = store.segments.locked(store.table.partOf(hash), this);
      } finally {
        store.afterChange();
      }
      if (result != null) {
        return result;
      } else if (hold != null) {
        wait = wait != null ? wait : store.waits.start(maxWait, unlocking);
        if (!store.waits.await(key, hold, wait)) {
          return null;
        }
      }
    }
  }

  /** Makes one attempt, under the segment's lock. */
  @Override
  public @Nullable R apply(Segment<K, V> segment) {
    hold = null;
    Node<K, V> node =
        known != null ? segment.relatch(known, timed) : segment.latch(key, hash, timed);
    if (node == null) {
      if (fresh == null) {
        return withoutNode; // If that is null, the node was removed just now, and we go round.
      }
      node = fresh;
      fresh = null;
      segment.shard.add(node);
    } else if (tagged) {
      node = segment.withRoomForTags(node);
    }
    R result;
    try {
      result = decision.decide(segment.mutations, node, segment.mutations.catchUp(node, sink));
      hold = node.hold();
    } finally {
      segment.release(node);
    }
    store.evictor.makeRoom(segment, node);
    return result;
  }
}
