package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.cache.Stampedes.Stampede;
import dev.latchkey.internal.cache.Stampedes.Unstored;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One miss of {@code getAsync}: a load as in {@link CacheLoads}, in steps between which no thread
 * waits. Its hold belongs to no thread, and any write cancels it, since the writer may be the very
 * event loop that the load needs.
 *
 * <p>A miss that finds the key busy waits behind its stampede's leader. If there is none in this
 * JVM it becomes that, and looks again after growing pauses.
 */
final class AsyncLoad<K, V> {
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(1);
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(50);

  private final CacheRuntime<K, V> cache;
  private final K key;
  private final Function<? super K, ? extends CompletionStage<? extends V>> loader;
  private final View<V> view;
  private final Stampede<V> stampede;
  private final CompletableFuture<@Nullable StoredEntry<V>> result;

  /** Completes when this miss is in nobody's way any more. */
  private final CompletableFuture<@Nullable Void> through = new CompletableFuture<>();

  /** Whoever sets this ends the hold: the loader's result, or the busy timeout. */
  private final AtomicBoolean ending = new AtomicBoolean();

  private final long start = System.nanoTime();
  private long pause = FIRST_PAUSE_NANOS;

  private AsyncLoad(
      CacheRuntime<K, V> cache,
      K key,
      Function<? super K, ? extends CompletionStage<? extends V>> loader,
      View<V> view) {
    this.cache = cache;
    this.key = key;
    this.loader = loader;
    this.view = view;
    this.stampede = cache.loads.stampedes.join(key);
    this.result = cache.async.newFuture();
  }

  /**
   * Reads the key, and loads it on a miss or if it is due. The caller gets a copy of the future, so
   * that cancelling it cannot leave a claim without its reload.
   */
  @SuppressWarnings("unchecked") // See CacheRefreshes.lookUp.
  static <K, V> CompletableFuture<@Nullable V> get(
      CacheRuntime<K, V> cache,
      K key,
      Function<? super K, ? extends CompletionStage<? extends V>> loader,
      View<V> view) {
    return cache
        .async
        .<@Nullable Object>read(() -> cache.refreshes.lookUp(key, view))
        .thenCompose(
            found -> {
              if (found == null) {
                return missed(cache, key, loader, view);
              }
              return found instanceof Reload
                  ? ((Reload<K, V>) found).runAsync(loader)
                  : CompletableFuture.<@Nullable V>completedFuture((V) found);
            })
        .copy();
  }

  /** Loads a key that was just missed. Cancelling the future leaves the load running. */
  static <K, V> CompletableFuture<@Nullable V> missed(
      CacheRuntime<K, V> cache,
      K key,
      Function<? super K, ? extends CompletionStage<? extends V>> loader,
      View<V> view) {
    return new AsyncLoad<>(cache, key, loader, view).run();
  }

  private CompletableFuture<@Nullable V> run() {
    var unused =
        result.whenComplete(
            (entry, failure) -> {
              through.complete(null);
              cache.loads.stampedes.leave(key, stampede);
            });
    tryToHold();
    return result.thenApply(CacheReads::valueOf);
  }

  private void tryToHold() {
    then(
        cache.async.<@Nullable Hold<K, V>>read(
            () ->
                cache
                    .store
                    .claims()
                    .hold(
                        key,
                        Intent.LOAD_ASYNC,
                        /* token= */ 0,
                        /* withValue= */ true,
                        /* maxWait= */ 0)),
        hold -> {
          if (hold == null) {
            waitForOthers();
          } else {
            load(cache.loads.new Miss(key, stampede, hold, /* watch= */ null));
          }
        });
  }

  private void waitForOthers() {
    if (System.nanoTime() - start > cache.holds.busyTimeout) {
      throw cache.errors.busy(key);
    }
    var leader =
        requireNonNull(
            stampede.leader.updateAndGet(
                other -> other == null || other.isDone() ? through : other));
    if (leader != through) {
      // Through another thread, since a long line of waiters would otherwise overflow one stack.
      var unused = leader.thenRunAsync(this::lookAgain, cache.waiters);
    } else {
      var unused = cache.threads.schedule(this::lookAgain, pause);
      pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
    }
  }

