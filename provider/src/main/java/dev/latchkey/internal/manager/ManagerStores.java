package dev.latchkey.internal.manager;

import static java.lang.System.Logger.Level.INFO;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.config.Settings;
import dev.latchkey.internal.heap.HeapStoreProvider;
import dev.latchkey.internal.management.MBeanRegistration;
import dev.latchkey.internal.near.NearBackend;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.CopySettings;
import dev.latchkey.store.StoreProvider;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The store that {@code latchkey.store} names, and beside it the heap for caches kept local. */
final class ManagerStores implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(StandardCacheManager.class.getName());
  private static final StoreProvider HEAP = new HeapStoreProvider();
  private static final String BY_VALUE_ONLY =
      "this store is not in the heap, so store-by-value must be true.";
  private static final String OR_LOCAL = " Or keep the cache in this JVM, with store = heap.";

  final List<String> sharedTypes;
  final Backend backend;

  private final StoreProvider provider;
  private final BackendContext context;

  private final Optional<MBeanRegistration<?>> statusEntry;

  @GuardedBy("this")
  private @Nullable Backend local;

  @GuardedBy("this")
  private @Nullable Backend near;

  /** Checks the caches' settings against their stores, and opens the manager's. */
  ManagerStores(URI managerUri, Settings settings, Executor threads) {
    provider = settings.store();
    context = settings.backendContext(threads);
    sharedTypes = context.get(CopySettings.SHARED_TYPES);
    settings.checkCacheSettings(cache -> refusal(cache).map(reason -> reason + OR_LOCAL));
    LOG.log(INFO, "Latchkey is opening a cache manager on " + describe(settings));
    backend = provider.open(context);
    statusEntry = status().map(status -> MBeanRegistration.ofStore(managerUri, status));
    try {
      statusEntry.ifPresent(entry -> entry.setRegistered(true));
    } catch (RuntimeException | Error e) {
      FailureCollector.closeAfter(e, backend);
      throw e;
    }
  }

  /** Returns the backend for a new cache, or throws if its store refuses the configuration. */
  Backend backendFor(String cacheName, LatchkeyConfiguration<?, ?> cache) {
    Optional<String> refusal = refusal(cache);
    if (refusal.isPresent()) {
      String message = "Cache '" + cacheName + "': " + refusal.get() + OR_LOCAL;
      // JCache names the exception for an optional feature that a provider lacks.
      throw refusal.get().equals(BY_VALUE_ONLY)
          ? new UnsupportedOperationException(message)
          : new CacheException(message);
    }
    if (isLocal(cache.getStore())) {
      return local();
    }
    return cache.isNearCache() && backend.isShared() ? near() : backend;
  }

  /** Others may share a cache that has a local one's name, so theirs is left alone. */
  void destroy(String cacheName, CacheStore store) {
    if (!isLocal(store)) {
      backend.destroy(cacheName);
    }
  }

  Optional<LatchkeyStoreMXBean> status() {
    return backend.status();
  }

  @Override
  public synchronized void close() {
    try (backend;
        Backend unused = local;
        Backend unusedToo = near) {
      statusEntry.ifPresent(entry -> entry.setRegistered(false));
    }
  }

  private synchronized Backend local() {
    if (local == null) {
      local = HEAP.open(context);
    }
    return local;
  }

  private synchronized Backend near() {
    if (near == null) {
      near = new NearBackend(backend, local(), context);
    }
    return near;
  }

  private boolean isLocal(CacheStore store) {
    return store == CacheStore.HEAP && !(provider instanceof HeapStoreProvider);
  }

  private Optional<String> refusal(LatchkeyConfiguration<?, ?> cache) {
    StoreProvider store = isLocal(cache.getStore()) ? HEAP : provider;
    return cache.isStoreByValue() || store.storesByReference()
        ? store.refusal(context, cache)
        : Optional.of(BY_VALUE_ONLY);
  }

  private String describe(Settings settings) {
    String store = provider.describe(context);
    if (isLocal(settings.defaultStore())) {
      List<String> shared = settings.cachesOn(CacheStore.MANAGER);
      return store + ". Caches stay on the heap, except for " + shared;
    }
    List<String> kept = settings.cachesOn(CacheStore.HEAP);
    return kept.isEmpty() || !isLocal(CacheStore.HEAP)
        ? store
        : store + ". These caches stay on the heap: " + kept;
  }
}
