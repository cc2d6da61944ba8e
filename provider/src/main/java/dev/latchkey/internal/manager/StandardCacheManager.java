package dev.latchkey.internal.manager;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import dev.latchkey.internal.cache.CacheRuntime;
import dev.latchkey.internal.cache.FrameworkSupport;
import dev.latchkey.internal.cache.LatchkeyCache;
import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.config.Settings;
import dev.latchkey.store.Backend;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** The caches of one URI and class loader, with their settings, stores and threads. */
public class StandardCacheManager implements ObservableCacheManager {
  private static final System.Logger LOG = System.getLogger(StandardCacheManager.class.getName());

  private static final List<FrameworkSupport> FRAMEWORKS =
      ServiceLoader.load(FrameworkSupport.class, FrameworkSupport.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  /** A call of {@link #destroyCache} that is under way. */
  private record Destruction(String cacheName, Thread thread) {}

  @GuardedBy("this")
  private final List<Destruction> destructions = new ArrayList<>();

  @GuardedBy("this")
  private final List<Consumer<? super Cache<?, ?>>> observers = new CopyOnWriteArrayList<>();

  private final Map<String, LatchkeyCache<?, ?>> caches = new ConcurrentHashMap<>();
  private final CachingProvider provider;
  private final URI uri;
  private final ClassLoader classLoader;
  private final Properties properties;
  private final Consumer<StandardCacheManager> onClose;
  private final Settings settings;

  private final ManagerThreads threads;
  private final ManagerStores stores;
  private final NamespaceTags tags;
  private final AtomicLong lookUps = new AtomicLong();
  private volatile boolean closed;

  /** Reads the settings and opens the store. */
  protected StandardCacheManager(
      CachingProvider provider,
      URI uri,
      ClassLoader classLoader,
      Properties properties,
      Consumer<StandardCacheManager> onClose) {
    this.provider = provider;
    this.uri = uri;
    this.classLoader = classLoader;
    this.properties = (Properties) properties.clone();
    this.onClose = onClose;
    settings =
        Settings.load(
            uri, classLoader, properties, location -> StoreProviders.find(location, classLoader));
    threads = new ManagerThreads(classLoader);
    try {
      stores = new ManagerStores(uri, settings, threads);
    } catch (RuntimeException | Error e) {
      threads.close();
      throw e;
    }
    tags = new NamespaceTags(this, caches.values(), stores.backend, threads);
  }

  @Override
  public synchronized <K, V, C extends Configuration<K, V>> Cache<K, V> createCache(
      String name, C configuration) {
    ensureOpen();
    requireNonNull(name, "cacheName");
    requireNonNull(configuration, "configuration");
    LatchkeyConfiguration<K, V> resolved =
        settings.resolve(
            name,
            configuration,
            defaults -> FRAMEWORKS.forEach(each -> each.adjustDefaults(name, defaults)));
    awaitDestruction(name, resolved.getBusyTimeout());
    if (find(name) != null) {
      throw new CacheException("Cache '" + name + "' already exists. Use getCache for it.");
    }
    Backend backend = stores.backendFor(name, resolved);
    LatchkeyCache<K, V> cache =
        new CacheRuntime<>(
                this,
                name,
                resolved,
                backend,
                threads,
                stores.sharedTypes,
                () -> forgetClosed(name))
            .start(plain -> decorate(plain, backend.isShared()));
    caches.put(name, cache);
    tags.opened(cache);
    observers.forEach(observer -> observer.accept(cache));
    return cache;
  }

  @Override
  public synchronized void observeCaches(Consumer<? super Cache<?, ?>> observer) {
    ensureOpen();
    observers.add(requireNonNull(observer, "observer"));
    List.copyOf(caches.values()).forEach(observer);
  }

  @Override
  public Optional<LatchkeyStoreMXBean> storeStatus() {
    return stores.status();
  }

  @Override
  public <K, V> @Nullable Cache<K, V> getCache(String name, Class<K> keyType, Class<V> valueType) {
    ensureOpen();
    requireNonNull(keyType, "keyType");
    requireNonNull(valueType, "valueType");
    LatchkeyCache<?, ?> cache = findOrCreateDeclared(name, keyType, valueType);
    return cache == null ? null : cache.withTypes(keyType, valueType);
  }

  @Override
  @SuppressWarnings("unchecked") // JCache leaves the types of this overload to the caller.
  public <K, V> @Nullable Cache<K, V> getCache(String name) {
    return (Cache<K, V>) findOrCreateDeclared(name, Object.class, Object.class);
  }

  @Override
  public Iterable<String> getCacheNames() {
    ensureOpen();
    return Collections.unmodifiableSet(new TreeSet<>(caches.keySet()));
  }

  @Override
  public void destroyCache(String name) {
    var destruction = new Destruction(name, Thread.currentThread());
    LatchkeyCache<?, ?> cache;
    synchronized (this) {
      cache = find(name);
      destructions.add(destruction);
    }
    // Closing runs the user's code and destroying waits for the store, so neither has the monitor.
    try {
      CacheStore store = settings.storeOf(name);
      if (cache != null) {
        store = storeOf(cache);
        cache.close();
      }
      stores.destroy(name, store);
    } finally {
      synchronized (this) {
        destructions.remove(destruction);
        notifyAll();
      }
    }
  }

  @Override
  public void enableManagement(String name, boolean enabled) {
    LatchkeyCache<?, ?> cache = find(name);
    if (cache != null) {
      cache.enableManagement(enabled);
    }
  }

  @Override
  public void enableStatistics(String name, boolean enabled) {
    LatchkeyCache<?, ?> cache = find(name);
    if (cache != null) {
      cache.enableStatistics(enabled);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      notifyAll();
    }
    try (threads;
        tags) {
      caches.forEach((name, cache) -> closeOrLog("Cache '" + name + "'", cache::close));
      closeOrLog("A cache manager's store", stores::close);
    } finally {
      onClose.accept(this);
    }
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public CachingProvider getCachingProvider() {
    return provider;
  }

  @Override
  public URI getURI() {
    return uri;
  }

  @Override
  public ClassLoader getClassLoader() {
    return classLoader;
  }

  @Override
  public Properties getProperties() {
    return properties;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    if (type == NamespaceTags.class) {
      return type.cast(tags);
    } else if (!type.isInstance(this)) {
      throw new IllegalArgumentException("A cache manager does not unwrap to " + type.getName());
    }
    return type.cast(this);
  }

  /** Opens another manager from the same settings, which the provider hands to nobody else. */
  public final StandardCacheManager openUnlistedTwin() {
    return new StandardCacheManager(provider, uri, classLoader, properties, closedTwin -> {});
  }

  /** Returns whether the provider has handed this manager to none but the caller that opened it. */
  public final boolean wasLookedUpOnlyOnce() {
    return lookUps.get() == 1;
  }

  void countLookUp() {
    lookUps.incrementAndGet();
  }

  boolean storesByReference() {
    return settings.store().storesByReference();
  }

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  private static CacheStore storeOf(Cache<?, ?> cache) {
    return cache.getConfiguration(LatchkeyConfiguration.class).getStore();
  }

  private static <K, V> LatchkeyCache<K, V> decorate(LatchkeyCache<K, V> plain, boolean shared) {
    LatchkeyCache<K, V> cache = plain;
    for (FrameworkSupport framework : FRAMEWORKS) {
      cache = framework.decorate(cache, shared);
    }
    return cache;
  }

  /**
   * Waits, with the monitor released, until nobody is destroying that cache, which would wipe a new
   * one. A thread that is itself destroying a cache, and so is in some loader's or listener's
   * {@code close}, must not wait: it could be waiting for itself, or for a thread that waits for
   * it. The timeout ends the cycles that cannot be seen here, through threads of the user's.
   */
  @GuardedBy("this")
  private void awaitDestruction(String name, Duration timeout) {
    long start = System.nanoTime();
    while (!closed && destructions.stream().anyMatch(other -> other.cacheName().equals(name))) {
      long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
      if (left <= 0
          || destructions.stream().anyMatch(own -> own.thread() == Thread.currentThread())) {
        throw new CacheException(
            "Cache '"
                + name
                + "' is still being destroyed. Open it after destroyCache has returned.");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CacheException(
            "Cache '" + name + "': interrupted while it was being destroyed.", e);
      }
    }
  }

  private <K, V> @Nullable LatchkeyCache<?, ?> findOrCreateDeclared(
      String name, Class<K> keyType, Class<V> valueType) {
    LatchkeyCache<?, ?> cache = find(name);
    if (cache != null || !settings.declares(name)) {
      return cache;
    }
    var typed = new LatchkeyConfiguration<K, V>().setTypes(keyType, valueType);
    synchronized (this) {
      // Waits here, since of several callers that waited in createCache all but one would fail.
      awaitDestruction(name, settings.resolve(name, typed, defaults -> {}).getBusyTimeout());
      if (find(name) == null) {
        createCache(name, typed);
      }
      return find(name);
    }
  }

  private @Nullable LatchkeyCache<?, ?> find(String name) {
    ensureOpen();
    LatchkeyCache<?, ?> cache = caches.get(requireNonNull(name, "cacheName"));
    return cache == null || cache.isClosed() ? null : cache;
  }

  /** JCache has a manager ignore such failures, so that everything else is still closed. */
  private static void closeOrLog(String what, Runnable close) {
    try {
      close.run();
    } catch (RuntimeException e) {
      LOG.log(WARNING, what + " failed to close.", e);
    }
  }

  private void forgetClosed(String name) {
    caches.computeIfPresent(name, (sameName, cache) -> cache.isClosed() ? null : cache);
  }

  private void ensureOpen() {
    if (closed) {
      throw new IllegalStateException("The cache manager " + uri + " is closed.");
    }
  }
}