  /** Reads before it holds, so that the waiters of one load do not take turns. */
  private void lookAgain() {
    then(
        cache.async.<@Nullable StoredEntry<V>>read(
            () -> cache.store.reads().read(key, Expiry.KEEP, /* knownVersion= */ 0)),
        entry -> {
          Unstored<V> shared = stampede.result;
          if (entry != null || shared != null) {
            result.complete(entry != null ? entry : requireNonNull(shared).get());
          } else {
            tryToHold();
          }
        });
  }

  private void load(CacheLoads<K, V>.Miss miss) {
    if (miss.isAnswered()) {
      end(miss, miss::answer);
      return;
    }
    stampede.leader.set(through);
    CompletableFuture<V> loaded = new CompletableFuture<>();
    try {
      var unused =
          requireNonNull(loader.apply(key), "The loader returned null in place of a future.")
              .whenComplete(
                  (value, failure) -> {
                    var unusedToo =
                        failure == null
                            ? loaded.complete(value)
                            : loaded.completeExceptionally(failure);
                  });
    } catch (Throwable e) {
      loaded.completeExceptionally(e);
    }
    Future<?> timeout =
        loaded.isDone()
            ? loaded
            : cache.threads.schedule(() -> giveUpHold(miss), cache.holds.busyTimeout);
    var unused =
        loaded.whenComplete(
            (value, failure) -> {
              timeout.cancel(/* mayInterruptIfRunning= */ false);
              if (failure == null) {
                succeed(miss, value);
              } else {
                fail(miss, Futures.unwrap(failure));
              }
            });
  }

  /** Packs at once, since whoever completed the loader's future may go on to change the value. */
  private void succeed(CacheLoads<K, V>.Miss miss, @Nullable V value) {
    Write<V> put;
    try {
      put = cache.loads.putting(key, value, view);
    } catch (RuntimeException | Error e) {
      giveUpHold(miss);
      result.completeExceptionally(e);
      return;
    }
    boolean inTime =
        end(
            miss,
            () -> {
              try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
                  var hold = miss.hold) {
                return miss.complete(put, scope);
              }
            });
    if (!inTime) {
      result.complete(put == null ? null : CacheLoads.unstored(put));
    }
  }

  /** The others share a checked exception too, which a synchronous one among them cannot throw. */
  private void fail(CacheLoads<K, V>.Miss miss, Throwable failure) {
    RuntimeException unchecked =
        failure instanceof RuntimeException e ? e : new CompletionException(failure);
    boolean inTime =
        end(
            miss,
            () -> {
              miss.fail(unchecked);
              throw unchecked;
            });
    if (!inTime) {
      result.completeExceptionally(failure);
    }
  }

  /** Takes the last step and ends the hold, unless the hold has been given up. */
  private boolean end(CacheLoads<K, V>.Miss miss, Supplier<@Nullable StoredEntry<V>> lastStep) {
    if (ending.getAndSet(true)) {
      return false;
    }
    then(
        cache.async.<@Nullable StoredEntry<V>>write(
            () -> {
              try (var hold = miss.hold) {
                return lastStep.get();
              }
            }),
        result::complete);
    return true;
  }

  /** A future that never completes must not keep its key busy for good. */
  private void giveUpHold(CacheLoads<K, V>.Miss miss) {
    if (!ending.getAndSet(true)) {
      var unused =
          cache.async.write(
              () -> {
                miss.hold.close();
                return through.complete(null);
              });
    }
  }

  /** Goes on with the step's result. Any failure on the way is the caller's. */
  private <T extends @Nullable Object> void then(CompletableFuture<T> step, Consumer<T> next) {
    var unused =
        step.thenAccept(next)
            .whenComplete(
                (none, failure) -> {
                  if (failure != null) {
                    result.completeExceptionally(Futures.unwrap(failure));
                  }
                });
  }
}
