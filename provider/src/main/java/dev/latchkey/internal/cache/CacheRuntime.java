package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.internal.event.ChangeEvent;
import dev.latchkey.internal.event.EventDispatcher;
import dev.latchkey.internal.management.CacheManagement;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.Backend;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoredChange;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.integration.CacheLoader;
import org.jspecify.annotations.Nullable;

/** All that one open cache is made of, which its views share, and its life from start to close. */
public final class CacheRuntime<K, V> {
  final CacheManager manager;
  final String name;
  final LatchkeyConfiguration<K, V> settings;
  final ManagerThreads threads;
  final List<String> sharedTypes;
  final boolean shared;
  final CacheErrors errors;
  final ArgumentChecks<K, V> arguments;
  final ExpiryRules expiryRules;
  final CacheManagement management;
  final CacheStatistics statistics;
  final EventDispatcher<K, V> events;
  final Store<K, V> store;
  final KeyHolds<K, V> holds;

  /** Null unless the cache writes through. */
  final @Nullable WriteThrough<K, V> writer;

  /** Null without a loader. With one but no read-through, only {@code loadAll} uses it. */
  final @Nullable ConfiguredLoader<K, V> loader;

  final @Nullable ConfiguredLoader<K, V> readThrough;
  final CacheLoads<K, V> loads;
  final AsyncCalls async;

  /** Wakes the asynchronous misses that have waited for a load. */
  final TaskQueue waiters;

  final TaggedEntries<K, V> tags;
  final CacheReads<K, V> reads;
  final CacheRefreshes<K, V> refreshes;
  final CacheWrites<K, V> writes;
  final BulkWrites<K, V> bulkWrites;
  final EntryProcessors<K, V> processors;
  final CacheLocks<K, V> locks;
  final KeepAlives<K> keepAlives;

  /**
   * The way of a get straight to the store, or null unless the cache is open, keeps no statistics,
   * and has no expiry policy to ask or refresh to start. It is one field, and not volatile, because
   * the compiler must load everything again after each volatile read, which was half the cost of a
   * get. A get that races with a change of it may fall on either side.
   */
  @Nullable Function<K, @Nullable V> directGet;

  /**
   * Whether a put or removal can go straight too: the cache is open, and has no writer, listener or
   * policy to ask.
   */
  boolean writesAreDirect;

  private final OwnedResources owned;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final AtomicReference<@Nullable MethodCache> methodCache = new AtomicReference<>();
  private final Runnable onClose;
  private volatile @Nullable Cache<K, V> eventSource;
  private volatile boolean closed;

  /** Opens the store, and takes the settings for its own. */
  public CacheRuntime(
      CacheManager manager,
      String name,
      LatchkeyConfiguration<K, V> settings,
      Backend backend,
      ManagerThreads threads,
      List<String> sharedTypes,
      Runnable onClose) {
    long busyTimeout = NANOSECONDS.convert(settings.getBusyTimeout());
    this.manager = manager;
    this.name = name;
    this.settings = settings;
    this.threads = threads;
    this.sharedTypes = sharedTypes;
    this.onClose = onClose;
    shared = backend.isShared();
    errors = new CacheErrors(name);
    arguments = new ArgumentChecks<>(name, settings);
    arguments.checkConfiguration(settings);
    owned = new OwnedResources(name);
    management =
        new CacheManagement(manager.getURI(), name, settings, this::usage, this::openLocks);
    statistics = management.statistics();
    events = new EventDispatcher<>(errors, busyTimeout, threads, this::toEvent);
    CacheLoader<K, V> usersLoader;
    try {
      usersLoader = owned.createIfGiven(settings.getCacheLoaderFactory());
      var writerFactory = settings.isWriteThrough() ? settings.getCacheWriterFactory() : null;
      writer =
          writerFactory == null
              ? null
              : new WriteThrough<K, V>(owned.create(writerFactory), errors);
      expiryRules = new ExpiryRules(name, owned.create(settings.getExpiryPolicyFactory()));
      settings.getRefreshAfterWrite().ifPresent(expiryRules::checkRefreshAfter);
      store = backend.open(name, settings, new StoreReports<>(errors, events, management));
    } catch (RuntimeException | Error e) {
      owned.close();
      throw e;
    }
    holds = new KeyHolds<>(store.claims(), errors, busyTimeout);
    loader = usersLoader == null ? null : new ConfiguredLoader<>(this, usersLoader);
    readThrough = settings.isReadThrough() ? loader : null;
    tags = new TaggedEntries<>(this);
    loads = new CacheLoads<>(this);
    async = new AsyncCalls(this, backend.isShared());
    waiters = new TaskQueue(threads, Runtime.getRuntime().availableProcessors());
    reads = new CacheReads<>(this, backend.isShared());
    refreshes = new CacheRefreshes<>(this);
    writes = new CacheWrites<>(this);
    bulkWrites = new BulkWrites<>(this);
    processors = new EntryProcessors<>(this);
    locks = new CacheLocks<>(this);
    keepAlives = new KeepAlives<>(this);
  }

