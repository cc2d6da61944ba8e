package dev.latchkey.internal.hibernate;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.ObservableCacheManager;
import dev.latchkey.internal.cache.LatchkeyCache;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * A cache that treats the rows and soft locks of Hibernate's read-write regions with care, and any
 * other value as usual. Hibernate reads with {@code get} and writes with {@code put}.
 *
 * <p>{@link SoftLocks} makes it safe to lose entries. On a shared store there is a second danger.
 * Hibernate gets an entry, decides that its row may replace it, and puts the row, all under a lock
 * that only its own session factory knows. If another application changes the row between the get
 * and the put, the outdated one goes in and stays. So the put of a row becomes a compare-and-set
 * against what its thread last got. If that fails, what the other application wrote stands: a newer
 * row, or a soft lock, which sends readers to the database.
 *
 * <p>That lock may be gone as well, by eviction or because the store missed it in an outage. So a
 * row fills an absent key only as a load does, if the key has not changed since its transaction
 * began, and a writer that has lost its lock removes the key to mark that change.
 */
final class GuardedRegion<K, V> extends LatchkeyCache<K, V> {
  private static final System.Logger LOG = System.getLogger(GuardedRegion.class.getName());

  /** A version that no entry has. */
  private static final long NO_VERSION = -1;

  private final SoftLocks<K, V> softLocks = new SoftLocks<>();

  /** Holds no key, which would keep the application's classes alive in a pooled thread. */
  private final ThreadLocal<@Nullable Long> lastSeenVersion = new ThreadLocal<>();

  /** On the heap, the fingerprint that rows without one have. */
  private final AtomicReference<@Nullable String> bareRows = new AtomicReference<>();

  private final AtomicBoolean warnedOfBareRows = new AtomicBoolean();
  private final ThrottledLog outages = new ThrottledLog(GuardedRegion.class, WARNING);
  private final boolean sharedStore;

  GuardedRegion(LatchkeyCache<K, V> cache, boolean sharedStore) {
    super(cache);
    this.sharedStore = sharedStore;
  }

  /** Returns null for a cache of another provider, or one that cannot take Hibernate's values. */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  static <K, V> @Nullable GuardedRegion<K, V> behind(Cache<K, V> cache) {
    try {
      return cache.getCacheManager() instanceof ObservableCacheManager
          ? cache.unwrap(GuardedRegion.class)
          : null;
    } catch (IllegalArgumentException unguarded) {
      return null;
    }
  }

  /**
   * Returns whether rows of that mapping may go without their fingerprint. On the heap those of the
   * first mapping to ask do, so a region with one mapping pays nothing. In a shared store nobody
   * can know who wrote such a row.
   */
  boolean claimBareRows(String fingerprint) {
    return !sharedStore
        && (bareRows.compareAndSet(null, fingerprint) || fingerprint.equals(bareRows.get()));
  }

  /** Drops the rows of a session factory that has closed, unless other applications share them. */
  void vacate() {
    if (!sharedStore) {
      clear();
      bareRows.set(null);
    }
  }

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  boolean isEvictable() {
    return getConfiguration(LatchkeyConfiguration.class).isEvictable();
  }

  /** Returns the soft lock that this application holds on a key, without asking the store. */
  @Nullable V softLockOn(K key) {
    return softLocks.heldOn(key);
  }

  void logOutage(RuntimeException failure) {
    outages.log(
        "Cache '"
            + getName()
            + "': Hibernate goes to the database instead. This is logged once a minute. "
            + failure.getMessage(),
        failure);
  }

  void later(Runnable task, long delayNanos) {
    schedule(task, delayNanos);
  }

  @Override
  public @Nullable V get(K key) {
    V value = sharedStore ? getNotingVersion(key) : super.get(key);
    return value != null ? value : softLocks.heldOn(key);
  }

  @Override
  public Map<K, V> getAll(Set<? extends K> keys) {
    Map<K, V> values = super.getAll(keys);
    keys.forEach(key -> values.computeIfAbsent(key, softLocks::heldOn));
    return values;
  }

  @Override
  public boolean containsKey(K key) {
    return super.containsKey(key) || softLocks.heldOn(key) != null;
  }

  @Override
  public void put(K key, V value) {
    put(key, value, /* transaction= */ null);
  }

  /** Puts a value that a transaction has read or written, if it is known when that began. */
  void put(K key, V value, @Nullable Watch transaction) {
    ReadWriteEntries hibernate = ReadWriteEntries.of(requireNonNull(value, "value"));
    if (hibernate == null) {
      super.put(key, value);
      return;
    }
    if (sharedStore && !(value instanceof FingerprintedRow) && !hibernate.isLock(value)) {
      warnOfBareRows();
    }
    if (!sharedStore || hibernate.isLock(value)) {
      putWith(key, value, plain -> softLocks.screen(hibernate, key, value, plain));
      return;
    }
    boolean endsLock = softLocks.heldOn(key) != null;
    boolean lockIsLost = endsLock && lastSeenVersion.get() == null;
    Outcome<V> outcome =
        putWith(
            key,
            value,
            plain -> {
              Write<V> put = softLocks.screen(hibernate, key, value, plain);
              return lockIsLost ? Write.delete() : ifAsLastSeen(put, transaction);
            });
    if (endsLock && !lockIsLost && !outcome.found()) {
      remove(key);
    }
  }

  /** A get that fails has seen nothing, and must not leave another key's version behind. */
  private @Nullable V getNotingVersion(K key) {
    lastSeenVersion.set(null);
    return getSeeing(key, entry -> lastSeenVersion.set(entry == null ? null : entry.version()));
  }

  private void warnOfBareRows() {
    if (warnedOfBareRows.compareAndSet(false, true)) {
      LOG.log(
          WARNING,
          "Cache '"
              + getName()
              + "': Hibernate is not using Latchkey's region factory, so after an entity changes,"
              + " its cached values can land in the wrong fields. Set"
              + " hibernate.cache.region.factory_class ="
              + " dev.latchkey.internal.hibernate.LatchkeyRegionFactory");
    }
  }

  private Write<V> ifAsLastSeen(Write<V> put, @Nullable Watch transaction) {
    Long seen = lastSeenVersion.get();
    if (seen != null) {
      return put.ifVersion(seen);
    }
    return put.accepts(0) ? put.ifAbsent().watching(transaction) : put.ifVersion(NO_VERSION);
  }
}
