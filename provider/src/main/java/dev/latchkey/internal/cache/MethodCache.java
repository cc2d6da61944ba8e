package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.cache.CacheTransaction.Action;
import dev.latchkey.internal.cache.CacheTransaction.Pending;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/**
 * A cache as annotated methods use it, in any framework: no result stays that began before a change
 * of its key, and a transaction's changes wait for its commit.
 *
 * <p>Each call takes the caller's transaction, or null. Failures are thrown, so that a framework
 * can offer them to the application's handler before it calls {@link #tolerate}.
 */
public final class MethodCache {
  /** This, or the one whose view it is. A transaction keeps the changes of all views together. */
  final MethodCache whole;

  private final Expiry expiry;
  private final ThrottledLog failures;
  private final CacheRuntime<Object, Object> cache;

  private final @Nullable Consumer<List<Type>> typeDeclarations;
  private final Set<MethodSignature> declared;

  MethodCache(CacheRuntime<Object, Object> cache) {
    this.cache = cache;
    whole = this;
    expiry = cache.expiryRules.onWrite();
    failures = new ThrottledLog(MethodCache.class, ERROR);
    declared = ConcurrentHashMap.newKeySet();
    typeDeclarations = cache.store.typeDeclarations();
    cache.store.claims().expectWatches();
  }

  private MethodCache(MethodCache whole, Expiry expiry) {
    this.whole = whole;
    this.expiry = expiry;
    cache = whole.cache;
    failures = whole.failures;
    declared = whole.declared;
    typeDeclarations = whole.typeDeclarations;
  }

  /**
   * Returns that cache or view for annotated methods, or null for another provider's cache. Call it
   * before taking the time for a {@link #put}.
   */
  public static @Nullable MethodCache of(Cache<?, ?> cache) {
    try {
      LatchkeyCache<?, ?> view = cache.unwrap(LatchkeyCache.class);
      MethodCache whole = view.runtime.methodCache();
      return whole.expiry.equals(view.expiry) ? whole : new MethodCache(whole, view.expiry);
    } catch (IllegalArgumentException anotherProviders) {
      return null;
    }
  }

  /**
   * Makes the types in a cached method's signature count as the cache's declared types, so that
   * stored bytes may name them. Call it before the method uses the cache; calling again is cheap.
   */
  public void declare(Method method, Class<?> beanClass) {
    if (typeDeclarations == null) {
      return;
    }
    var signature = new MethodSignature(method, beanClass);
    if (!declared.contains(signature)) {
      typeDeclarations.accept(signature.types());
      declared.add(signature); // Only now, so that no other thread goes ahead too early.
    }
  }

  /**
   * Returns the manager's {@code shared-types}, for a framework that takes snapshots of its keys.
   */
  public List<String> sharedTypes() {
    return cache.sharedTypes;
  }

  /** Reads a key, through the cache's loader if it has read-through. */
  public @Nullable Object get(Object key, @Nullable CacheTransaction transaction) {
    Object value = peek(key, transaction);
    if (value != null || cache.readThrough == null) {
      return value;
    }
    return CacheReads.valueOf(loadMissed(key, transaction, cache.readThrough::load));
  }

  /**
   * Reads as {@link #get} does, without waiting for a store. Only a transaction waits for a loader.
   */
  public CompletableFuture<@Nullable Object> getAsync(
      Object key, @Nullable CacheTransaction transaction) {
    ConfiguredLoader<Object, Object> loader = cache.readThrough;
    if (loader == null || transaction != null) {
      return cache.async.<@Nullable Object>read(() -> get(key, transaction));
    }
    CompletableFuture<@Nullable Object> read =
        cache.async.<@Nullable Object>read(() -> peek(key, null));
    return read.<@Nullable Object>thenCompose(
        hit ->
            hit != null
                ? read
                : cache.async.<@Nullable Object>offload(
                    () -> CacheReads.valueOf(loadMissed(key, null, loader::load))));
  }

