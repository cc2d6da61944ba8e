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
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A cache's entries in this JVM's heap: a {@link NodeTable} from each key to one {@link Node},
 * divided among {@link Segments}.
 *
 * <p>{@link HeapReads} normally takes no lock, and {@link InPlaceWrites} only the node's latch.
 * Locks that began that way are found through {@link RecentLeases}. {@link UnclaimedWrites} is a
 * short way into a segment, and {@link WriteShortcuts} takes either for a conditional write. Every
 * other change is a {@link KeyCall} under the segment's lock, in which {@link HeapWrites} or {@link
 * HeapClaims} decides, {@link NodeMutations} applies the decision, and the {@link Evictor} makes
 * room. Whoever must wait does so with nothing locked, and then starts again.
 *
 * <p><b>Lock order.</b> A thread is in at most one segment, and there has at most one node's latch.
 * It may then take the lock of the change log, of the tag stamps, or of an event on its way to the
 * listeners, and enters no segment under those. In a segment it starts no thread, logs nothing,
 * waits for no claim, and runs none of the user's code but a key's {@code hashCode} and {@code
 * equals}, and a clock.
 */
final class HeapStore<K, V> implements Store<K, V> {
  /** How many entries are weighed for an estimate of the memory, where none is kept. */
  private static final int ENTRIES_IN_SAMPLE = 256;

  final NodeTable<K, V> table = new NodeTable<>();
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

  private final boolean capped;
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
    capped =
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
    segments = new Segments<>(this);
    inPlace = new InPlaceWrites<>(this);
    unclaimed = new UnclaimedWrites<>(this);
    waits = new HeapWaits(errors, NANOSECONDS.convert(settings.getBusyTimeout()));
    reads = new HeapReads<>(this);
    writes = new HeapWrites<>(this);
    claims = new HeapClaims<>(this, owners);
    refreshes = refreshAfter == Expiry.NEVER ? null : new HeapRefreshes<>(this);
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
            ? Math.round(entries * meanBytesOfSample())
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
    return new KeyCall<>(this, key, key.hashCode(), decision);
  }

  /** Describes a call on a node that was found earlier. */
  <R> KeyCall<K, V, R> callAt(Node<K, V> node, R ifRemoved, KeyCall.Decision<K, V, R> decision) {
    return new KeyCall<>(this, node.key, node.hash, decision).at(node, ifRemoved);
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

  Iterator<Node<K, V>> nodes() {
    return new NodeIterator<>(this);
  }

  /** Returns an empty, latched node with the store's own copy of the key. */
  Node<K, V> newNode(K key, int hash, boolean timed, boolean tagged) {
    ValueCopier.Kept<K> kept = copier.keepKey(key);
    if (tagged) {
      return new TaggedNode<>(kept.object(), hash, kept.weight());
    }
    return timed || refreshes != null
        ? timedNode(kept.object(), hash, kept.weight())
        : new Node<>(kept.object(), hash, kept.weight());
  }

  TimedNode<K, V> timedNode(K key, int hash, int keyWeight) {
    if (refreshes != null) {
      return new RefreshingNode<>(key, hash, keyWeight);
    }
    return capped ? new CappedNode<>(key, hash, keyWeight) : new TimedNode<>(key, hash, keyWeight);
  }

  private double meanBytesOfSample() {
    LongSummaryStatistics sample = new LongSummaryStatistics();
    for (var nodes = nodes(); sample.getCount() < ENTRIES_IN_SAMPLE && nodes.hasNext(); ) {
      Node<K, V> node = nodes.next();
      V value = node.value;
      if (value != null) {
        sample.accept(
            Occupancy.BYTES_PER_ENTRY
                + TaggedNode.tagWeightOf(node)
                + copier.weigh(node.key, node.keyWeight())
                + copier.weigh(value, node.valueWeight()));
      }
    }
    return sample.getAverage();
  }
}
