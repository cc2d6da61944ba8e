package dev.latchkey.internal.redis.claims;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.claims.LockLines.LockAnswer;
import dev.latchkey.internal.redis.claims.OwnLocks.OwnLock;
import dev.latchkey.internal.redis.claims.OwnLocks.Term;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.internal.redis.script.LockScripts;
import dev.latchkey.internal.redis.script.LockScripts.LockPage;
import dev.latchkey.internal.redis.script.LockScripts.LockRequest;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.StoredEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Locks. A grant or a renewal counts only once the replicas have it, or a failover could give the
 * key to a second holder. An unlock does not wait: if it is lost, the lease ends the lock.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class RedisLocks<K, V> {
  /** A shorter wait for the replicas is no worse than any other delay of a reply. */
  private static final long NOTICEABLE_WAIT_NANOS = MILLISECONDS.toNanos(100);

  /** Whatever ends a lock by its token tells this. */
  public final OwnLocks ownLocks = new OwnLocks();

  private final ThrottledLog unlisted = new ThrottledLog(RedisLocks.class, WARNING);
  private final CacheScripts<K, V> scripts;
  private final RedisWaits<V> waits;
  private final LockLines<V> lines;
  private final LockRenewer renewer;
  private final LockOwners owners;

  /** Sends nothing yet. */
  public RedisLocks(
      CacheScripts<K, V> scripts,
      RedisWaits<V> waits,
      LockRenewer renewer,
      LockOwners owners,
      StoreObserver<K, V> observer) {
    this.scripts = scripts;
    this.waits = waits;
    this.lines = new LockLines<>(scripts, waits, observer);
    this.renewer = renewer;
    this.owners = owners;
  }

  LockResult<V> lock(K key, long lease, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    EncodedKey encoded = scripts.encoding.encode(key);
    scripts.keyspace.ensureLocksAreSafe(encoded.partition);
    String holder = owners.describe(LockOwners.currentThread());
    long start = System.nanoTime();
    for (long checked = 0, left = maxWait; ; left = RedisWaits.left(maxWait, start)) {
      LockAnswer<V> answer =
          lines.request(new LockRequest(encoded, lease, onlyIfPresent, holder, checked), left);
      KeyReply<V> reply = answer.reply();
      if (reply.status() == Status.LOCKED) {
        return new LockResult.LockRefusal<>(reply.remainingLease());
      } else if (reply.status() != Status.DONE) {
        scripts.failover.afterUnmet(encoded, reply);
        return new LockResult.NothingToLock<>();
      } else if (!unlockIfUnreadable(key, reply)) {
        return handOut(key, encoded, answer.term(), reply);
      }
      checked = -requireNonNull(reply.found()).version();
    }
  }

  List<List<K>> inLockOrder(List<K> keys) {
    return keys.stream()
        .map(key -> Map.entry(scripts.encoding.encode(key), key))
        .sorted(Map.Entry.comparingByKey(EncodedKey.BY_BYTES))
        .map(each -> List.of(each.getValue()))
        .toList();
  }

  boolean renew(K key, long token, long lease) {
    EncodedKey encoded = scripts.encoding.encode(key);
    long start = System.nanoTime();
    return sendRenewal(encoded, token, lease).await() && renewIfLate(encoded, token, lease, start);
  }

  boolean unlockAfter(K key, long token, long delay) {
    EncodedKey encoded = scripts.encoding.encode(key);
    KeyReply<V> reply = scripts.locks.unlockAfter(encoded, token, delay);
    ownLocks.note(encoded, token, reply);
    return reply.status() == Status.DONE;
  }

  CompletableFuture<Boolean> renewAsync(K key, long token, long lease) {
    EncodedKey encoded = scripts.encoding.encode(key);
    return renewer.submit(encoded.partition.slot, () -> sendRenewal(encoded, token, lease));
  }

  /** Only logs a lock whose key cannot be decoded here, since no call from here can meet it. */
  List<LockInfo<K>> list(int max) {
    Map<EncodedKey, LockInfo<K>> found = new HashMap<>();
    for (PartitionKeys partition : scripts.keyspace.partitions) {
      String cursor = LockScripts.FIRST_CURSOR;
      for (boolean more = true; more && found.size() < max; ) {
        LockPage page = scripts.locks.list(partition, cursor);
        for (LockInfo<EncodedKey> lock : page.locks()) {
          K key = found.size() < max ? keyOf(lock) : null;
          if (key != null) {
            found.put(
                lock.key(),
                new LockInfo<>(
                    key, lock.fencingToken(), lock.owner(), lock.since(), lock.remainingLease()));
          }
        }
        cursor = page.cursor();
        more = !cursor.equals(LockScripts.FIRST_CURSOR);
      }
    }
    return List.copyOf(found.values());
  }

  boolean unlock(K key, long token, long lifetime) {
    EncodedKey encoded = scripts.encoding.encode(key);
    KeyReply<V> reply =
        waits.pastHolds(encoded, token, owner -> scripts.unlock(encoded, token, lifetime, owner));
    ownLocks.note(encoded, token, reply);
    if (lifetime != Expiry.KEEP) {
      scripts.failover.afterChange(encoded, token, reply);
    }
    return reply.status() == Status.DONE;
  }

  private @Nullable K keyOf(LockInfo<EncodedKey> lock) {
    K key = scripts.encoding.decodeQuietly(lock.key());
    if (key == null) {
      unlisted.log(
          scripts.keyspace.errors.aboutCache(
              ("the lock with token %d, of %s, is not listed, since this JVM cannot decode its key."
                      + " List or break it in a JVM that has the owner's classes and settings.")
                  .formatted(lock.fencingToken(), lock.owner())));
    }
    return key;
  }

  /** In doubt the lock is given back, since nobody gets its handle. */
  private LockResult<V> handOut(K key, EncodedKey encoded, Term term, KeyReply<V> grant) {
    long token = grant.version();
    OwnLock lock = new OwnLock(term);
    ownLocks.add(encoded, token, lock);
    try {
      grant.receipt().awaitReplicas();
      if (renewIfLate(encoded, token, term.span(), term.askedAt())) {
        return new LockResult.LockGrant<>(token, grant.found(), lock);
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
   * Follows a long wait for the replicas with a renewal, or all who were granted the lock meanwhile
   * would have it at once. Returns whether the lock is still there.
   */
  private boolean renewIfLate(EncodedKey key, long token, long lease, long askedAt) {
    return System.nanoTime() - askedAt < Math.max(NOTICEABLE_WAIT_NANOS, lease / 4)
        || sendRenewal(key, token, lease).await();
  }

  /** The reply says whether the token held the lock, once the replicas have the new lease. */
  private PendingReply<Boolean> sendRenewal(EncodedKey key, long token, long lease) {
    OwnLock lock = ownLocks.find(key, token);
    Term term = lock.askFor(lease);
    return scripts
        .locks
        .renew(key, token, lease)
        .map(
            reply -> {
              if (reply.status() != Status.DONE) {
                return false;
              }
              reply.receipt().awaitReplicas();
              lock.confirm(term);
              return true;
            });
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