  /** Returns the ticket for a method that is about to run after a miss. It makes no request. */
  public LoadTicket<Object> beginLoad(Object key, @Nullable CacheTransaction transaction) {
    return transaction == null
        ? ticket(key, cache.store.claims().watch(key), null)
        : beginLoad(key, System.nanoTime(), transaction);
  }

  /** Returns the ticket for a method that began at that time, before its key was known. */
  public LoadTicket<Object> beginLoad(
      Object key, long beganNanoTime, @Nullable CacheTransaction transaction) {
    return ticket(key, Watch.since(beganNanoTime), transaction);
  }

  private LoadTicket<Object> ticket(
      Object key, Watch watch, @Nullable CacheTransaction transaction) {
    return value -> {
      Packed<Object> packed = cache.ensureOpen().writes.pack(key, value);
      if (transaction != null && transaction.defers()) {
        return transaction.addLoad(this, key, packed, watch.nanoTime());
      }
      return fill(key, packed, transaction == null ? watch : transaction.began);
    };
  }

  /**
   * Returns the cached value, or else the method's result, running it at most once. Concurrent
   * misses wait for one call, unless they are in a transaction that can write, which nobody may
   * wait for. Null is not stored.
   *
   * @param onFailure hears of a failure of the cache. Unless it throws, the call goes on uncached.
   * @throws Exception what the method threw, in this call or in the one that it waited for
   */
  public @Nullable Object load(
      Object key,
      @Nullable CacheTransaction transaction,
      Callable<@Nullable Object> method,
      Consumer<RuntimeException> onFailure)
      throws Exception {
    List<@Nullable Object> result = new ArrayList<>(0);
    try {
      Object hit = peek(key, transaction);
      if (hit != null) {
        return hit;
      }
      StoredEntry<Object> entry =
          loadMissed(
              key,
              transaction,
              same -> {
                try {
                  result.add(method.call());
                } catch (Exception e) {
                  throw new MethodFailure(e);
                }
                return result.get(0);
              });
      if (result.isEmpty()) {
        return CacheReads.valueOf(entry);
      } else if (entry != null && entry.version() != 0) {
        countPut(cache.statistics.start(CacheStatistics.PUT));
      }
    } catch (MethodFailure e) {
      throw e.getCause() instanceof Exception thrown ? thrown : e;
    } catch (RuntimeException e) {
      onFailure.accept(e);
    }
    return result.isEmpty() ? method.call() : result.get(0);
  }

  /** Does what {@link #load} does for a method that returns a future, and never waits. */
  public CompletableFuture<@Nullable Object> loadAsync(
      Object key,
      @Nullable CacheTransaction transaction,
      Supplier<? extends CompletionStage<?>> method,
      Consumer<RuntimeException> onFailure) {
    var call = new FutureMethod(method);
    CompletableFuture<@Nullable Object> load =
        loadMissedAsync(key, transaction, same -> call.load())
            .whenComplete(
                (value, failure) -> {
                  if (value != null && call.hasRun() && transaction == null) {
                    countPut(cache.statistics.start(CacheStatistics.PUT));
                  }
                });
    return call.answer(load, onFailure);
  }

  /**
   * Stores what a method wrote to the database. If the key has changed since the method began, it
   * is not known which of the two the database kept, so the entry is dropped. So it is if the value
   * cannot be stored.
   *
   * @param beganNanoTime when the method began
   */
  public void put(
      Object key, Object value, long beganNanoTime, @Nullable CacheTransaction transaction) {
    Packed<Object> packed;
    try {
      packed = cache.ensureOpen().writes.pack(key, value);
    } catch (RuntimeException e) {
      throw afterDropping(key, transaction, e);
    }
    if (transaction == null || !transaction.defers()) {
      Watch watch = transaction == null ? Watch.since(beganNanoTime) : transaction.began;
      // A writer runs under a hold, so the database and the cache get the puts in the same order.
      store(key, value, Write.put(packed, expiry).watching(cache.writer == null ? watch : null));
      return;
    }
    if (cache.writer != null) {
      cache.writer.apply(key, value); // Its write is part of the transaction.
    }
    if (!transaction.add(this, key, cache.writer == null ? Action.PUT : Action.EVICT, packed)) {
      cache.writes.drop(key);
    }
  }