  /** Makes the cache, and starts what can reach it from outside: its listeners and MBeans. */
  public LatchkeyCache<K, V> start(UnaryOperator<LatchkeyCache<K, V>> decorator) {
    AutoCloseable self = this::close;
    try {
      LatchkeyCache<K, V> cache = decorator.apply(new LatchkeyCache<>(this, plainView()));
      eventSource = cache;
      settings.getCacheEntryListenerConfigurations().forEach(this::register);
      enableStatistics(settings.isStatisticsEnabled());
      management.enableManagement(settings.isManagementEnabled());
      return cache;
    } catch (RuntimeException | Error e) {
      FailureCollector.closeAfter(e, self);
      throw e;
    }
  }

  void register(CacheEntryListenerConfiguration<K, V> configuration) {
    events.register(configuration);
    updateReporting();
  }

  void deregister(List<CacheEntryListenerConfiguration<K, V>> configurations) {
    events.deregister(configurations).forEach(owned::close);
    updateReporting();
  }

  void enableStatistics(boolean enabled) {
    try {
      management.enableStatistics(enabled);
    } finally {
      updateRoutes();
    }
  }

  View<V> plainView() {
    return new View<>(expiryRules.onWrite(), /* tags= */ null);
  }

  /** Returns a detached copy of the settings as they are now. */
  LatchkeyConfiguration<K, V> configuration() {
    LatchkeyConfiguration<K, V> copy = new LatchkeyConfiguration<>(settings);
    settings
        .getCacheEntryListenerConfigurations()
        .forEach(copy::removeCacheEntryListenerConfiguration);
    events.configurations().forEach(copy::addCacheEntryListenerConfiguration);
    return copy.setStatisticsEnabled(management.isStatisticsEnabled())
        .setManagementEnabled(management.isManagementEnabled());
  }

  CacheRuntime<K, V> ensureOpen() {
    if (closed) {
      throw errors.closed();
    }
    return this;
  }

  /** Makes it on first use, since a heap store then starts to keep the times of its changes. */
  @SuppressWarnings("unchecked") // Types are checked when a value is packed.
  MethodCache methodCache() {
    MethodCache known = methodCache.get();
    return known != null
        ? known
        : requireNonNull(
            methodCache.updateAndGet(
                other ->
                    other != null ? other : new MethodCache((CacheRuntime<Object, Object>) this)));
  }

  boolean isClosed() {
    return closed;
  }

  /** Listeners go first, so that they can still use the cache while they hear their last events. */
  void close() {
    if (closing.getAndSet(true)) {
      return;
    }
    try (owned;
        store;
        management;
        keepAlives;
        async) {
      try {
        events.deregister(events.configurations()).forEach(owned::close);
      } finally {
        closed = true;
        updateRoutes();
      }
    } finally {
      onClose.run();
    }
  }

  private synchronized void updateRoutes() {
    boolean readsAreDirect =
        !closed
            && !management.isStatisticsEnabled()
            && !expiryRules.isCustom()
            && !refreshes.runsInBackground();
    directGet = readsAreDirect ? reads.fromStore : null;
    writesAreDirect =
        !closed && writer == null && !events.hasListeners() && !expiryRules.isCustom();
  }

  private synchronized void updateReporting() {
    updateRoutes();
    store.changes().report(events.hasListeners());
  }

  private CacheLocks<K, V> openLocks() {
    return ensureOpen().locks;
  }

  private Store.Usage usage() {
    return store.usage();
  }

  private ChangeEvent<K, V> toEvent(StoredChange<K, V> change) {
    return new ChangeEvent<>(requireNonNull(eventSource), change.unpack(store.reads()));
  }
}
