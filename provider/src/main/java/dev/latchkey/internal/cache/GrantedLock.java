package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockResult.LockGrant;
import dev.latchkey.store.LockStatus;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** A lock in the hands of its holder. */
final class GrantedLock<K, V> implements LockedEntry<K, V> {
  private static final System.Logger LOG = System.getLogger(GrantedLock.class.getName());

  private final CacheRuntime<K, V> cache;
  private final K key;
  private final @Nullable V value;
  private final long version;
  private final LockHandle handle;
  private final long lease;
  private final LockStatus status;
  private volatile @Nullable CompletableFuture<Void> alive;

  GrantedLock(CacheRuntime<K, V> cache, K key, @Nullable V value, LockGrant<V> grant, long lease) {
    this.cache = cache;
    this.key = key;
    this.value = value;
    this.version = grant.entry() == null ? 0 : grant.entry().version();
    this.handle = new LockHandle(grant.token());
    this.lease = lease;
    this.status = grant.status();
  }

  /** Closes each of the locks, with one warning for all that had lapsed. */
  static <K, V> void closeAll(Collection<GrantedLock<K, V>> locks) {
    FailureCollector failures = new FailureCollector();
    locks.forEach(lock -> failures.attempt(lock::unlock));
    List<GrantedLock<K, V>> lapsed = locks.stream().filter(GrantedLock::hasLapsed).toList();
    if (!lapsed.isEmpty()) {
      lapsed
          .get(0)
          .warnOfLapse(lapsed.size() == 1 ? "" : ", like " + (lapsed.size() - 1) + " more,");
    }
    failures.throwFirst();
  }

  @Override
  public K key() {
    return key;
  }

  @Override
  public @Nullable V value() {
    return value;
  }

  @Override
  public long version() {
    return version;
  }

  @Override
  public LockHandle handle() {
    return handle;
  }

  @Override
  public CompletableFuture<Void> keepAlive() {
    CompletableFuture<Void> future = alive;
    if (future == null || future.isCancelled()) {
      future = cache.ensureOpen().keepAlives.start(key, handle.fencingToken(), lease, status);
      alive = future;
    }
    return future;
  }

  @Override
  public void close() {
    unlock();
    if (hasLapsed()) {
      warnOfLapse("");
    }
  }

  /** Leaves out the value, which must not reach a log. */
  @Override
  public String toString() {
    return "LockedEntry[" + key + "]";
  }

  private void unlock() {
    try {
      if (!status.hasEnded() && !cache.isClosed()) {
        cache.locks.tryUnlock(key, handle.fencingToken(), Expiry.KEEP);
      }
    } catch (CacheException e) {
      if (!status.hasLapsed() && !wasGivenUp()) {
        throw e;
      }
    } finally {
      // Also after a failure, or a lock that nobody uses any more would be renewed for good.
      cache.keepAlives.giveUp(key, handle.fencingToken());
    }
  }

  private boolean hasLapsed() {
    return status.hasLapsed() && !cache.isClosed();
  }

  private boolean wasGivenUp() {
    CompletableFuture<Void> future = alive;
    return future != null && future.isCompletedExceptionally() && !future.isCancelled();
  }

  private void warnOfLapse(String others) {
    LOG.log(
        WARNING,
        cache.errors.about(key)
            + others
            + " was closed after its lease had lapsed, so another holder may have had it"
            + " meanwhile. "
            + (alive == null
                ? "Take a longer lease, or call keepAlive."
                : "Its renewals had stopped or came too late. Take a lease that outlasts this JVM's"
                    + " pauses and the store's outages."));
  }
}
