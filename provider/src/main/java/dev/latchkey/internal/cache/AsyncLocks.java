package dev.latchkey.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.function.Function.identity;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A cache's locks for callers that must not block.
 *
 * <p>Waiting for a lock takes a thread, so the callers for one key form a line here, and only its
 * head waits in the store. That thread is none of the bounded ones of {@link AsyncCalls}, which the
 * holder may need in order to unlock.
 */
public final class AsyncLocks<K, V> {
  /** For each key, what completes when all its callers so far have stopped waiting. */
  private final Map<K, CompletableFuture<Boolean>> lastInLine = new ConcurrentHashMap<>();

  private final LatchkeyCache<K, V> cache;
  private final CacheRuntime<K, V> runtime;

  /** Serves that cache, which must be Latchkey's. */
  @SuppressWarnings("unchecked") // A cache unwraps to itself, so its types stay the same.
  public AsyncLocks(Cache<K, V> cache) {
    this.cache = cache.unwrap(LatchkeyCache.class);
    this.runtime = this.cache.runtime;
  }

  /**
   * Does what {@code LockingCache.lock} does. The caller must end the lock, and must not cancel the
   * future.
   */
  public CompletableFuture<LockedEntry<K, V>> lock(K key, Duration lease, Duration maxWait) {
    if (maxWait.isZero()) {
      return withoutBlocking(() -> lockOnThisThread(key, lease, maxWait));
    }
    long start = System.nanoTime();
    var served = new CompletableFuture<Boolean>();
    CompletableFuture<Boolean> ahead = joinLine(key, served);
    Supplier<@Nullable LockedEntry<K, V>> attempt =
        () ->
            left(maxWait, start).isZero()
                ? lockOnThisThread(key, lease, Duration.ZERO)
                : cache.tryLock(key, lease);
    CompletableFuture<@Nullable LockedEntry<K, V>> first =
        ahead == null
            ? withoutBlocking(attempt)
            : ahead
                .copy()
                .completeOnTimeout(false, NANOSECONDS.convert(maxWait), NANOSECONDS)
                .<@Nullable LockedEntry<K, V>>thenCompose(turn -> runtime.async.offload(attempt));
    return first
        .thenCompose(
            entry ->
                entry != null ? completedFuture(entry) : await(key, lease, left(maxWait, start)))
        .whenComplete((entry, failure) -> served.complete(true));
  }

  /** Locks as a blocking caller does that cannot throw {@link InterruptedException}. */
  public LockedEntry<K, V> lockOnThisThread(K key, Duration lease, Duration maxWait) {
    try {
      return cache.lock(key, lease, maxWait);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CacheException(
          runtime.errors.about(key) + " was not locked, since the thread was interrupted.", e);
    }
  }

  /**
   * Leaves a lock to end after a positive delay, which the caller does not wait for. Its renewals
   * stop even if the store cannot be told.
   */
  public void unlockAfter(K key, LockHandle handle, Duration delay) {
    runtime.ensureOpen().locks.unlockAfter(key, handle, NANOSECONDS.convert(delay));
  }

  /** Makes a call that waits for no lock: at once if it cannot wait at all, or else elsewhere. */
  public <T extends @Nullable Object> CompletableFuture<T> withoutBlocking(Supplier<T> call) {
    return runtime.async.write(call);
  }

  /** Returns a key that later changes to the given one do not reach. */
  public K snapshot(K key) {
    try {
      return runtime.store.reads().detachKey(key);
    } catch (CacheException uncopyable) {
      return key; // If the store cannot lock it either, it will say why.
    }
  }

  /** Returns what to wait for, if anything. A caller that gives up passes on no turn of its own. */
  private @Nullable CompletableFuture<Boolean> joinLine(K key, CompletableFuture<Boolean> served) {
    var before = new CompletableFuture<CompletableFuture<Boolean>>();
    CompletableFuture<Boolean> line = before.thenCompose(identity()).thenCompose(turn -> served);
    CompletableFuture<Boolean> ahead = lastInLine.put(key, line);
    before.complete(ahead == null ? completedFuture(true) : ahead);
    var unused = line.thenRun(() -> lastInLine.remove(key, line));
    return ahead;
  }

  private CompletableFuture<LockedEntry<K, V>> await(K key, Duration lease, Duration maxWait) {
    CompletableFuture<LockedEntry<K, V>> granted = runtime.async.newFuture();
    runtime.threads.execute(
        () -> {
          try {
            LockedEntry<K, V> entry = lockOnThisThread(key, lease, maxWait);
            if (!granted.complete(entry)) {
              entry.close();
            }
          } catch (Throwable e) {
            granted.completeExceptionally(e);
          }
        });
    return granted;
  }

  private static Duration left(Duration maxWait, long startNanoTime) {
    Duration left = maxWait.minusNanos(System.nanoTime() - startNanoTime);
    return left.isNegative() ? Duration.ZERO : left;
  }
}
