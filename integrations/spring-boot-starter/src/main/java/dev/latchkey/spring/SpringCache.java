package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodCache;
import dev.latchkey.locking.LockingCache;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.jcache.JCacheCache;
import org.springframework.cache.support.AbstractValueAdaptingCache;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ConcurrentReferenceHashMap.ReferenceType;
import org.springframework.util.ObjectUtils;

/**
 * Spring's view of one cache, for direct calls, which throw what fails. Annotated methods reach it
 * through an {@link AnnotatedCache}, except where Spring's interceptor could not be replaced. For
 * their sake, direct calls too follow the thread's transaction and pair a put with its miss.
 */
final class SpringCache extends AbstractValueAdaptingCache {
  /** Spring wraps what a {@code CacheResolverFactory} gives anew for every call. */
  private static final Map<Object, SpringCache> FOR_SPRINGS_ADAPTER =
      new ConcurrentReferenceHashMap<>(16, ReferenceType.WEAK);

  final MethodCache methods;
  final DirectMisses misses;

  private final LockingCache<Object, Object> cache;

  /** False if the cache's value type leaves no room for Spring's marker for null. */
  private final boolean holdsNull;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  SpringCache(LockingCache<Object, Object> cache, boolean allowNullValues) {
    super(allowNullValues);
    Configuration<?, ?> settings = cache.getConfiguration(Configuration.class);
    this.cache = cache;
    this.misses = new DirectMisses();
    this.methods = requireNonNull(MethodCache.of(cache));
    this.holdsNull = settings.getValueType().isInstance(NullValue.INSTANCE);
  }

  private SpringCache(SpringCache whole, MethodCache view) {
    super(whole.isAllowNullValues());
    this.cache = whole.cache;
    this.misses = whole.misses;
    this.methods = view;
    this.holdsNull = whole.holdsNull;
  }

  /** Returns a view whose entries get the tags of that call. No failure of those is passed over. */
  SpringCache tagging(TagExpressions tags, CacheOperationInvocationContext<?> call) {
    return new SpringCache(
        this,
        methods.tagging(
            stored -> {
              // An exceptionCacheName keeps what a method threw in place of a result.
              Object result =
                  stored instanceof Throwable
                      ? null
                      : ObjectUtils.unwrapOptional(fromStoreValue(stored));
              return tags.evaluate(call, result, SpringCache::rethrow);
            }));
  }

  /**
   * Returns our cache behind Spring's own wrappers, or null for any other. The one that waits for
   * commits is left out, since it would hide a transaction's changes from the transaction itself.
   */
  static @Nullable SpringCache behind(Cache cache) {
    if (cache instanceof SpringCache own) {
      return own;
    } else if (cache.getClass() == TransactionAwareCacheDecorator.class) {
      return behind(((TransactionAwareCacheDecorator) cache).getTargetCache());
    } else if (cache.getClass() == JCacheCache.class
        && cache instanceof JCacheCache adapter
        && adapter.getNativeCache() instanceof LockingCache<Object, Object> locking
        && MethodCache.of(locking) != null) {
      boolean allowsNull = adapter.isAllowNullValues();
      SpringCache known =
          FOR_SPRINGS_ADAPTER.computeIfAbsent(
              locking, unused -> new SpringCache(locking, allowsNull));
      return known.isAllowNullValues() == allowsNull ? known : new SpringCache(locking, allowsNull);
    }
    return null;
  }

  /** See {@link ThreadTransaction#joinCurrent}. */
  static @Nullable CacheTransaction joinTransaction(boolean loads) {
    return OptionalLibraries.TRANSACTIONS ? ThreadTransaction.joinCurrent(loads) : null;
  }

  @Override
  public String getName() {
    return cache.getName();
  }

  @Override
  public LockingCache<Object, Object> getNativeCache() {
    return cache;
  }

