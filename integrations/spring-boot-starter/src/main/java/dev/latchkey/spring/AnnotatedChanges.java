package dev.latchkey.spring;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodReload;
import dev.latchkey.locking.LoadTicket;
import org.jspecify.annotations.Nullable;

/**
 * What one {@link AnnotatedCache} changes in its cache. It carries the ticket from a miss to its
 * put, and goes with the call, so an abandoned ticket affects nothing else.
 */
final class AnnotatedChanges {
  /** From the miss that the put is to fill. */
  @Nullable LoadTicket<Object> ticket;

  private final SpringCache cache;
  private final AnnotatedCall call;
  private boolean filled;
  private boolean evictedEarly;

  /** Null if the early eviction was of all keys. */
  private @Nullable Object evictedKey;

  private @Nullable Object storedKey;

  AnnotatedChanges(SpringCache cache, AnnotatedCall call) {
    this.cache = cache;
    this.call = call;
  }

  /** Stores a result, which if it {@code loads} only fills a miss. */
  void put(Object key, @Nullable Object value, boolean loads) {
    AnnotatedRefresh refresh = call.refresh();
    if (refresh != null && refresh.hasRecovered()) {
      return;
    }
    call.change(
        cache,
        () -> {
          try {
            if (loads) {
              fill(key, value);
            } else {
              replace(key, value);
            }
          } catch (RuntimeException e) {
            call.failures.decide(cache, e, own -> own.handleCachePutError(e, cache, key, value));
          }
        });
  }

  /** Removes a key, or with null all, after the method. */
  void evict(@Nullable Object key) {
    remove(key, call.run.committedInside());
  }

  /** Does the same before the method. */
  void evictEarly(@Nullable Object key) {
    remove(key, /* atOnce= */ true);
    evictedEarly = true;
    evictedKey = key;
  }

  /** Spares a value that the call has stored since, which is newer than any reader's. */
  void repeatEarlyEviction() {
    Object key = evictedKey;
    if (evictedEarly && (key == null || !call.caches.hasStored(cache, key))) {
      removing(key, () -> cache.methods.dropOutdated(key));
    }
  }

  /** Removes the entry that the call was to refresh, unless Spring has put a result. */
  void removeUnlessFilled(Object key, MethodReload reload) {
    removing(
        key,
        () -> {
          if (!filled) {
            filled = true;
            reload.complete(null);
          }
        });
  }

  boolean hasStored(SpringCache in, Object key) {
    return cache.getNativeCache().equals(in.getNativeCache()) && key.equals(storedKey);
  }

  /** Cancels the load of a result that may never have been committed. */
  <T> T unlessRolledBack(Object key, T result) {
    if (call.run.rolledBackInside()) {
      try {
        cache.methods.dropOutdated(key);
      } catch (RuntimeException e) {
        call.failures.decide(cache, e, own -> own.handleCacheEvictError(e, cache, key));
      }
    }
    return result;
  }

  /** There is no ticket yet if Spring did not look in this cache before it ran the method. */
  private void fill(Object key, @Nullable Object value) {
    Object stored = cache.storable(value);
    LoadTicket<Object> own =
        ticket != null
            ? ticket
            : cache.methods.beginLoad(key, call.run.beganNanoTime(), call.transaction());
    filled = stored != null;
    if (stored != null && !call.run.rolledBackInside() && own.complete(stored)) {
      storedKey = key;
    }
  }

  private void replace(Object key, @Nullable Object value) {
    CacheTransaction transaction = call.transaction();
    if (call.run.rolledBackInside()) {
      cache.methods.dropOutdated(key); // That outdates the put, which so becomes an eviction.
    }
    cache.putSince(key, value, call.run.beganNanoTime(), transaction);
    storedKey = key;
    if (call.run.committedInside() && transaction != null && transaction.defers()) {
      // The put waits for the caller's transaction, but the row may have changed already.
      cache.methods.dropOutdated(key);
    }
  }

  private void remove(@Nullable Object key, boolean atOnce) {
    cache.misses.forgetOwn(key);
    removing(
        key,
        () -> {
          if (key == null) {
            cache.methods.clear(atOnce, call.transaction());
          } else {
            cache.methods.evict(key, atOnce, call.transaction());
          }
        });
  }

  private void removing(@Nullable Object key, Runnable removal) {
    call.change(
        cache,
        () -> {
          try {
            removal.run();
          } catch (RuntimeException e) {
            call.failures.decide(
                cache,
                e,
                key == null
                    ? own -> own.handleCacheClearError(e, cache)
                    : own -> own.handleCacheEvictError(e, cache, key));
          }
        });
  }
}
