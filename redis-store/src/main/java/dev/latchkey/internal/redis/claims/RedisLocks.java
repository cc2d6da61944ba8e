package dev.latchkey.internal.redis.claims;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.StoredEntry;
import javax.cache.CacheException;

/**
 * Locks. A grant or a renewal counts only once the replicas have it, or a failover could give the
 * key to a second holder. An unlock does not wait: if it is lost, the lease ends the lock.
 */
final class RedisLocks<K, V> {
  /** A shorter wait for the replicas is no worse than any other delay of a reply. */
  private static final long NOTICEABLE_WAIT_NANOS = MILLISECONDS.toNanos(100);

  private final CacheScripts<K, V> scripts;
  private final RedisWaits<V> waits;
  private final EndedLocks endedLocks;

  RedisLocks(CacheScripts<K, V> scripts, RedisWaits<V> waits, EndedLocks endedLocks) {
    this.scripts = scripts;
    this.waits = waits;
    this.endedLocks = endedLocks;
  }

  LockResult<V> lock(K key, long lease, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    EncodedKey encoded = scripts.encoding.encode(key);
    scripts.keyspace.ensureLocksAreSafe(encoded.partition);
    long start = System.nanoTime();
    KeyReply<V> reply = requestLock(encoded, lease, maxWait, onlyIfPresent, /* checked= */ 0);
    while (reply.status() == Status.DONE && unlockIfUnreadable(key, reply)) {
      long checked = -requireNonNull(reply.found()).version();
      reply = requestLock(encoded, lease, RedisWaits.left(maxWait, start), onlyIfPresent, checked);
    }
    return switch (reply.status()) {
      case DONE -> handOut(key, encoded, lease, reply);
      case LOCKED -> new LockResult.LockRefusal<>(reply.remainingLease());
      default -> new LockResult.NothingToLock<>();
    };
  }

  boolean renew(K key, long token, long lease) {
    EncodedKey encoded = scripts.encoding.encode(key);
    KeyReply<V> reply = scripts.renew(encoded, token, lease);
    return reply.status() == Status.DONE && replicate(encoded, token, lease, reply);
  }

  boolean unlock(K key, long token, long lifetime) {
    EncodedKey encoded = scripts.encoding.encode(key);
    if (endedLocks.contains(encoded, token)) {
      return false;
    }
    KeyReply<V> reply =
        waits.pastHolds(encoded, token, owner -> scripts.unlock(encoded, token, lifetime, owner));
    endedLocks.note(encoded, token, reply);
    if (lifetime != Expiry.KEEP) {
      scripts.failover.afterChange(encoded, token, reply);
    }
    return reply.status() == Status.DONE;
  }

  private KeyReply<V> requestLock(
      EncodedKey key, long lease, long maxWait, boolean onlyIfPresent, long checked)
      throws InterruptedException {
    return waits.pastLocks(
        key,
        maxWait,
        owner ->
            scripts.lock(key, lease, onlyIfPresent, /* willWait= */ maxWait > 0, checked, owner));
  }

  /** In doubt the lock is given back, since nobody gets its handle. */
  private LockResult<V> handOut(K key, EncodedKey encoded, long lease, KeyReply<V> grant) {
    long token = grant.version();
    try {
      if (replicate(encoded, token, lease, grant)) {
        return new LockResult.LockGrant<>(token, grant.found());
      }
    } catch (StoreUnavailableException unknown) {
      try {
        unlock(key, token, Expiry.KEEP);
      } catch (CacheException | IllegalStateException leftToLapse) {
        unknown.addSuppressed(leftToLapse);
      }
      throw unknown;
    }
    throw new StoreUnavailableException(
        scripts.keyspace.errors.about(key)
            + " was not locked: the lock ended before Redis's replicas had confirmed it. The"
            + " request was not carried out.",
        /* cause= */ null);
  }

  /**
   * Waits until the replicas have a new lease, and returns whether the lock is still there. A long
   * wait is followed by a renewal, or all who were granted the lock meanwhile would have it at
   * once.
   */
  private boolean replicate(EncodedKey key, long token, long lease, KeyReply<V> reply) {
    long start = System.nanoTime();
    reply.receipt().awaitReplicas();
    if (System.nanoTime() - start < Math.max(NOTICEABLE_WAIT_NANOS, lease / 4)) {
      return true;
    }
    KeyReply<V> renewal = scripts.renew(key, token, lease);
    if (renewal.status() != Status.DONE) {
      return false;
    }
    renewal.receipt().awaitReplicas();
    return true;
  }

  /** Gives back a lock on an entry that should have counted as absent, and says whether it did. */
  private boolean unlockIfUnreadable(K key, KeyReply<V> grant) {
    StoredEntry<V> found = grant.found();
    boolean readable = false;
    try {
      readable = found == null || !scripts.evictable || found.value().isReadable();
    } finally {
      if (!readable) {
        unlock(key, grant.version(), Expiry.KEEP);
      }
    }
    return !readable;
  }
}
