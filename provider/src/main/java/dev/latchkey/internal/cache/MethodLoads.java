package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.cache.CacheTransaction.Pending;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The lookups of a {@link MethodCache}, and how the results of its misses are stored. */
final class MethodLoads {
  private final MethodCache methods;
  private final CacheRuntime<Object, Object> cache;
  private final View<Object> view;

  MethodLoads(MethodCache methods, CacheRuntime<Object, Object> cache) {
    this.methods = methods;
    this.cache = cache;
    this.view = methods.view;
  }

  @Nullable Object get(Object key, @Nullable CacheTransaction transaction) {
    Object value = peek(key, transaction, /* mayReload= */ false);
    if (value != null || cache.readThrough == null) {
      return value;
    }
    return CacheReads.valueOf(loadMissed(key, transaction, cache.readThrough::load));
  }

  CompletableFuture<@Nullable Object> getAsync(Object key, @Nullable CacheTransaction transaction) {
    ConfiguredLoader<Object, Object> loader = cache.readThrough;
    if (loader == null || transaction != null) {
      return cache.async.<@Nullable Object>read(() -> get(key, transaction));
    }
    CompletableFuture<@Nullable Object> read =
        cache.async.<@Nullable Object>read(() -> peek(key, null, /* mayReload= */ false));
    return read.<@Nullable Object>thenCompose(
        hit ->
            hit != null
                ? read
                : cache.async.<@Nullable Object>offload(
                    () -> CacheReads.valueOf(loadMissed(key, null, loader::load))));
  }

  @Nullable Object lookUp(Object key, @Nullable CacheTransaction transaction) {
    return cache.readThrough != null
        ? get(key, transaction)
        : peek(key, transaction, /* mayReload= */ true);
  }

  CompletableFuture<@Nullable Object> lookUpAsync(
      Object key, @Nullable CacheTransaction transaction) {
    return cache.readThrough != null
        ? getAsync(key, transaction)
        : cache.async.<@Nullable Object>read(() -> lookUp(key, transaction));
  }

  LoadTicket<Object> beginLoad(Object key, @Nullable CacheTransaction transaction) {
    return transaction == null
        ? ticket(key, cache.store.claims().watch(key), null)
        : beginLoad(key, System.nanoTime(), transaction);
  }

  LoadTicket<Object> beginLoad(
      Object key, long beganNanoTime, @Nullable CacheTransaction transaction) {
    return ticket(key, Watch.since(beganNanoTime), transaction);
  }

  @Nullable Object load(
      Object key,
      @Nullable CacheTransaction transaction,
      Callable<@Nullable Object> method,
      Consumer<RuntimeException> onFailure)
      throws Exception {
    Object found;
    try {
      found = peek(key, transaction, /* mayReload= */ true);
    } catch (RuntimeException e) {
      onFailure.accept(e);
      return method.call();
    }
    if (found instanceof MethodReload reload) {
      return reload.around(method, onFailure);
    }
    return found != null ? found : loadMissed(key, transaction, method, onFailure);
  }

