package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.cache.Stampedes.Stampede;
import dev.latchkey.internal.cache.Stampedes.Unstored;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which a loaded value enters a cache, whoever's loader gave it. Loads are not puts
 * in the statistics, and do not reach the writer.
 *
 * <p>A loader that we call runs under a hold on its keys. That makes concurrent misses wait for one
 * load, and lets a removal cancel a load that began before it. Code that loads by itself has a
 * {@link Watch} instead, which excludes nobody and is checked when the value arrives.
 */
final class CacheLoads<K, V> {
  final Stampedes<K, V> stampedes = new Stampedes<>();

  private final CacheRuntime<K, V> cache;

  CacheLoads(CacheRuntime<K, V> cache) {
    this.cache = cache;
  }

  /**
   * Returns the entry for a key that was just missed. Its version is 0 if it was not stored.
   *
   * @param watch since when the loader's view of the database dates, if that is before now
   */
  @Nullable StoredEntry<V> load(
      K key,
      Function<? super K, ? extends @Nullable V> loader,
      View<V> view,
      @Nullable Watch watch) {
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false)) {
      try (var hold = cache.holds.ifFree(key, Intent.LOAD)) {
        if (hold != null) {
          return load(new Miss(key, null, hold, watch), loader, view, scope);
        }
      }
      Stampede<V> stampede = stampedes.join(key);
      try (var hold = cache.holds.one(key, Intent.LOAD, /* token= */ 0, /* withValue= */ true)) {
        return load(new Miss(key, stampede, hold, watch), loader, view, scope);
      } finally {
        stampedes.leave(key, stampede);
      }
    }
  }

  /** Returns what there is, or what could be loaded, for keys that were just missed. */
  Map<K, StoredEntry<V>> loadAll(
      List<K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader, View<V> view) {
    Map<K, Stampede<V>> joined = new HashMap<>();
    Map<K, StoredEntry<V>> entries = new HashMap<>();
    try {
      keys.forEach(key -> joined.put(key, stampedes.join(key)));
      try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
          var held = cache.holds.all(keys, Intent.LOAD)) {
        List<Miss> wanted = new ArrayList<>();
        for (K key : keys) {
          Miss miss = new Miss(key, requireNonNull(joined.get(key)), held.of(key), null);
          if (miss.isAnswered()) {
            putIfFound(entries, key, miss.answer());
            miss.hold.close();
          } else {
            wanted.add(miss);
          }
        }
        entries.putAll(completeAll(wanted, loader, view, scope));
      }
    } finally {
      joined.forEach(stampedes::leave);
    }
    return entries;
  }

  /** JCache's {@code loadAll}, which skips locked keys since nobody wants their values. */
  void preload(
      List<K> keys,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      View<V> view,
      boolean replace) {
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
        var held = cache.holds.all(keys, Intent.LOAD)) {
      List<Miss> wanted = new ArrayList<>();
      for (K key : keys) {
        Hold<K, V> hold = held.of(key);
        if ((replace || !hold.found()) && hold.remainingLease() == 0) {
          wanted.add(new Miss(key, new Stampede<>(), hold, null));
        } else {
          hold.close();
        }
      }
      completeAll(wanted, loader, view, scope);
    }
  }

  /**
   * Stores what was loaded without a hold, in an absent key or in place of the version that the
   * write names. Returns false if it is outdated or not needed.
   */
  boolean complete(K key, Write<V> put, Watch watch) {
    Expiry expiry = cache.expiryRules.forCreation(put.expiry());
    Write<V> watched = put.watching(watch);
    // A reload stands in for the entry's expiry and the next load, so it has that load's lifetime.
    Write<V> write =
        watched.isReload()
            ? watched.expiring(expiry.restarting())
            : watched.expiring(expiry).ifAbsent();
    try (var scope = cache.events.begin(/* holdsKeys= */ false, /* endsLock= */ false)) {
      boolean done = cache.store.writes().write(key, write, scope).isDone();
      if (done && write.isReload()) {
        cache.management.metrics().refreshed();
      }
      return done;
    }
  }

  /** Commits a loaded value, unless the key is locked. */
  StoredEntry<V> commit(Write<V> put, Hold<K, V> hold, ChangeSink<K, V> sink) {
    if (hold.remainingLease() != 0) {
      return unstored(put);
    }
    Outcome<V> outcome = cache.writes.commit(put, hold, sink);
    return new StoredEntry<>(requireNonNull(put.value()), outcome.version(), outcome.deadline());
  }

  /** Returns the put of what a loader gave, or null if that was nothing. */
  @Nullable Write<V> putting(K key, @Nullable V value, View<V> view) {
    return value == null ? null : cache.writes.putting(key, value, view);
  }

  /** Returns the entry for the caller of a load that was not stored. */
  static <V> StoredEntry<V> unstored(Write<V> put) {
    return new StoredEntry<>(requireNonNull(put.value()), 0, Expiry.NEVER);
  }

  private @Nullable StoredEntry<V> load(
      Miss miss,
      Function<? super K, ? extends @Nullable V> loader,
      View<V> view,
      ChangeSink<K, V> sink) {
    if (miss.isAnswered()) {
      return miss.answer();
    }
    V value;
    try {
      value = loader.apply(miss.key);
    } catch (RuntimeException e) {
      miss.fail(e);
      throw e;
    }
    return miss.complete(putting(miss.key, value, view), sink);
  }

  private Map<K, StoredEntry<V>> completeAll(
      List<Miss> misses,
      Function<? super Set<K>, ? extends Map<K, V>> loader,
      View<V> view,
      ChangeSink<K, V> sink) {
    Set<K> keys = new LinkedHashSet<>();
    misses.forEach(miss -> keys.add(miss.key));
    Map<K, V> loaded;
    try {
      loaded = keys.isEmpty() ? null : loader.apply(Collections.unmodifiableSet(keys));
    } catch (RuntimeException e) {
      misses.forEach(miss -> miss.fail(e));
      throw e;
    }
    Map<K, StoredEntry<V>> entries = new HashMap<>();
    for (Miss miss : misses) {
      Write<V> put = loaded == null ? null : putting(miss.key, loaded.get(miss.key), view);
      putIfFound(entries, miss.key, miss.complete(put, sink));
    }
    return entries;
  }

  private void putIfFound(Map<K, StoredEntry<V>> entries, K key, @Nullable StoredEntry<V> entry) {
    if (entry != null) {
      entries.put(key, entry);
    }
  }

  /** One caller's miss on one key, which it now holds. */
  final class Miss {
    final K key;
    final Hold<K, V> hold;

    /** Null if the key was free, so that this miss waited for nobody's result. */
    private final @Nullable Stampede<V> stampede;

    private final @Nullable Watch watch;

    Miss(K key, @Nullable Stampede<V> stampede, Hold<K, V> hold, @Nullable Watch watch) {
      this.key = key;
      this.stampede = stampede;
      this.hold = hold;
      this.watch = watch;
    }

    /** Returns whether another call has loaded or written the key meanwhile. */
    boolean isAnswered() {
      return hold.found() || (stampede != null && stampede.result != null);
    }

    @Nullable StoredEntry<V> answer() {
      return hold.found() ? hold.entry() : requireNonNull(requireNonNull(stampede).result).get();
    }

    @Nullable StoredEntry<V> complete(@Nullable Write<V> put, ChangeSink<K, V> sink) {
      StoredEntry<V> loaded = put == null ? null : commit(put.watching(watch), hold, sink);
      // What an older view of the database gave may be outdated for the others. So may a value
      // with tags, since no commit has checked them.
      if (watch == null && (put == null || (hold.remainingLease() != 0 && put.tags() == null))) {
        stampedes.share(key, stampede, hold, new Unstored<>(loaded, null));
      }
      return loaded;
    }

    void fail(RuntimeException failure) {
      stampedes.share(key, stampede, hold, new Unstored<>(null, failure));
    }
  }
}