  @Override
  protected @Nullable Object lookup(Object key) {
    Object stored = methods.get(key, joinTransaction(/* loads= */ true));
    if (stored == null) {
      misses.missedOnThisThread(key);
    }
    return stored;
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    return load(key, joinTransaction(/* loads= */ true), loader, SpringCache::rethrow);
  }

  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    CacheTransaction transaction = joinTransaction(/* loads= */ true);
    CompletableFuture<@Nullable Object> read =
        transaction == null
            ? methods.getAsync(key, null)
            : completedFuture(methods.get(key, transaction));
    CompletableFuture<@Nullable ValueWrapper> hit =
        read.<@Nullable ValueWrapper>thenApply(
            stored -> {
              if (stored == null) {
                misses.missedOnAnyThread(key);
              }
              return wrap(stored);
            });
    return AnnotatedCall.isSuccess(hit) && hit.join() == null ? null : hit;
  }

  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    return loadAsync(key, joinTransaction(/* loads= */ true), loader, SpringCache::rethrow);
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    Long missed = misses.take(key);
    CacheTransaction transaction = joinTransaction(/* loads= */ missed != null);
    if (missed != null || value == null || (transaction != null && transaction.defers())) {
      putSince(key, value, missed == null ? System.nanoTime() : missed, transaction);
    } else {
      cache.put(key, value);
    }
  }

  /** Spring's contract has this take effect at once, also in a transaction. */
  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    Object stored = storable(value);
    return toValueWrapper(
        cache.invoke(
            key,
            (entry, unused) -> {
              Object existing = entry.getValue();
              if (existing == null && stored != null) {
                entry.setValue(stored);
              }
              return existing;
            }));
  }

  @Override
  public void evict(Object key) {
    misses.forgetOwn(key);
    methods.evict(key, /* atOnce= */ false, joinTransaction(/* loads= */ false));
  }

  @Override
  public boolean evictIfPresent(Object key) {
    misses.forgetOwn(key);
    return methods.evict(key, /* atOnce= */ true, joinTransaction(/* loads= */ false));
  }

  /** JCache's own {@code clear} would end the application's locks, and tell no listener. */
  @Override
  public void clear() {
    misses.forgetOwn(/* key= */ null);
    methods.clear(/* atOnce= */ false, joinTransaction(/* loads= */ false));
  }

  @Override
  public boolean invalidate() {
    boolean hadEntries = cache.estimatedSize() > 0;
    misses.forgetOwn(/* key= */ null);
    methods.clear(/* atOnce= */ true, joinTransaction(/* loads= */ false));
    return hadEntries;
  }

  @SuppressWarnings("unchecked") // Spring leaves the type to the caller.
  <T> @Nullable T load(
      Object key,
      @Nullable CacheTransaction transaction,
      Callable<T> loader,
      Consumer<RuntimeException> onFailure) {
    Callable<@Nullable Object> method =
        () -> {
          try {
            return loaded(loader.call());
          } catch (Exception e) {
            throw new ValueRetrievalException(key, loader, e);
          }
        };
    try {
      return (T) fromStoreValue(methods.load(key, transaction, method, onFailure));
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception ofAnothersLoad) {
      throw new ValueRetrievalException(key, loader, ofAnothersLoad);
    }
  }

  @SuppressWarnings("unchecked") // Spring leaves the type to the caller.
  <T> CompletableFuture<T> loadAsync(
      Object key,
      @Nullable CacheTransaction transaction,
      Supplier<CompletableFuture<T>> loader,
      Consumer<RuntimeException> onFailure) {
    return methods
        .loadAsync(key, transaction, () -> loader.get().thenApply(this::loaded), onFailure)
        .thenApply(stored -> (T) fromStoreValue(stored));
  }

  /** Stores a value that dates from that time. A null that cannot be kept evicts the old value. */
  void putSince(
      Object key, @Nullable Object value, long nanoTime, @Nullable CacheTransaction transaction) {
    if (value == null && !keepsNull()) {
      methods.evict(key, /* atOnce= */ false, transaction);
    }
    Object stored = storable(value);
    if (stored != null) {
      methods.put(key, stored, nanoTime, transaction);
    }
  }

  /**
   * Returns what to store for a value, or null for a null that does not fit the cache's type.
   *
   * @throws IllegalArgumentException for a null that the manager does not allow
   */
  @Nullable Object storable(@Nullable Object value) {
    Object stored = toStoreValue(value);
    return value != null || holdsNull ? stored : null;
  }

  @Nullable ValueWrapper wrap(@Nullable Object stored) {
    return toValueWrapper(stored);
  }

  private @Nullable Object loaded(@Nullable Object value) {
    return value == null && keepsNull() ? NullValue.INSTANCE : value;
  }

  private static void rethrow(RuntimeException failure) {
    throw failure;
  }

  private boolean keepsNull() {
    return holdsNull && isAllowNullValues();
  }
}
