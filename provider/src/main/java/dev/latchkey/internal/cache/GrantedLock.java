package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockStatus;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** A lock in the hands of its holder. */
record GrantedLock<K, V>(
    K key,
    @Nullable V value,
    long version,
    LockHandle handle,
    long lease,
    LockStatus status,
    CacheRuntime<K, V> cache)
    implements LockedEntry<K, V> {
  private static final System.Logger LOG = System.getLogger(GrantedLock.class.getName());

  @Override
  public CompletableFuture<Void> keepAlive() {
    return cache.ensureOpen().keepAlives.start(key, handle.fencingToken(), lease, status);
  }

  @Override
  public void close() {
    if (cache.isClosed()) {
      return;
    }
    try {
      if (!status.hasEnded()) {
        cache.locks.tryUnlock(key, handle.fencingToken(), Expiry.KEEP);
      }
    } catch (CacheException e) {
      if (!status.hasLapsed()) {
        throw e;
      }
    } finally {
      // Also after a failure, or a lock that nobody uses any more would be renewed for good.
      cache.keepAlives.giveUp(key, handle.fencingToken());
    }
    if (status.hasLapsed()) {
      LOG.log(
          WARNING,
          cache.errors.about(key)
              + " was closed after its lease had lapsed, so another holder may have had it"
              + " meanwhile. Take a longer lease, or call keepAlive.");
    }
  }

  /** Leaves out the value, which must not reach a log. */
  @Override
  public String toString() {
    return "LockedEntry[" + key + "]";
  }
}
