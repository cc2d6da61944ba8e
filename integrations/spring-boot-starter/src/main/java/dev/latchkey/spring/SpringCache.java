package dev.latchkey.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.support.AbstractValueAdaptingCache;
import org.springframework.cache.support.NullValue;

/**
 * Spring's view of one cache. Unlike Spring's own adapter for JCache, it serves a {@code sync =
 * true} hit with plain reads, and supports futures and Reactor.
 */
final class SpringCache extends AbstractValueAdaptingCache {
  private final LockingCache<Object, Object> cache;
  private final Flights flights;

  /** False if the cache's value type leaves no room for Spring's marker for null. */
  private final boolean holdsNull;

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  SpringCache(LockingCache<Object, Object> cache, boolean allowNullValues) {
    super(allowNullValues);
    LatchkeyConfiguration<?, ?> settings = cache.getConfiguration(LatchkeyConfiguration.class);
    this.cache = cache;
    this.flights = new Flights(settings.getBusyTimeout());
    this.holdsNull = settings.getValueType().isInstance(NullValue.INSTANCE);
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
    return cache.get(key);
  }

  @Override
  @SuppressWarnings("unchecked") // Spring leaves the type to the caller.
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    Object hit = peek(key);
    return (T) fromStoreValue(hit != null ? hit : new Load(loader).run(key));
  }

  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    ValueWrapper hit = get(key);
    return hit == null ? null : completedFuture(hit);
  }

  @Override
  @SuppressWarnings("unchecked") // Spring leaves the type to the caller.
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    CompletableFuture<Object> stored =
        flights.find(
            key,
            () -> peek(key),
            () -> loader.get().thenApply(this::toStoreValue),
            value -> storeLoaded(key, value));
    return stored.thenApply(value -> (T) fromStoreValue(value));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    Object stored = toStoreValue(value);
    flights.invalidate(key);
    if (fits(stored)) {
      cache.put(key, stored);
    } else {
      cache.remove(key);
    }
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    Object stored = toStoreValue(value);
    return toValueWrapper(
        cache.invoke(
            key,
            (entry, unused) -> {
              Object existing = entry.getValue();
              if (existing == null && fits(stored)) {
                entry.setValue(stored);
              }
              return existing;
            }));
  }

  @Override
  public void evict(Object key) {
    evictIfPresent(key);
  }

  @Override
  public boolean evictIfPresent(Object key) {
    flights.invalidate(key);
    return cache.remove(key);
  }

  /** JCache's own {@code clear} would end the application's locks, and tell no listener. */
  @Override
  public void clear() {
    flights.invalidateAll();
    cache.removeAll();
  }

  @Override
  public boolean invalidate() {
    boolean hadEntries = cache.estimatedSize() > 0;
    clear();
    return hadEntries;
  }

  /** Reads without counting a miss, which the write that follows one will count. */
  private @Nullable Object peek(Object key) {
    return cache.containsKey(key) ? cache.get(key) : null;
  }

  private boolean fits(Object stored) {
    return holdsNull || !(stored instanceof NullValue);
  }

  private void storeLoaded(Object key, Object stored) {
    try {
      if (fits(stored)) {
        cache.putIfAbsent(key, stored);
      }
    } catch (EntryLockedException e) {
      // As with a read-through, the caller gets its value and the lock's holder decides the entry.
    }
  }

  /** One {@code sync = true} miss. It runs in {@code invoke}, so that an eviction voids it. */
  private final class Load implements EntryProcessor<Object, Object, Object> {
    private final Callable<?> loader;
    private @Nullable Object loaded;

    Load(Callable<?> loader) {
      this.loader = loader;
    }

    Object run(Object key) {
      try {
        return cache.invoke(key, this);
      } catch (EntryProcessorException e) {
        throw new ValueRetrievalException(key, loader, e.getCause());
      } catch (EntryLockedException e) {
        if (loaded == null) {
          throw e;
        }
        return loaded; // See storeLoaded.
      }
    }

    @Override
    public Object process(MutableEntry<Object, Object> entry, Object... unused) {
      if (entry.exists()) {
        return entry.getValue();
      }
      try {
        loaded = toStoreValue(loader.call());
      } catch (Exception e) {
        throw new EntryProcessorException(e);
      }
      if (fits(loaded)) {
        entry.setValue(loaded);
      }
      return loaded;
    }
  }
}
