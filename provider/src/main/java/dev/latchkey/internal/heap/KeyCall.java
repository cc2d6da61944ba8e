package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.EntryTags;
import dev.latchkey.store.WaitBudget;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one shape of a call on a key. It locks the key's segment, latches the row and catches it up
 * with the clock; lets the caller decide; releases the row and makes room; and, with no lock, does
 * what may block. If a hold is in the way, it waits for that and starts again.
 *
 * @param <R> the type of the call's result
 */
final class KeyCall<K, V, R> implements Function<Segment<K, V>, @Nullable R> {
  /** What a call does to a latched row. It runs no loader, writer, processor or listener. */
  interface Decision<K, V, R> {
    /** Returns the call's result, or null if it must wait for the row's hold. */
    @Nullable R decide(RowMutations<K, V> mutations, Shard<K, V> shard, int row, long now);
  }

  private final HeapStore<K, V> store;
  private final K key;
  private final long bits;
  private final Decision<K, V, R> decision;

  private ChangeSink<K, V> sink;
  private @Nullable StoredKey<K> known;
  private @Nullable R withoutRow;
  private boolean timed;
  private boolean tagged;
  private boolean unlocking;

  // What passes between an attempt and the code around the lock.
  private @Nullable Kept<K> fresh;
  private @Nullable HeapHold<K, V> hold;

  /** Creates a call that adds an empty row if the key has none. */
  KeyCall(HeapStore<K, V> store, K key, long bits, Decision<K, V, R> decision) {
    this.store = store;
    this.key = key;
    this.bits = bits;
    this.decision = decision;
    this.sink = store.observer;
  }

  /** Makes the call add no row, and have that result instead. With null it still adds one. */
  KeyCall<K, V, R> withoutRow(@Nullable R result) {
    withoutRow = result;
    return this;
  }

  /** Makes the call one on the row of a stored key, with that result if there is none. */
  KeyCall<K, V, R> at(StoredKey<K> stored, R ifRemoved) {
    known = stored;
    return withoutRow(ifRemoved);
  }

  /** Says whether the decision may give the row a deadline. */
  KeyCall<K, V, R> timed(boolean mayGiveDeadline) {
    timed = mayGiveDeadline;
    return this;
  }

  /** Says which tags the decision may give the row. */
  KeyCall<K, V, R> tagging(@Nullable EntryTags tags) {
    if (SegmentTags.areAny(tags)) {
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
      if (known == null && !store.table.has(key, bits)) {
        if (withoutRow != null) {
          return withoutRow;
        }
        fresh = store.copier.keepKey(key); // Copying a key can run the user's code.
      }
      R result;
      try {
        result = store.segments.locked(store.table.partOf(bits), this);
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
    segment.widen(timed, tagged);
    int row =
        known != null ? segment.shard.rowOf(known) : Shard.rowAt(segment.shard.find(key, bits));
    if (row >= 0) {
      segment.latch(row);
    } else if (fresh == null) {
      return withoutRow; // If that is null, the row was removed just now, and we go round.
    } else {
      row = segment.add(fresh.object(), bits, fresh.weight());
      segment.shard.show(row, key);
    }
    R result;
    try {
      long now = segment.mutations.catchUp(row, sink);
      result = decision.decide(segment.mutations, segment.shard, row, now);
      hold = segment.shard.hold(row);
    } finally {
      segment.release(row);
    }
    store.evictor.makeRoom(segment, row);
    return result;
  }
}
