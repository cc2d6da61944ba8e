package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.Packed;
import dev.latchkey.store.RefreshClaim;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoredEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lookups that can load, and so can refresh. They are those of {@link CacheReads} unless the
 * cache has {@code refresh-after-write}.
 *
 * <p>A hit on an entry that is due asks the store for the turn to reload it, and whoever gets that
 * has a {@link Reload}. A caller that has brought its own loader runs it there and then. The
 * cache's loader is left to {@link BackgroundReloads}. With a longer expiry, this is what RFC 5861
 * calls stale-while-revalidate and stale-if-error.
 */
final class CacheRefreshes<K, V> {
  private static final long LONGEST_FIRST_BACK_OFF_NANOS = SECONDS.toNanos(1);
  private static final int MOST_DOUBLINGS = 6;

  private final ThrottledLog failures = new ThrottledLog(CacheRefreshes.class, WARNING);
  private final CacheRuntime<K, V> cache;
  private final CacheReads<K, V> reads;
  private final @Nullable StoreRefreshes<K, V> store;
  private final @Nullable BackgroundReloads<K, V> background;

  CacheRefreshes(CacheRuntime<K, V> cache) {
    this.cache = cache;
    reads = cache.reads;
    store = cache.store.refreshes();
    background =
        store == null || cache.readThrough == null
            ? null
            : new BackgroundReloads<>(cache, cache.readThrough);
  }

  /** Returns whether a plain get has to go through {@link #get(Object, View)}. */
  boolean runsInBackground() {
    return background != null;
  }

  /** Returns the value without loading it, and has the cache's loader refresh it if it is due. */
  @Nullable V get(K key, View<V> view) {
    if (background == null) {
      return reads.get(key);
    }
    V fresh = reads.getIfFresh(requireNonNull(store), key);
    return fresh != null ? fresh : CacheReads.valueOf(getEntry(key, view));
  }

  /** Does the same for the entry. */
  @Nullable StoredEntry<V> getEntry(K key, View<V> view) {
    StoredEntry<V> entry = reads.lookUp(key, /* knownVersion= */ 0);
    noteRead(key, entry, view);
    return entry;
  }

  /** Has the cache's loader refresh what a read has found, if that is due. */
  void noteRead(K key, @Nullable StoredEntry<V> entry, View<V> view) {
    if (entry != null && background != null && isDue(key, entry)) {
      background.request(Map.of(key, entry), view);
    }
  }

  /** Reads through the cache's loader, if it has read-through. */
  Map<K, V> getAll(List<K> keys, View<V> view) {
    ConfiguredLoader<K, V> loader = cache.readThrough;
    if (loader == null || background == null) {
      return reads.getAll(keys, loader == null ? null : loader::loadAll, view, null);
    }
    Map<K, StoredEntry<V>> hits = new LinkedHashMap<>();
    Map<K, V> values = reads.getAll(keys, loader::loadAll, view, hits);
    background.request(keepDue(hits), view);
    return values;
  }

  /** Returns the value, and runs the loader if the key is absent or this call has to reload it. */
  @SuppressWarnings("unchecked") // See lookUp.
  @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader, View<V> view) {
    Object found = lookUp(key, view);
    if (found == null) {
      return CacheReads.valueOf(cache.loads.load(key, loader, view, null));
    }
    return found instanceof Reload ? ((Reload<K, V>) found).run(loader) : (V) found;
  }

  /** Reloads apart from the missing keys, since only their failure is the caller's. */
  Map<K, V> getAll(
      List<K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader, View<V> view) {
    if (store == null) {
      return reads.getAll(keys, loader, view, null);
    }
    Map<K, StoredEntry<V>> hits = new LinkedHashMap<>();
    Map<K, V> values = reads.getAll(keys, loader, view, hits);
    List<Reload<K, V>> reloads = new ArrayList<>();
    for (Map.Entry<K, StoredEntry<V>> due : keepDue(hits).entrySet()) {
      StoredEntry<V> entry = due.getValue();
      Reload<K, V> reload = claim(due.getKey(), entry.version(), entry.value(), view);
      if (reload != null) {
        reloads.add(reload);
      }
    }
    if (!reloads.isEmpty()) {
      try {
        Map<K, V> loaded = loader.apply(Reload.keysOf(reloads));
        for (Reload<K, V> reload : reloads) {
          V value = reload.answer(loaded == null ? null : loaded.get(reload.key));
          values.compute(reload.key, (key, old) -> value);
        }
      } catch (Throwable e) {
        reloads.forEach(reload -> reload.fail(e));
        Reload.throwUnlessTolerated(e);
      }
    }
    return values;
  }

  /**
   * Looks a key up for a caller that has its own way to load it.
   *
   * @return the value; or null on a miss; or a {@link Reload}, which the caller must end. A wrapper
   *     for the three would cost every hit an allocation.
   */
  @Nullable Object lookUp(K key, View<V> view) {
    if (store == null) {
      return reads.get(key);
    }
    V fresh = reads.getIfFresh(store, key);
    if (fresh != null) {
      return fresh;
    }
    StoredEntry<V> entry = reads.lookUp(key, /* knownVersion= */ 0);
    Reload<K, V> reload =
        entry != null && isDue(key, entry)
            ? claim(key, entry.version(), entry.value(), view)
            : null;
    return reload != null ? reload : CacheReads.valueOf(entry);
  }

  /**
   * Returns null if it is not this caller's turn, or the store cannot say.
   *
   * @param old the value to answer with if the reload fails, or null if nobody waits for an answer
   */
  @Nullable Reload<K, V> claim(K key, long version, @Nullable Packed<V> old, View<V> view) {
    long lease = Math.min(requireNonNull(store).lease(), cache.holds.busyTimeout);
    try {
      RefreshClaim claim = store.claim(key, version, lease);
      return claim == null
          ? null
          : new Reload<>(cache, key, version, old, view).begin(claim, lease);
    } catch (RuntimeException e) {
      failed(e);
      return null;
    }
  }

  /** Returns how long to wait after a try that stored nothing. */
  long backOff(int earlierTries) {
    Duration age = cache.settings.getRefreshAfterWrite().orElseThrow();
    return Math.min(NANOSECONDS.convert(age), LONGEST_FIRST_BACK_OFF_NANOS)
        << Math.min(earlierTries, MOST_DOUBLINGS);
  }

  /** Counts and logs a failure, unless it only comes of closing the cache. */
  void failed(Throwable failure) {
    if (!cache.isClosed()) {
      cache.management.metrics().refreshFailed();
      failures.log(
          cache.errors.aboutCache(
              "an entry could not be refreshed. Its old value is served until it expires, and a"
                  + " later read tries again. This is logged once a minute."),
          failure);
    }
  }

  private boolean isDue(K key, StoredEntry<V> entry) {
    return requireNonNull(store).isDue(key, entry);
  }

  private Map<K, StoredEntry<V>> keepDue(Map<K, StoredEntry<V>> hits) {
    hits.entrySet().removeIf(hit -> !isDue(hit.getKey(), hit.getValue()));
    return hits;
  }
}
