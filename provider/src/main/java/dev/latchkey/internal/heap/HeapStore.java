package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoreWrites;
import java.util.Iterator;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cache's entries in this JVM's heap: a {@link ShardTable} that gives each key one of the {@link
 * Rows}, divided among {@link Segments}.
 *
 * <p>{@link HeapReads} normally takes no lock, and {@link InPlaceWrites} only the row's latch.
 * Locks that began that way are found through {@link RecentLeases}. {@link UnclaimedWrites} is a
 * short way into a segment, and {@link WriteShortcuts} takes either for a conditional write. Every
 * other change is a {@link KeyCall} under the segment's lock, in which {@link HeapWrites} or {@link
 * HeapClaims} decides, {@link RowMutations} applies the decision, and the {@link Evictor} makes
 * room. Whoever must wait does so with nothing locked, and then starts again.
 *
 * <p><b>Lock order.</b> A thread is in at most one segment, and there has at most one row's latch,
 * or all to replace the shard. It may then take the lock of the change log, of the tag stamps, or
 * of an event on its way to the listeners, and enters no segment under those. In a segment it
 * starts no thread, logs nothing, waits for no claim, and runs none of the user's code but a key's
 * {@code hashCode} and {@code equals}, and a clock.
 */
final class HeapStore<K, V> implements Store<K, V> {
  final ShardTable<K, V> table = new ShardTable<>();
  final KeyWatches watches = new KeyWatches();
  final TagStamps tagStamps = new TagStamps();
  final StoreObserver<K, V> observer;
  final boolean breaksLocks;
  final boolean evictable;
  final CacheErrors errors;
  final Ticker ticker;
  final ValueCopier copier;
  final ExpirySweeper<K, V> sweeper;
  final HeapChanges<K, V> changes;
  final Evictor<K, V> evictor;
  final VictimPrefetcher victims = new VictimPrefetcher(this);
  final RecentLeases<K, V> recentLeases = new RecentLeases<>(this);
  final Segments<K, V> segments;
  final InPlaceWrites<K, V> inPlace;
  final UnclaimedWrites<K, V> unclaimed;
  final HeapWaits waits;

  /** How long after a write an entry is due for refresh, or {@link Expiry#NEVER}. */
  final long refreshAfter;

  private final @Nullable HeapRefreshes<K, V> refreshes;
  private final HeapReads<K, V> reads;
  private final HeapWrites<K, V> writes;
  private final HeapClaims<K, V> claims;
  private final HeapTags<K, V> tags;

  HeapStore(
      String name,
      LatchkeyConfiguration<K, V> settings,
      StoreObserver<K, V> observer,
      Budget managerBudget,
      PeriodicTasks sweeperThread,
      CopyPlans plans,
      LockOwners owners) {
    OptionalLong maximumMemory = settings.getMaximumMemory();
    OptionalLong maximumSize = settings.getMaximumSize();
    boolean inBudget =
        maximumMemory.isPresent() || (maximumSize.isEmpty() && settings.isEvictable());
    Budget budget =
        maximumMemory.isPresent() ? Budget.ofCache(maximumMemory.getAsLong()) : managerBudget;

    this.observer = observer;
    boolean capped =
        settings.getExpireAfterWrite().isPresent() && settings.getExpireAfterAccess().isPresent();
    refreshAfter = settings.getRefreshAfterWrite().map(NANOSECONDS::convert).orElse(Expiry.NEVER);
    breaksLocks = settings.getLockedWrites() == LockedWrites.BREAK_LOCK;
    evictable = settings.isEvictable();
    errors = new CacheErrors(name);
    ticker = new Ticker(settings.getClock());
    copier =
        settings.isStoreEncoded() && settings.getValueCodecFactory() != null
            ? new ValueEncoder(name, settings, plans)
            : new ValueCopier(name, settings.isStoreByValue(), inBudget, plans);
    sweeper = new ExpirySweeper<>(this, sweeperThread);
    changes = new HeapChanges<>(this, settings.getFeedRetention(), budget);
    evictor = new Evictor<>(this, maximumSize, budget, inBudget);
    boolean refreshing = refreshAfter != Expiry.NEVER;
    segments =
        new Segments<>(
            this, new Columns(/* timed= */ refreshing, /* tagged= */ false, capped, refreshing));
    inPlace = new InPlaceWrites<>(this);
    unclaimed = new UnclaimedWrites<>(this);
    waits = new HeapWaits(errors, NANOSECONDS.convert(settings.getBusyTimeout()));
    reads = new HeapReads<>(this);
    writes = new HeapWrites<>(this);
    claims = new HeapClaims<>(this, owners);
    refreshes = refreshing ? new HeapRefreshes<>(this) : null;
    tags = new HeapTags<>(this, writes);
  }

  @Override
  public StoreReads<K, V> reads() {
    return reads;
  }

  @Override
  public StoreWrites<K, V> writes() {
    return writes;
  }

  @Override
  public StoreClaims<K, V> claims() {
    return claims;
  }

  @Override
  public StoreTags<K, V> tags() {
    return tags;
  }

  @Override
  public StoreChanges<K, V> changes() {
    return changes;
  }

  @Override
  public @Nullable StoreRefreshes<K, V> refreshes() {
    return refreshes;
  }

  @Override
  public long estimatedSize() {
    return segments.sum(segment -> segment.occupancy.size());
  }

  @Override
  public Usage usage() {
    long entries = estimatedSize();
    long bytes =
        evictor.limits.memory() == null
            ? Math.round(entries * EntrySample.meanBytes(this))
            : segments.sum(segment -> segment.occupancy.bytes());
    return new Usage(entries, locksHeld(), bytes + changes.bytes());
  }

  @Override
  public void close() {
    waits.close();
    changes.close();
    sweeper.close();
    evictor.close();
    recentLeases.handOverAll();
    writes.clear();
  }

  /** Describes a call on a key. */
  <R> KeyCall<K, V, R> call(K key, KeyCall.Decision<K, V, R> decision) {
    return new KeyCall<>(this, key, KeyBits.of(key), decision);
  }

  /** Describes a call on a key that was found earlier. */
  <R> KeyCall<K, V, R> callAt(StoredKey<K> key, R ifRemoved, KeyCall.Decision<K, V, R> decision) {
    return new KeyCall<>(this, key.key(), key.bits(), decision).at(key, ifRemoved);
  }

  /** Does what a change has left to do because it could block. Hold no lock. */
  void afterChange() {
    changes.deliverQueued();
    evictor.enforce();
  }

  long locksHeld() {
    recentLeases.handOverAll();
    return segments.sum(segment -> segment.mutations.locksHeld());
  }

  RowCursor<K, V> cursor() {
    return new RowCursor<>(this);
  }

  /** Returns the keys that a {@link #cursor} meets. */
  Iterator<StoredKey<K>> keys() {
    RowCursor<K, V> cursor = cursor();
    return Stream.generate(() -> cursor.advance() ? cursor.storedKey() : null)
        .takeWhile(Objects::nonNull)
        .iterator();
  }
}
