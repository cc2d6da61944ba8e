package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.Versioned;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoredEntry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lookups: access expiry, statistics, and on a miss the loader. Loading is not counted as time. */
final class CacheReads<K, V> {
  /** A get that counts nothing, loads nothing and asks no custom policy. */
  final Function<K, @Nullable V> fromStore;

  private final StoreReads<K, V> store;
  private final CacheStatistics statistics;
  private final ExpiryRules expiryRules;
  private final CacheLoads<K, V> loads;
  private final @Nullable Function<K, @Nullable V> readThrough;
  private final boolean shared;
  private final boolean customExpiry;
  private final long onAccess;

  CacheReads(CacheRuntime<K, V> cache, boolean shared) {
    this.shared = shared;
    this.store = cache.store.reads();
    this.statistics = cache.statistics;
    this.expiryRules = cache.expiryRules;
    this.loads = cache.loads;
    this.readThrough = cache.readThrough == null ? null : cache.readThrough::load;
    this.customExpiry = expiryRules.isCustom();
    this.onAccess = expiryRules.onAccess();
    this.fromStore = store.getter(onAccess, expiryRules.onWrite());
  }

  /** Returns the value, without loading it. */
  @Nullable V get(K key) {
    if (customExpiry) {
      return getThroughEntry(key, entry -> {});
    }
    long start = statistics.start(CacheStatistics.GET);
    V value = fromStore.apply(key);
    statistics.lookedUp(value != null, start);
    return value;
  }

  /**
   * Returns the value if the store has a shortcut for it, and otherwise null and counts nothing.
   */
  @Nullable V getIfFresh(StoreRefreshes<K, V> refreshes, K key) {
    long start = statistics.start(CacheStatistics.GET);
    V value = customExpiry ? null : refreshes.getIfFresh(key, onAccess);
    if (value != null) {
      statistics.lookedUp(/* found= */ true, start);
    }
    return value;
  }

  @Nullable V getThroughEntry(K key, Consumer<@Nullable StoredEntry<V>> witness) {
    long start = statistics.start(CacheStatistics.GET);
    StoredEntry<V> entry = store.read(key, onAccess, /* knownVersion= */ 0);
    witness.accept(entry);
    V value = accessedValue(key, entry);
    statistics.lookedUp(value != null, start);
    return value;
  }

  /** Returns what read-through finds for a key that was just missed, or null without it. */
  @Nullable StoredEntry<V> loadThrough(K key, View<V> view) {
    return readThrough == null ? null : loads.load(key, readThrough, view, null);
  }

  /** Returns the entry that was just looked up, or if that is null what read-through finds. */
  @Nullable Versioned<V> orLoaded(K key, @Nullable StoredEntry<V> entry, View<V> ifLoaded) {
    return versioned(entry != null ? entry : loadThrough(key, ifLoaded));
  }

  @Nullable Versioned<V> getIfNewer(K key, Versioned<V> known) {
    StoredEntry<V> entry = lookUp(key, known.version());
    return entry != null && entry.version() == known.version() ? known : versioned(entry);
  }

  /** Reads the keys and loads the missing ones. The entries found go to {@code hits}, if given. */
  Map<K, V> getAll(
      List<K> keys,
      @Nullable Function<? super Set<K>, ? extends Map<K, V>> loader,
      View<V> ifLoaded,
      @Nullable Map<K, StoredEntry<V>> hits) {
    long start = statistics.start(CacheStatistics.GET);
    // A batch saves round trips, but in this JVM it would only add an entry for each value.
    List<@Nullable StoredEntry<V>> entries =
        shared || customExpiry || hits != null ? store.readAll(keys, onAccess) : null;
    Map<K, V> values = new HashMap<>(keys.size() / 3 * 4 + 4);
    List<K> missed = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      K key = keys.get(i);
      V value = entries == null ? fromStore.apply(key) : accessedValue(key, entries.get(i));
      if (value == null) {
        missed.add(key);
      } else {
        values.put(key, value);
        if (hits != null) {
          hits.put(key, requireNonNull(requireNonNull(entries).get(i)));
        }
      }
    }
    statistics.lookedUp(values.size(), missed.size(), start);
    if (loader != null && !missed.isEmpty()) {
      loads
          .loadAll(missed, loader, ifLoaded)
          .forEach((key, entry) -> values.put(key, entry.value().unpack()));
    }
    return values;
  }

  /** Applies access expiry to an entry that was read without it, and returns it as it is now. */
  StoredEntry<V> accessed(K key, StoredEntry<V> entry) {
    long deadline = access(key, entry.version());
    return deadline == 0 ? entry : new StoredEntry<>(entry.value(), entry.version(), deadline);
  }

  /** Does the same for the entry with that version, and returns its new deadline or 0. */
  long access(K key, long version) {
    long lifetime = customExpiry ? expiryRules.askAccess() : onAccess;
    return lifetime == Expiry.KEEP ? 0 : store.access(key, version, lifetime);
  }

  static <V> @Nullable V valueOf(@Nullable StoredEntry<V> entry) {
    return entry == null ? null : entry.value().unpack();
  }

  private @Nullable V accessedValue(K key, @Nullable StoredEntry<V> entry) {
    return entry == null ? null : valueOf(customExpiry ? accessed(key, entry) : entry);
  }

  @Nullable StoredEntry<V> lookUp(K key, long knownVersion) {
    long start = statistics.start(CacheStatistics.GET);
    StoredEntry<V> entry = store.read(key, onAccess, knownVersion);
    statistics.lookedUp(entry != null, start);
    return entry != null && customExpiry ? accessed(key, entry) : entry;
  }

  private static <V> @Nullable Versioned<V> versioned(@Nullable StoredEntry<V> entry) {
    return entry == null ? null : unpack(entry);
  }

  static <V> Versioned<V> unpack(StoredEntry<V> entry) {
    return versioned(entry.value().unpack(), entry.version(), entry.deadline());
  }

  static <V> Versioned<V> versioned(V value, long version, long deadline) {
    Instant expiresAt = deadline == Expiry.NEVER ? null : Instant.EPOCH.plusNanos(deadline);
    return new Versioned<>(value, version, expiresAt);
  }
}