  /**
   * Removes a key, and returns whether it was present.
   *
   * @param atOnce whether a transaction's eviction is made now as well as at its end
   * @return false also if the eviction only waits for the transaction's end
   */
  public boolean evict(Object key, boolean atOnce, @Nullable CacheTransaction transaction) {
    boolean deferred =
        transaction != null
            && transaction.defers()
            && transaction.add(this, key, Action.EVICT, null);
    try {
      return (atOnce || !deferred || cache.writer != null)
          && cache
              .ensureOpen()
              .writes
              .apply(key, null, Write.delete(), /* expected= */ null)
              .found();
    } catch (StoreUnavailableException e) {
      throw unlessWriterMissedIt(cache.errors.about(key) + " may not have been deleted.", e);
    }
  }

  /** Removes every key, as {@code removeAll} does. See {@link #evict}. */
  public void clear(boolean atOnce, @Nullable CacheTransaction transaction) {
    boolean deferred = transaction != null && transaction.defers() && transaction.clear(this);
    if (atOnce || !deferred || cache.writer != null) {
      try {
        cache.ensureOpen().bulkWrites.removeAll(/* throughWriter= */ true);
      } catch (StoreUnavailableException e) {
        throw unlessWriterMissedIt(cache.errors.aboutCache("not every key was deleted."), e);
      }
    }
  }

  /** Removes an entry that may be outdated, or with null all, now and without the writer. */
  public void dropOutdated(@Nullable Object key) {
    if (key == null) {
      cache.ensureOpen().bulkWrites.removeAll(/* throughWriter= */ false);
    } else {
      cache.ensureOpen().writes.drop(key);
    }
  }

  /**
   * Makes calls of this cache for an event loop: at once if they cannot wait, or else elsewhere.
   */
  public <T extends @Nullable Object> CompletableFuture<T> withoutBlocking(Supplier<T> calls) {
    return cache.async.write(calls);
  }

  /**
   * Counts and logs a failure of the cache, so that the method's caller need not hear of it.
   *
   * @throws RuntimeException the failure itself, if it is a lock's refusal or comes from the
   *     application's own loader, writer or listener
   */
  public void tolerate(RuntimeException failure) {
    if (failure instanceof EntryLockedException
        || failure instanceof CacheWriterException
        || failure instanceof CacheLoaderException
        || failure instanceof CacheEntryListenerException) {
      throw failure;
    }
    report(failure);
  }

  /** Makes a transaction's changes. Its writes have been through the cache's writer already. */
  void apply(Map<Object, Pending> changes, boolean cleared, Watch began) {
    if (cleared) {
      attempt(() -> cache.bulkWrites.removeAll(/* throughWriter= */ false));
      return;
    }
    // Evictions go first, since they are what keeps others from reading outdated values.
    List<Object> evicted =
        changes.keySet().stream()
            .filter(key -> requireNonNull(changes.get(key)).action() == Action.EVICT)
            .toList();
    attempt(() -> cache.bulkWrites.dropAll(evicted));
    // An outage stops nothing here, since a store makes up only for the puts that it has been
    // given.
    for (Map.Entry<Object, Pending> change : changes.entrySet()) {
      Object key = change.getKey();
      Packed<Object> value = change.getValue().value();
      MethodCache view = change.getValue().view();
      if (value != null && view != null) {
        switch (change.getValue().action()) {
          case LOAD -> attempt(() -> view.fill(key, value, began));
          case PUT ->
              attempt(() -> store(key, null, Write.put(value, view.expiry).watching(began)));
          case EVICT -> {}
        }
      }
    }
  }

