package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.Prefetcher;
import dev.latchkey.internal.feed.StoreFeed;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * A cache, or a view of one with its own lifetime or tags. Each operation checks its arguments and
 * says what it examines and what it changes. The parts of the {@link CacheRuntime} do the rest.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public class LatchkeyCache<K, V> implements LockingCache<K, V>, Prefetcher {
  private static final Duration DEFAULT_LEASE = Duration.ofSeconds(15);

  final CacheRuntime<K, V> runtime;

  final View<V> view;

  private final boolean givesTags;

  LatchkeyCache(CacheRuntime<K, V> runtime, View<V> view) {
    this.runtime = runtime;
    this.view = view;
    this.givesTags = runtime.tags.areGivenBy(view);
  }

  /** Creates another view of that cache, for a {@link FrameworkSupport} to decorate. */
  protected LatchkeyCache(LatchkeyCache<K, V> cache) {
    this(cache.runtime, cache.view);
  }

  @Override
  public @Nullable V get(K key) {
    Function<K, @Nullable V> direct = runtime.directGet;
    V value =
        direct != null
            ? direct.apply(requireNonNull(key, "key"))
            : open(key).refreshes.get(key, view);
    return value != null ? value : CacheReads.valueOf(runtime.reads.loadThrough(key, view));
  }

  @Override
  public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
    return open(key).refreshes.get(key, requireNonNull(loader, "loader"), view);
  }

  @Override
  public Map<K, V> getAll(Set<? extends K> keys) {
    return open().refreshes.getAll(listOf(keys), view);
  }

  @Override
  public Map<K, V> getAll(
      Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader) {
    return open().refreshes.getAll(listOf(keys), requireNonNull(loader, "loader"), view);
  }

  @Override
  public CompletableFuture<@Nullable V> getAsync(
      K key, Function<? super K, ? extends CompletionStage<? extends V>> loader) {
    return AsyncLoad.get(open(key), key, requireNonNull(loader, "loader"), view);
  }

  @Override
  public LoadTicket<V> beginLoad(K key) {
    Watch watch = open(key).store.claims().watch(key);
    return value -> runtime.loads.complete(key, putting(key, value), watch);
  }

  @Override
  public boolean containsKey(K key) {
    return open(key).store.reads().contains(key);
  }

  @Override
  public @Nullable Versioned<V> getVersioned(K key) {
    return open(key).reads.orLoaded(key, runtime.refreshes.getEntry(key, view), view);
  }

  @Override
  public @Nullable Versioned<V> getIfNewer(K key, Versioned<V> known) {
    return open(key).reads.getIfNewer(key, requireNonNull(known, "known"));
  }

  @Override
  public void prefetch(List<?> keys) {
    runtime.store.reads().prefetch(keys);
  }

  @Override
  public Iterator<Entry<K, V>> iterator() {
    return new EntryIterator<>(this, open());
  }

  @Override
  public void loadAll(
      Set<? extends K> keys, boolean replaceExisting, @Nullable CompletionListener listener) {
    ConfiguredLoader<K, V> loader = open().loader;
    List<K> wanted = listOf(keys);
    if (loader != null) {
      loader.loadAllInBackground(wanted, view, replaceExisting, listener);
    } else if (listener != null) {
      listener.onCompletion();
    }
  }

  @Override
  public void put(K key, V value) {
    if (putsAreDirect()) {
      runtime.writes.putDirectly(key, value, view.expiry());
    } else {
      apply(key, value, putting(key, value));
    }
  }

  @Override
  public long putVersioned(K key, V value) {
    return apply(key, value, putting(key, value)).version();
  }

  @Override
  public @Nullable V getAndPut(K key, V value) {
    return previous(apply(key, value, putting(key, value).returningPrevious()));
  }

  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    open().bulkWrites.putAll(map, view);
  }

  @Override
  public boolean putIfAbsent(K key, V value) {
    return putsAreDirect()
        ? runtime.writes.putIfAbsentDirectly(key, value, view.expiry())
        : apply(key, value, putting(key, value).ifAbsent()).status() != Status.UNMET;
  }

  @Override
  public OptionalLong putIfAbsentVersioned(K key, V value) {
    return versionIfMet(apply(key, value, putting(key, value).ifAbsent()));
  }

  @Override
  public boolean replace(K key, V value) {
    return apply(key, value, putting(key, value).ifPresent()).found();
  }

  @Override
  public boolean replace(K key, V oldValue, V newValue) {
    return putsAreDirect()
        ? runtime.writes.replaceDirectly(key, oldValue, newValue, view.expiry())
        : applyIfEqual(key, oldValue, newValue, putting(key, newValue));
  }

  @Override
  public OptionalLong replaceVersioned(K key, V value) {
    return versionIfMet(apply(key, value, putting(key, value).ifPresent()));
  }

  @Override
  public OptionalLong replaceIfVersion(K key, long version, V value) {
    return versionIfMet(apply(key, value, putting(key, value).ifVersion(version)));
  }

  @Override
  public @Nullable V getAndReplace(K key, V value) {
    return previous(apply(key, value, putting(key, value).ifPresent().returningPrevious()));
  }

  @Override
  public boolean remove(K key) {
    return runtime.writesAreDirect
        ? runtime.writes.removeDirectly(requireNonNull(key, "key"))
        : apply(key, null, deleting(key)).found();
  }

  @Override
  public boolean remove(K key, V oldValue) {
    return applyIfEqual(key, oldValue, null, deleting(key));
  }

  @Override
  public boolean removeIfVersion(K key, long version) {
    return apply(key, null, deleting(key).ifVersion(version)).status() != Status.UNMET;
  }

  @Override
  public @Nullable V getAndRemove(K key) {
    return previous(apply(key, null, deleting(key).returningPrevious()));
  }

  @Override
  public void removeAll(Set<? extends K> keys) {
    open().bulkWrites.removeAll(listOf(keys));
  }

  @Override
  public void removeAll() {
    open().bulkWrites.removeAll(/* throughWriter= */ true);
  }

  @Override
  public void clear() {
    open().store.writes().clear();
  }

  @Override
  public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return open(key)
        .processors
        .invoke(key, requireNonNull(processor, "processor"), arguments, view);
  }

  @Override
  public <T> Map<K, EntryProcessorResult<T>> invokeAll(
      Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments) {
    return open()
        .processors
        .invokeAll(listOf(keys), requireNonNull(processor, "processor"), arguments, view);
  }

  @Override
  public @Nullable LockedEntry<K, V> getAndLock(K key) {
    return getAndLock(key, DEFAULT_LEASE);
  }

  @Override
  public @Nullable LockedEntry<K, V> getAndLock(K key, Duration lease) {
    return open(key).locks.getAndLock(key, nanos("lease", lease), view);
  }

  @Override
  public LockedEntry<K, V> lock(K key, Duration lease, Duration maxWait)
      throws InterruptedException {
    long wait = runtime.arguments.notNegative("maxWait", maxWait);
    return open(key).locks.lock(key, nanos("lease", lease), wait);
  }

  @Override
  public @Nullable LockedEntry<K, V> tryLock(K key, Duration lease) {
    return open(key).locks.tryLock(key, nanos("lease", lease));
  }

  @Override
  public LockedEntries<K, V> lockAll(Set<? extends K> keys, Duration lease, Duration maxWait)
      throws InterruptedException {
    long wait = open().arguments.notNegative("maxWait", maxWait);
    return new GrantedLocks<>(
        runtime, runtime.locks.lockAll(listOf(keys), nanos("lease", lease), wait), this::putting);
  }

  @Override
  public List<LockInfo<K>> locks(int max) {
    return open().locks.list(max);
  }

  @Override
  public boolean breakLock(K key, long fencingToken) {
    return open(key).locks.breakLock(key, fencingToken);
  }

  @Override
  public long putAndUnlock(K key, V value, LockHandle handle) {
    return apply(key, value, putting(key, value).unlocking(runtime.locks.token(key, handle)))
        .version();
  }

  @Override
  public void removeAndUnlock(K key, LockHandle handle) {
    apply(key, null, deleting(key).unlocking(runtime.locks.token(key, handle)));
  }

  @Override
  public void unlock(K key, LockHandle handle) {
    open(key).locks.unlock(key, handle, Expiry.KEEP);
  }

  @Override
  public void unlock(K key, LockHandle handle, Duration timeToLive) {
    open(key).locks.unlock(key, handle, nanos("timeToLive", timeToLive));
  }

  @Override
  public void renew(K key, LockHandle handle, Duration lease) {
    open(key).locks.renew(key, handle, nanos("lease", lease));
  }

  @Override
  public LockingCache<K, V> withTimeToLive(Duration timeToLive) {
    long lifetime = nanos("timeToLive", timeToLive);
    return new LatchkeyCache<>(
        open(), view.expiring(new Expiry(lifetime, lifetime, /* fixed= */ true)));
  }

  @Override
  public LockingCache<K, V> keepingTimeToLive() {
    Expiry expiry = view.expiry();
    var keeping = new Expiry(expiry.onCreate(), Expiry.KEEP, expiry.fixed(), expiry.ceiling());
    return new LatchkeyCache<>(open(), view.expiring(keeping));
  }

  @Override
  public LockingCache<K, V> withTags(String... tags) {
    Set<String> given = open().tags.rules.ofEntry(Arrays.asList(requireNonNull(tags, "tags")));
    return new LatchkeyCache<>(runtime, view.tagging(value -> given));
  }

  @Override
  public Set<String> getTags(K key) {
    return open(key).tags.of(key);
  }

  @Override
  public Map<K, V> getByAnyTag(Set<String> tags) {
    return open().tags.withAny(tags);
  }

  @Override
  public Map<K, V> getByAllTags(Set<String> tags) {
    return open().tags.withAll(tags);
  }

  @Override
  public long removeByTag(String tag) {
    return open().tags.remove(tag, /* throughWriter= */ true);
  }

  @Override
  public boolean touch(K key, Duration timeToLive) {
    return open(key).writes.touch(key, StoreWrites.ANY_VERSION, nanos("timeToLive", timeToLive));
  }

  @Override
  public boolean touchIfVersion(K key, long version, Duration timeToLive) {
    CacheWrites<K, V> writes = open(key).writes;
    long lifetime = nanos("timeToLive", timeToLive);
    return version > 0 && writes.touch(key, version, lifetime);
  }

  @Override
  public long estimatedSize() {
    return open().store.estimatedSize();
  }

  @Override
  public ChangeFeed<K, V> changes(FeedStart start) {
    int retention = open().settings.getFeedRetention();
    return new StoreFeed<>(
        this, runtime.store, retention, runtime.threads, requireNonNull(start, "start"));
  }

  @Override
  public void registerCacheEntryListener(CacheEntryListenerConfiguration<K, V> configuration) {
    open().register(requireNonNull(configuration, "configuration"));
  }

  @Override
  public void deregisterCacheEntryListener(CacheEntryListenerConfiguration<K, V> configuration) {
    open().deregister(List.of(configuration));
  }

  @Override
  public <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
    return Unwrap.first(type, runtime.configuration());
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return type.isInstance(this)
        ? type.cast(this)
        : Unwrap.first(type, runtime.management.beans().toArray());
  }

  @Override
  public String getName() {
    return runtime.name;
  }

  @Override
  public CacheManager getCacheManager() {
    return runtime.manager;
  }

  @Override
  public void close() {
    runtime.close();
  }

  @Override
  public boolean isClosed() {
    return runtime.isClosed();
  }

  @Override
  public String toString() {
    return "LatchkeyCache[" + getName() + "]";
  }

  /** Returns this cache if it was configured with exactly these types, and otherwise throws. */
  @SuppressWarnings("unchecked") // Checked by the line before.
  public <A, B> Cache<A, B> withTypes(Class<A> keyType, Class<B> valueType) {
    runtime.arguments.checkTypes(keyType, valueType);
    return (Cache<A, B>) this;
  }

  /** Switches the statistics and their MBean on or off. */
  public void enableStatistics(boolean enabled) {
    runtime.enableStatistics(enabled);
  }

  /** Switches the configuration's MBean on or off. */
  public void enableManagement(boolean enabled) {
    runtime.management.enableManagement(enabled);
  }

  /** Gets as {@link #get} does, and first shows a decorator the entry, readable or not, or null. */
  protected final @Nullable V getSeeing(K key, Consumer<@Nullable StoredEntry<V>> witness) {
    V value =
        open(key)
            .reads
            .getThroughEntry(
                key, witness.andThen(entry -> runtime.refreshes.noteRead(key, entry, view)));
    return value != null ? value : CacheReads.valueOf(runtime.reads.loadThrough(key, view));
  }

  /** Puts as {@link #put} does, with the condition that a decorator adds to the write. */
  protected final Outcome<V> putWith(K key, V value, UnaryOperator<Write<V>> condition) {
    Write<V> put = condition.apply(putting(key, value));
    return runtime.writes.apply(key, value, put, /* expected= */ null, /* looksUp= */ false);
  }

  /** Runs a decorator's task on one of the manager's threads, unless that has closed by then. */
  protected final void schedule(Runnable task, long delayNanos) {
    var unused = runtime.threads.schedule(task, delayNanos);
  }

  private CacheRuntime<K, V> open() {
    return runtime.ensureOpen();
  }

  private CacheRuntime<K, V> open(K key) {
    open();
    requireNonNull(key, "key");
    return runtime;
  }

  private boolean putsAreDirect() {
    return runtime.writesAreDirect && !givesTags;
  }

  private Write<V> putting(K key, V value) {
    return open().writes.putting(key, value, view);
  }

  private Write<V> deleting(K key) {
    open(key);
    return Write.delete();
  }

  private Outcome<V> apply(K key, @Nullable V value, Write<V> write) {
    return runtime.writes.apply(key, value, write, /* expected= */ null);
  }

  private boolean applyIfEqual(K key, V expected, @Nullable V value, Write<V> write) {
    requireNonNull(expected, "oldValue");
    return runtime.writes.apply(key, value, write.ifPresent(), expected).status() != Status.UNMET;
  }

  private List<K> listOf(Set<? extends K> keys) {
    return runtime.arguments.keys(keys);
  }

  private long nanos(String name, Duration duration) {
    return runtime.arguments.positive(name, duration);
  }

  private @Nullable V previous(Outcome<V> outcome) {
    return CacheReads.valueOf(outcome.previous());
  }

  private static OptionalLong versionIfMet(Outcome<?> outcome) {
    return outcome.status() == Status.UNMET
        ? OptionalLong.empty()
        : OptionalLong.of(outcome.version());
  }
}
