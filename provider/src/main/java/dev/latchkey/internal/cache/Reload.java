package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.store.Packed;
import dev.latchkey.store.RefreshClaim;
import dev.latchkey.store.Watch;
import dev.latchkey.store.Write;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * One reload of an entry that is due, from its claim until it has stored a value or backed off.
 *
 * <p>It is a load with a {@link Watch}, as a ticket is, that replaces one version. So it holds
 * nothing, and any change of the key meanwhile wins. The claim only keeps other reloads from
 * starting. It is renewed until the busy timeout, so neither a dead JVM nor a loader that hangs
 * keeps it for good, and a result that comes after that is as good as any other.
 */
final class Reload<K, V> {
  private static final int RENEWALS_PER_LEASE = 3;

  final K key;
  final Watch watch;
  private final CacheRuntime<K, V> cache;

  /** The loader may change the caller's own key. */
  final K storedKey;

  private final long version;
  private final @Nullable Packed<V> old;
  private final View<V> view;

  /** Null once it has ended. */
  @GuardedBy("this")
  private @Nullable RefreshClaim claim;

  @GuardedBy("this")
  private @Nullable Future<?> renewal;

  /** The requests about the claim, which nobody waits for, and which must keep their order. */
  @GuardedBy("this")
  private CompletableFuture<?> requests = completedFuture(null);

  Reload(CacheRuntime<K, V> cache, K key, long version, @Nullable Packed<V> old, View<V> view) {
    this.cache = cache;
    this.key = key;
    this.storedKey = cache.store.reads().detachKey(key);
    this.version = version;
    this.old = old;
    this.view = view;
    this.watch = cache.store.claims().watch(key);
  }

  /** Takes over a claim that lasts for that lease. */
  synchronized Reload<K, V> begin(RefreshClaim granted, long lease) {
    claim = granted;
    renewLater(lease);
    return this;
  }

  static <K, V> Set<K> keysOf(List<Reload<K, V>> reloads) {
    Set<K> keys = new LinkedHashSet<>();
    reloads.forEach(reload -> keys.add(reload.key));
    return Collections.unmodifiableSet(keys);
  }

  /** Throws the failures that no old value makes up for: errors, and those of a listener. */
  static void throwUnlessTolerated(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    } else if (failure instanceof CacheEntryListenerException ofListener) {
      throw ofListener;
    }
  }

  V oldValue() {
    return requireNonNull(old).unpack();
  }

  /** Runs a caller's loader, and returns what the caller gets. */
  @Nullable V run(Function<? super K, ? extends @Nullable V> loader) {
    V loaded;
    try {
      loaded = loader.apply(key);
    } catch (Throwable e) {
      return answerFailure(e);
    }
    return answer(loaded);
  }

  /** Does the same without waiting. It packs at once, for the reason that an async load does. */
  CompletableFuture<@Nullable V> runAsync(
      Function<? super K, ? extends CompletionStage<? extends V>> loader) {
    CompletableFuture<Write<V>> loaded =
        completedFuture(key).thenCompose(same -> loader.apply(key).thenApply(this::writing));
    return Futures.<Write<V>, @Nullable V>handleCompose(
        loaded,
        (write, failure) ->
            write != null
                ? cache.async.<@Nullable V>write(() -> answerWith(write))
                : CompletableFuture.<@Nullable V>completedFuture(
                    answerFailure(requireNonNull(failure))));
  }

  /** Stores what a caller's loader gave, and returns what the caller gets. */
  @Nullable V answer(@Nullable V loaded) {
    Write<V> write;
    try {
      write = writing(loaded);
    } catch (RuntimeException | Error e) {
      return answerFailure(e);
    }
    return answerWith(write);
  }

  /** Returns the write that replaces the entry with that value, or with null removes it. */
  Write<V> writing(@Nullable V value) {
    Write<V> write = value == null ? Write.delete() : cache.writes.putting(storedKey, value, view);
    return write.ifVersion(version);
  }

  /**
   * Makes a write from {@link #writing}, and ends the claim.
   *
   * @param since when the loader's view of the database dates from
   * @return false if the key has changed or is claimed
   */
  boolean commit(Write<V> write, Watch since) {
    boolean stored = false;
    try {
      stored = cache.ensureOpen().loads.complete(storedKey, write, since);
    } catch (CacheEntryListenerException e) {
      stored = true; // A listener has heard of it.
      throw e;
    } catch (RuntimeException e) {
      cache.refreshes.failed(e);
      throw e;
    } finally {
      if (stored) {
        takeClaim();
      } else {
        backOff();
      }
    }
    return stored;
  }

  /** Counts and logs a failure, and backs off, unless this reload has ended already. */
  void fail(Throwable failure) {
    if (backOff()) {
      cache.refreshes.failed(failure);
    }
  }

  /** Ends the claim so that a later read tries again. Returns false if it had ended already. */
  synchronized boolean backOff() {
    RefreshClaim ended = takeClaim();
    if (ended != null) {
      postpone(ended, cache.refreshes.backOff(ended.earlierTries()));
    }
    return ended != null;
  }

  private @Nullable V answerWith(Write<V> write) {
    try {
      commit(write, watch);
    } catch (RuntimeException e) {
      throwUnlessTolerated(e); // The caller has had a hit, and the store's trouble is not its own.
    }
    return write.value() == null ? null : write.value().unpack();
  }

  private V answerFailure(Throwable failure) {
    fail(failure);
    if (failure instanceof Error error) {
      throw error;
    }
    return oldValue();
  }

  private synchronized @Nullable RefreshClaim takeClaim() {
    RefreshClaim taken = claim;
    claim = null;
    if (renewal != null) {
      renewal.cancel(/* mayInterruptIfRunning= */ false);
    }
    return taken;
  }

  private synchronized void renewLater(long lease) {
    if (System.nanoTime() - watch.nanoTime() < cache.holds.busyTimeout - lease) {
      renewal = cache.threads.schedule(() -> renew(lease), lease / RENEWALS_PER_LEASE);
    }
  }

  private synchronized void renew(long lease) {
    if (claim != null && !cache.isClosed()) {
      postpone(claim, lease);
      renewLater(lease);
    }
  }

  /** If the request fails, the claim ends with its lease. */
  private synchronized void postpone(RefreshClaim own, long span) {
    requests =
        requests
            .handle((done, failure) -> true)
            .thenCompose(
                unused ->
                    cache.async.read(
                        () -> {
                          own.postpone(span);
                          return true;
                        }));
  }
}