  private static @Nullable Watch watchOf(@Nullable CacheTransaction transaction) {
    return transaction == null ? null : transaction.began;
  }

  private @Nullable Pending find(Object key, @Nullable CacheTransaction transaction) {
    requireNonNull(key, "key");
    return transaction == null ? null : transaction.find(this, key);
  }

  private @Nullable Object peek(Object key, @Nullable CacheTransaction transaction) {
    Pending own = find(key, transaction);
    if (own == null) {
      return cache.ensureOpen().reads.get(key);
    }
    return own.value() == null ? null : own.value().unpack();
  }

  private @Nullable StoredEntry<Object> loadMissed(
      Object key,
      @Nullable CacheTransaction transaction,
      Function<Object, @Nullable Object> method) {
    if (transaction == null || !transaction.defers()) {
      return cache.loads.load(key, method, expiry, watchOf(transaction));
    }
    long began = System.nanoTime();
    Packed<Object> value = cache.loads.pack(key, method.apply(key));
    if (value == null) {
      return null;
    }
    transaction.addLoad(this, key, value, began);
    return new StoredEntry<>(value, 0, Expiry.NEVER);
  }

  /** In a transaction, the method must run on its thread, so the read is made here. */
  private CompletableFuture<@Nullable Object> loadMissedAsync(
      Object key,
      @Nullable CacheTransaction transaction,
      Function<Object, CompletionStage<Object>> method) {
    try {
      if (transaction == null) {
        return AsyncLoad.get(cache.ensureOpen(), requireNonNull(key, "key"), method, expiry, null);
      }
      Object hit = peek(key, transaction);
      if (hit != null) {
        return CompletableFuture.completedFuture(hit);
      }
      LoadTicket<Object> ticket = beginLoad(key, transaction);
      return method
          .apply(key)
          .<@Nullable Object>thenCompose(
              value ->
                  withoutBlocking(() -> value != null && ticket.complete(value) ? value : null))
          .toCompletableFuture();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private boolean fill(Object key, Packed<Object> value, Watch watch) {
    long start = cache.statistics.start(CacheStatistics.PUT);
    boolean stored = cache.loads.complete(key, value, expiry, watch);
    if (stored) {
      countPut(start);
    }
    return stored;
  }

  /** A loader's value is no put, but JCache defines the annotations as a get and then a put. */
  private void countPut(long start) {
    cache.statistics.changed(/* removed= */ false, 1, start);
  }

  private void store(Object key, @Nullable Object value, Write<Object> put) {
    try {
      cache.writes.apply(key, value, put, /* expected= */ null);
    } catch (EntryLockedException | CacheWriterException | CacheEntryListenerException e) {
      throw e;
    } catch (RuntimeException e) {
      throw afterDropping(key, null, e);
    }
  }

  private RuntimeException afterDropping(
      Object key, @Nullable CacheTransaction transaction, RuntimeException failure) {
    try {
      if (transaction == null
          || !transaction.defers()
          || !transaction.add(this, key, Action.EVICT, null)) {
        cache.writes.drop(key);
      }
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
    return unlessWriterMissedIt(cache.errors.about(key) + " may not have been written.", failure);
  }

  /** A writer has not had the change, and the application must not think that it has. */
  private RuntimeException unlessWriterMissedIt(String message, RuntimeException failure) {
    return cache.writer == null || failure instanceof CacheWriterException
        ? failure
        : new CacheWriterException(message, failure);
  }

  private void attempt(Runnable step) {
    try {
      cache.ensureOpen();
      step.run();
    } catch (RuntimeException e) {
      report(e);
    }
  }

  private void report(RuntimeException failure) {
    cache.management.metrics().annotationFailed();
    failures.log(
        cache.errors.aboutCache(
            "an annotated method went on without its cache. This is logged once a minute. "
                + failure.getMessage()),
        failure);
  }
}
