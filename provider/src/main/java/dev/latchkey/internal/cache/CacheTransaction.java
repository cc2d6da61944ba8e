package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * What one database transaction has done to caches through annotated methods. Others must not see
 * its changes before it commits, so they wait here, where it sees them itself.
 *
 * <p>Everything that a transaction reads may date from its start, as it does under snapshot
 * isolation. So its loads and puts count as outdated by any change of their key since then.
 */
public final class CacheTransaction {
  /**
   * Past this, a load is not cached and a put becomes an eviction, so a batch job cannot fill the
   * heap.
   */
  private static final long MOST_BYTES = 16 << 20;

  private static final int BYTES_PER_CHANGE = 128;
  private static final int BYTES_PER_TAG = 48;

  final Watch began;

  private final boolean readOnly;

  @GuardedBy("this")
  private final Map<MethodCache, Changes> changes = new LinkedHashMap<>();

  @GuardedBy("this")
  private final List<Runnable> afterEnd = new ArrayList<>(0);

  @GuardedBy("this")
  private final Map<CacheManager, EvictedTags> evictedTags = new LinkedHashMap<>();

  @GuardedBy("this")
  private long bytes;

  @GuardedBy("this")
  private boolean ended;

  /** When it last put, evicted or cleared anything. */
  @GuardedBy("this")
  private long changedNanoTime;

  @GuardedBy("this")
  private @Nullable Long rolledBackNanoTime;

  /** What is to happen to a key when the transaction commits. */
  enum Action {
    LOAD,
    PUT,
    EVICT
  }

  /** An action, and the put whose value the transaction sees meanwhile, with its time. */
  record Pending(Action action, @Nullable Write<Object> put, long nanoTime) {}

  private static final Pending EVICTED = new Pending(Action.EVICT, null, 0);

  private static final class Changes {
    final Map<Object, Pending> byKey = new LinkedHashMap<>();
    boolean cleared;
  }

  /**
   * Creates the record of a transaction.
   *
   * @param beganNanoTime when it began or, failing that, first used a cache
   * @param readOnly if so, it has nothing to hide, and changes the caches at once
   */
  public CacheTransaction(long beganNanoTime, boolean readOnly) {
    this.began = Watch.since(beganNanoTime);
    this.readOnly = readOnly;
  }

  /**
   * Makes the changes. Unless the transaction is known to have committed, its puts become evictions
   * and its loads are dropped. Failures are logged, since the transaction is over.
   */
  public void end(boolean committed) {
    Map<MethodCache, Changes> due;
    List<Runnable> lastSteps;
    List<EvictedTags> dueTags;
    synchronized (this) {
      if (!committed) {
        forgetValues();
      }
      ended = true;
      due = new LinkedHashMap<>(changes);
      changes.clear();
      lastSteps = List.copyOf(afterEnd);
      dueTags = List.copyOf(evictedTags.values());
      evictedTags.clear();
    }
    // Their stamps then outdate the loads and puts that have them.
    dueTags.forEach(EvictedTags::apply);
    due.forEach((cache, its) -> cache.writes.apply(its.byKey, its.cleared, began));
    lastSteps.forEach(Runnable::run);
  }

  /**
   * Runs a step that never waits once the changes are made, or now if the transaction has ended.
   */
  synchronized void afterEnd(Runnable step) {
    if (ended) {
      step.run();
    } else {
      afterEnd.add(step);
    }
  }

  /** Takes back the values so far, for a rollback to a savepoint. Their keys are still evicted. */
  public synchronized void forgetValues() {
    for (Changes each : changes.values()) {
      each.byKey.values().removeIf(pending -> pending.action() == Action.LOAD);
      each.byKey.replaceAll((key, pending) -> EVICTED);
    }
    bytes = 0;
    rolledBackNanoTime = System.nanoTime();
  }

  /** Returns whether {@link #end} would have nothing to do, and so wait for no store. */
  public synchronized boolean isEmpty() {
    return changes.isEmpty() && evictedTags.isEmpty();
  }

  /** Returns whether its changes must wait for its commit. */
  public boolean defers() {
    return !readOnly;
  }

  /** Returns what this transaction sees for a key in place of the cache's entry, if anything. */
  synchronized @Nullable Pending find(MethodCache cache, Object key) {
    Changes its = changes.get(cache.whole);
    Pending own = its == null ? null : its.byKey.getOrDefault(key, its.cleared ? EVICTED : null);
    EvictedTags tags = own == null ? null : evictedTags.get(cache.cache.manager);
    return own != null && tags != null && tags.outdate(own) ? EVICTED : own;
  }

  synchronized boolean hasEvictedTags(MethodCache cache) {
    return evictedTags.containsKey(cache.cache.manager);
  }

  synchronized boolean hasEvictedAny(MethodCache cache, Set<String> tags) {
    EvictedTags evicted = evictedTags.get(cache.cache.manager);
    return evicted != null && tags.stream().anyMatch(evicted::contains);
  }

  /** Records the eviction of a tag, and returns false if the transaction has ended. */
  synchronized boolean evictTag(NamespaceTags namespace, String tag) {
    if (!ended) {
      evictedTags.computeIfAbsent(namespace.manager, unused -> new EvictedTags(namespace)).add(tag);
    }
    return !ended;
  }

  /**
   * Records a load, unless this transaction may itself have outdated it since it began, as it can
   * while the load's future is pending.
   */
  synchronized boolean addLoad(
      MethodCache cache, Object key, Write<Object> put, long beganNanoTime) {
    Pending before = find(cache, key);
    boolean changed =
        before != null && before.action() != Action.LOAD && changedNanoTime - beganNanoTime > 0;
    boolean rolledBack = rolledBackNanoTime != null && rolledBackNanoTime - beganNanoTime > 0;
    EvictedTags tags = evictedTags.get(cache.cache.manager);
    boolean tagEvicted = tags != null && tags.outdate(put, /* isLoad= */ true, beganNanoTime);
    return !changed && !rolledBack && !tagEvicted && add(cache, key, Action.LOAD, put);
  }

  /** Records a change, and returns false if the transaction has ended, as it may under a future. */
  synchronized boolean add(
      MethodCache cache, Object key, Action action, @Nullable Write<Object> put) {
    if (ended) {
      return false;
    }
    if (action != Action.LOAD) {
      changedNanoTime = System.nanoTime();
    }
    long size = put == null ? 0 : weigh(put);
    boolean fits = bytes + size <= MOST_BYTES;
    Pending before = find(cache, key);
    if (fits || action != Action.LOAD) {
      // A value loaded after an eviction may precede the change that the eviction stands for.
      boolean staysEvicted =
          action == Action.LOAD && before != null && before.action() != Action.LOAD;
      changes
          .computeIfAbsent(cache.whole, unused -> new Changes())
          .byKey
          .put(
              key,
              fits
                  ? new Pending(staysEvicted ? Action.EVICT : action, put, System.nanoTime())
                  : EVICTED);
      bytes += fits ? size : 0;
    }
    return true;
  }

  private static long weigh(Write<Object> put) {
    long tags =
        put.tags() == null
            ? 0
            : put.tags().stream().mapToLong(tag -> BYTES_PER_TAG + tag.length()).sum();
    return BYTES_PER_CHANGE + tags + requireNonNull(put.value()).weight();
  }

  /** Records the removal of every key, and returns false if the transaction has ended. */
  synchronized boolean clear(MethodCache cache) {
    if (!ended) {
      Changes fresh = new Changes();
      fresh.cleared = true;
      changes.put(cache.whole, fresh);
      changedNanoTime = System.nanoTime();
    }
    return !ended;
  }
}
