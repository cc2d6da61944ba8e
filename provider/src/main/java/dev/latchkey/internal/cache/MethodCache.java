package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.ERROR;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LoadTicket;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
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
 * can offer them to the application's handler before it calls {@link #tolerate}. The work is done
 * by {@link MethodLoads} and {@link MethodWrites}.
 */
public final class MethodCache {
  /** This, or the one whose view it is. A transaction keeps the changes of all views together. */
  final MethodCache whole;

  final View<Object> view;
  final MethodLoads loads;
  final MethodWrites writes;
  private final ThrottledLog failures;
  final CacheRuntime<Object, Object> cache;

  private final @Nullable Consumer<List<Type>> typeDeclarations;
  private final Set<MethodSignature> declared;

  MethodCache(CacheRuntime<Object, Object> cache) {
    this.cache = cache;
    whole = this;
    view = cache.plainView();
    failures = new ThrottledLog(MethodCache.class, ERROR);
    declared = ConcurrentHashMap.newKeySet();
    typeDeclarations = cache.store.typeDeclarations();
    loads = new MethodLoads(this, cache);
    writes = new MethodWrites(this, cache);
    cache.store.claims().expectWatches();
  }

  private MethodCache(MethodCache whole, View<Object> view) {
    this.whole = whole;
    this.view = view;
    cache = whole.cache;
    failures = whole.failures;
    declared = whole.declared;
    typeDeclarations = whole.typeDeclarations;
    loads = new MethodLoads(this, cache);
    writes = new MethodWrites(this, cache);
  }

  /**
   * Returns that cache or view for annotated methods, or null for another provider's cache. Call it
   * before taking the time for a {@link #put}.
   */
  public static @Nullable MethodCache of(Cache<?, ?> cache) {
    try {
      @SuppressWarnings("unchecked") // Types are checked when a value is packed.
      LatchkeyCache<Object, Object> own = cache.unwrap(LatchkeyCache.class);
      MethodCache whole = own.runtime.methodCache();
      return whole.view.equals(own.view) ? whole : new MethodCache(whole, own.view);
    } catch (IllegalArgumentException anotherProviders) {
      return null;
    }
  }

  /** Returns a view whose loads and puts also give an entry the tags for its value. */
  public MethodCache tagging(Function<Object, Collection<String>> tags) {
    var own = view.tags();
    return new MethodCache(
        whole,
        view.tagging(
            value -> {
              List<String> all = new ArrayList<>(tags.apply(value));
              all.addAll(own == null ? Set.of() : own.apply(value));
              return cache.tags.rules.ofEntry(all);
            }));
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
    return loads.get(key, transaction);
  }

  /**
   * Reads as {@link #get} does, without waiting for a store. Only a transaction waits for a loader.
   */
  public CompletableFuture<@Nullable Object> getAsync(
      Object key, @Nullable CacheTransaction transaction) {
    return loads.getAsync(key, transaction);
  }

  /**
   * Reads as {@link #get} does, for a method that is to run on a miss.
   *
   * @return in place of the value a {@link MethodReload}, if the method is to refresh it
   */
  public @Nullable Object lookUp(Object key, @Nullable CacheTransaction transaction) {
    return loads.lookUp(key, transaction);
  }

  /** Is to {@link #lookUp} what {@link #getAsync} is to {@link #get}. */
  public CompletableFuture<@Nullable Object> lookUpAsync(
      Object key, @Nullable CacheTransaction transaction) {
    return loads.lookUpAsync(key, transaction);
  }

  /** Returns the ticket for a method that is about to run after a miss. It makes no request. */
  public LoadTicket<Object> beginLoad(Object key, @Nullable CacheTransaction transaction) {
    return loads.beginLoad(key, transaction);
  }

  /** Returns the ticket for a method that began at that time, before its key was known. */
  public LoadTicket<Object> beginLoad(
      Object key, long beganNanoTime, @Nullable CacheTransaction transaction) {
    return loads.beginLoad(key, beganNanoTime, transaction);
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
    return loads.load(key, transaction, method, onFailure);
  }

  /** Does what {@link #load} does for a method that returns a future, and never waits. */
  public CompletableFuture<@Nullable Object> loadAsync(
      Object key,
      @Nullable CacheTransaction transaction,
      Supplier<? extends CompletionStage<?>> method,
      Consumer<RuntimeException> onFailure) {
    return loads.loadAsync(key, transaction, method, onFailure);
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
    writes.put(key, value, beganNanoTime, transaction);
  }

  /**
   * Removes a key, and returns whether it was present.
   *
   * @param atOnce whether a transaction's eviction is made now as well as at its end
   * @return false also if the eviction only waits for the transaction's end
   */
  public boolean evict(Object key, boolean atOnce, @Nullable CacheTransaction transaction) {
    return writes.evict(key, atOnce, transaction);
  }

  /** Removes every key, as {@code removeAll} does. See {@link #evict}. */
  public void clear(boolean atOnce, @Nullable CacheTransaction transaction) {
    writes.clear(atOnce, transaction);
  }

  /** Removes an entry that may be outdated, or with null all, now and without the writer. */
  public void dropOutdated(@Nullable Object key) {
    writes.dropOutdated(key);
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
    throwIfForCaller(failure);
    report(failure);
  }

  static void throwIfForCaller(RuntimeException failure) {
    if (failure instanceof EntryLockedException
        || failure instanceof CacheWriterException
        || failure instanceof CacheLoaderException
        || failure instanceof CacheEntryListenerException) {
      throw failure;
    }
  }

  void report(RuntimeException failure) {
    cache.management.metrics().annotationFailed();
    failures.log(
        cache.errors.aboutCache(
            "an annotated method went on without its cache. This is logged once a minute. "
                + failure.getMessage()),
        failure);
  }
}
