package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.cache.CacheTransaction.Action;
import dev.latchkey.internal.cache.CacheTransaction.Pending;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.List;
import java.util.Map;
import javax.cache.event.CacheEntryListenerException;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** The puts and evictions of a {@link MethodCache}, at once or when their transaction ends. */
final class MethodWrites {
  private final MethodCache methods;
  private final CacheRuntime<Object, Object> cache;

  MethodWrites(MethodCache methods, CacheRuntime<Object, Object> cache) {
    this.methods = methods;
    this.cache = cache;
  }

  void put(Object key, Object value, long beganNanoTime, @Nullable CacheTransaction transaction) {
    Write<Object> put;
    try {
      put = cache.ensureOpen().writes.putting(key, value, methods.view);
    } catch (RuntimeException e) {
      throw afterDropping(key, transaction, e);
    }
    if (transaction == null || !transaction.defers()) {
      Watch watch = transaction == null ? Watch.since(beganNanoTime) : transaction.began;
      // A writer runs under a hold, so the database and the cache get the puts in the same order.
      store(key, value, put.watching(cache.writer == null ? watch : null));
      return;
    }
    if (cache.writer != null) {
      cache.writer.apply(key, value); // Its write is part of the transaction.
    }
    if (!transaction.add(methods, key, cache.writer == null ? Action.PUT : Action.EVICT, put)) {
      cache.writes.drop(key);
    }
  }

  boolean evict(Object key, boolean atOnce, @Nullable CacheTransaction transaction) {
    boolean deferred =
        transaction != null
            && transaction.defers()
            && transaction.add(methods, key, Action.EVICT, null);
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

  void clear(boolean atOnce, @Nullable CacheTransaction transaction) {
    boolean deferred = transaction != null && transaction.defers() && transaction.clear(methods);
    if (atOnce || !deferred || cache.writer != null) {
      try {
        cache.ensureOpen().bulkWrites.removeAll(/* throughWriter= */ true);
      } catch (StoreUnavailableException e) {
        throw unlessWriterMissedIt(cache.errors.aboutCache("not every key was deleted."), e);
      }
    }
  }

  void dropOutdated(@Nullable Object key) {
    if (key == null) {
      cache.ensureOpen().bulkWrites.removeAll(/* throughWriter= */ false);
    } else {
      cache.ensureOpen().writes.drop(key);
    }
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
      Write<Object> put = change.getValue().put();
      if (put != null) {
        switch (change.getValue().action()) {
          case LOAD -> attempt(() -> methods.loads.fill(key, put, began));
          case PUT -> attempt(() -> store(key, null, put.watching(began)));
          case EVICT -> {}
        }
      }
    }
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
          || !transaction.add(methods, key, Action.EVICT, null)) {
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
      methods.report(e);
    }
  }
}