  private @Nullable Object loadMissed(
      Object key,
      @Nullable CacheTransaction transaction,
      Callable<@Nullable Object> method,
      Consumer<RuntimeException> onFailure)
      throws Exception {
    List<@Nullable Object> result = new ArrayList<>(0);
    try {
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

  CompletableFuture<@Nullable Object> loadAsync(
      Object key,
      @Nullable CacheTransaction transaction,
      Supplier<? extends CompletionStage<?>> method,
      Consumer<RuntimeException> onFailure) {
    var call = new FutureMethod(method);
    return Futures.<@Nullable Object, @Nullable Object>handleCompose(
        peekForFuture(key, transaction),
        (found, failure) -> {
          if (found instanceof MethodReload reload) {
            return reload.around(call.runOnce(), onFailure);
          } else if (found != null) {
            return CompletableFuture.<@Nullable Object>completedFuture(found);
          }
          return call.answer(
              failure != null
                  ? CompletableFuture.failedFuture(failure)
                  : loadMissedAsync(key, transaction, call),
              onFailure);
        });
  }

  boolean fill(Object key, Write<Object> put, Watch watch) {
    long start = cache.statistics.start(CacheStatistics.PUT);
    boolean stored = cache.loads.complete(key, put, watch);
    if (stored) {
      countPut(start);
    }
    return stored;
  }

  private LoadTicket<Object> ticket(
      Object key, Watch watch, @Nullable CacheTransaction transaction) {
    return value -> {
      Write<Object> put = cache.ensureOpen().writes.putting(key, value, view);
      if (transaction != null && transaction.defers()) {
        return transaction.addLoad(methods, key, put, watch.nanoTime());
      }
      return fill(key, put, transaction == null ? watch : transaction.began);
    };
  }

  private static @Nullable Watch watchOf(@Nullable CacheTransaction transaction) {
    return transaction == null ? null : transaction.began;
  }

  /** Reads without loading. With {@code mayReload}, the answer may be a {@link MethodReload}. */
  @SuppressWarnings("unchecked") // A reload has its cache's types.
  private @Nullable Object peek(
      Object key, @Nullable CacheTransaction transaction, boolean mayReload) {
    requireNonNull(key, "key");
    Pending own = transaction == null ? null : transaction.find(methods, key);
    if (own != null) {
      return own.put() == null ? null : requireNonNull(own.put().value()).unpack();
    } else if (transaction != null && transaction.hasEvictedTags(methods)) {
      return peekPastEvictedTags(key, transaction);
    } else if (!mayReload) {
      return cache.ensureOpen().refreshes.get(key, view);
    }
    Object found = cache.ensureOpen().refreshes.lookUp(key, view);
    return found instanceof Reload
        ? new MethodReload(methods, cache, (Reload<Object, Object>) found, transaction)
        : found;
  }

  /** To a transaction, an entry is gone once it has evicted one of its tags. */
  private @Nullable Object peekPastEvictedTags(Object key, CacheTransaction transaction) {
    long start = cache.ensureOpen().statistics.start(CacheStatistics.GET);
    StoredEntry<Object> entry = cache.store.reads().read(key, Expiry.KEEP, /* knownVersion= */ 0);
    Set<String> tags = entry == null ? null : cache.store.tags().of(key, entry.version());
    boolean hit = tags != null && !transaction.hasEvictedAny(methods, tags);
    cache.statistics.lookedUp(hit, start);
    return hit ? cache.reads.accessed(key, requireNonNull(entry)).value().unpack() : null;
  }

  private @Nullable StoredEntry<Object> loadMissed(
      Object key,
      @Nullable CacheTransaction transaction,
      Function<Object, @Nullable Object> method) {
    if (transaction == null || !transaction.defers()) {
      return cache.loads.load(key, method, view, watchOf(transaction));
    }
    long began = System.nanoTime();
    Write<Object> put = cache.loads.putting(key, method.apply(key), view);
    if (put == null) {
      return null;
    }
    transaction.addLoad(methods, key, put, began);
    return CacheLoads.unstored(put);
  }

  /** In a transaction, the method must run on its thread, so the read is made here. */
  private CompletableFuture<@Nullable Object> peekForFuture(
      Object key, @Nullable CacheTransaction transaction) {
    Supplier<@Nullable Object> read = () -> peek(key, transaction, /* mayReload= */ true);
    return transaction == null
        ? cache.async.<@Nullable Object>read(read)
        : AsyncCalls.<@Nullable Object>inline(read);
  }

  private CompletableFuture<@Nullable Object> loadMissedAsync(
      Object key, @Nullable CacheTransaction transaction, FutureMethod method) {
    if (transaction == null) {
      return AsyncLoad.missed(cache, key, same -> method.load(), view)
          .whenComplete(
              (value, failure) -> {
                if (value != null && method.hasRun()) {
                  countPut(cache.statistics.start(CacheStatistics.PUT));
                }
              });
    }
    LoadTicket<Object> ticket = beginLoad(key, transaction);
    return method
        .load()
        .<@Nullable Object>thenCompose(
            value ->
                methods.withoutBlocking(
                    () -> value != null && ticket.complete(value) ? value : null))
        .toCompletableFuture();
  }

  /** A loader's value is no put, but JCache defines the annotations as a get and then a put. */
  void countPut(long start) {
    cache.statistics.changed(/* removed= */ false, 1, start);
  }
}
