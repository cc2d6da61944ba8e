package dev.latchkey.internal.redis.claims;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.internal.redis.script.PendingInvalidations;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Hold;
import dev.latchkey.store.HoldLostException;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Holds, and the way to {@link RedisLocks}. A hold is two round trips, with the user's code between
 * them.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class RedisClaims<K, V> implements StoreClaims<K, V> {
  private static final System.Logger LOG = System.getLogger(RedisClaims.class.getName());

  private final CacheScripts<K, V> scripts;
  private final CacheErrors errors;
  private final RedisWaits<V> waits;
  private final HoldRenewer renewer;
  private final OwnLocks ownLocks;
  private final RedisLocks<K, V> locks;

  /** Sends nothing yet. */
  public RedisClaims(
      CacheScripts<K, V> scripts,
      RedisWaits<V> waits,
      HoldRenewer renewer,
      RedisLocks<K, V> locks) {
    this.scripts = scripts;
    this.errors = scripts.keyspace.errors;
    this.waits = waits;
    this.renewer = renewer;
    this.ownLocks = locks.ownLocks;
    this.locks = locks;
  }

  @Override
  public @Nullable Hold<K, V> hold(
      K key, Intent intent, long token, boolean withValue, long maxWait) {
    EncodedKey encoded = scripts.encoding.encode(key);
    return PendingInvalidations.<@Nullable Hold<K, V>>orElse(
        () -> hold(key, encoded, intent, token, withValue, maxWait),
        () -> {
          if (token == 0) { // A locked entry is not evictable, and no writer has run yet.
            missed(encoded, intent == Intent.LOAD || intent == Intent.LOAD_ASYNC);
          }
        });
  }

  private @Nullable Hold<K, V> hold(
      K key, EncodedKey encoded, Intent intent, long token, boolean withValue, long maxWait) {
    // The caller of a write may go on to test a condition, to which an unreadable entry is absent.
    boolean fetchesValue = withValue || (scripts.evictable && intent == Intent.WRITE);
    long start = System.nanoTime();
    long checked = 0;
    while (true) {
      long id = renewer.nextId();
      long sent = checked;
      boolean inDoubt = scripts.failover.doubtsReads(encoded);
      KeyReply<V> reply =
          waits.pastHolds(
              encoded,
              token,
              RedisWaits.left(maxWait, start),
              owner ->
                  scripts.hold(
                      encoded, id, renewer.leaseNanos, intent, token, fetchesValue, sent, owner));
      if (reply.status() == Status.LOCK_LOST) {
        throw errors.lockLost(key);
      } else if (reply.status() == Status.BUSY) {
        return null;
      } else if (reply.status() == Status.UNREGISTERED) {
        scripts.keyClasses.register(encoded);
        continue;
      }
      // The hold has to be renewed while the replicas confirm it, and the user's code decodes.
      Hold<K, V> hold = null;
      try {
        renewer.add(id, scripts, encoded);
        if (inDoubt) {
          reply.receipt().confirmPrimary();
        }
        StoredEntry<V> found = reply.found();
        boolean isLoad = intent.holdKind(token != 0, found == null).isLoad();
        boolean evictable = scripts.evictable && token == 0 && reply.remainingLease() == 0;
        if (found != null && fetchesValue && evictable && isUnreadable(found, isLoad)) {
          checked = -found.version();
          continue;
        } else if (found != null && withValue && !evictable && readsAfterCommit(intent)) {
          scripts.encoding.ensureReadable(found);
        }
        hold = new RedisHold(encoded, id, isLoad, token, reply);
        return hold;
      } finally {
        if (hold == null) {
          // The caller gets nothing to close, and the key must not stay busy until the lease ends.
          renewer.remove(id);
          keep(encoded, id, /* lease= */ 0);
        }
      }
    }
  }

  @Override
  public LockResult<V> lock(K key, long lease, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    return locks.lock(key, lease, maxWait, onlyIfPresent);
  }

  @Override
  public boolean renew(K key, long token, long lease) {
    return locks.renew(key, token, lease);
  }

  @Override
  public boolean unlockAfter(K key, long token, long delay) {
    return locks.unlockAfter(key, token, delay);
  }

  @Override
  public CompletableFuture<Boolean> renewAsync(K key, long token, long lease) {
    return locks.renewAsync(key, token, lease);
  }

  @Override
  public List<List<K>> inLockOrder(List<K> keys) {
    return locks.inLockOrder(keys);
  }

  @Override
  public List<LockInfo<K>> locks(int max) {
    return locks.list(max);
  }

  @Override
  public boolean unlock(K key, long token, long lifetime) {
    return locks.unlock(key, token, lifetime);
  }

  /** Ends the holds. Locks stay, since their handles may be given to another manager. */
  public void close() {
    waits.close();
    try {
      renewer.releaseAll(scripts);
    } catch (CacheException e) {
      LOG.log(DEBUG, errors.aboutCache("holds are left to lapse."), e);
    }
  }

  /** A write must be able to replace even a value that takes too much memory to decode. */
  private static boolean isUnreadable(StoredEntry<?> entry, boolean isLoad) {
    try {
      return !entry.value().isReadable();
    } catch (OutOfMemoryError e) {
      if (isLoad) {
        throw e;
      }
      return false;
    }
  }

  /** Such a call would find out too late that it cannot return the previous value. */
  private static boolean readsAfterCommit(Intent intent) {
    return intent != Intent.PROCESS && intent != Intent.LOAD && intent != Intent.LOAD_ASYNC;
  }

  /** A load only copies what the database has, so missing it outdates nothing. */
  private void missed(EncodedKey key, boolean isLoad) {
    if (!isLoad) {
      scripts.invalidations.add(key);
    }
  }

  /** Returns whether the hold was there and not cancelled. In doubt it was not. */
  private boolean keep(EncodedKey key, long id, long lease) {
    try {
      return scripts.keepHold(key, id, lease).await() == Status.DONE;
    } catch (CacheException | IllegalStateException e) {
      LOG.log(DEBUG, errors.aboutCache("a hold is left to lapse."), e);
      return false;
    }
  }

  private final class RedisHold implements Hold<K, V> {
    private final EncodedKey key;
    private final long id;
    private final boolean isLoad;
    private final long token;
    private final KeyReply<V> grant;
    private final @Nullable StoredEntry<V> entry;
    private volatile boolean cancelled;

    RedisHold(EncodedKey key, long id, boolean isLoad, long token, KeyReply<V> grant) {
      this.key = key;
      this.id = id;
      this.isLoad = isLoad;
      this.token = token;
      this.grant = grant;
      this.entry = grant.found();
    }

    @Override
    public @Nullable StoredEntry<V> entry() {
      return entry;
    }

    @Override
    public boolean isOverdue() {
      return entry != null && grant.status() == Status.OVERDUE;
    }

    @Override
    public long remainingLease() {
      return grant.remainingLease();
    }

    @Override
    public boolean isCancelled() {
      if (!cancelled && renewer.isLive(id)) {
        cancelled = !keep(key, id, renewer.leaseNanos);
      }
      return cancelled;
    }

    @Override
    public Outcome<V> commit(Write<V> write, ChangeSink<K, V> sink) {
      return PendingInvalidations.orElse(
          () -> tryCommit(write, sink),
          () -> {
            if (token == 0 || scripts.writesThrough) { // Otherwise the last commit still stands.
              missed(key, isLoad);
            }
          });
    }

    private Outcome<V> tryCommit(Write<V> write, ChangeSink<K, V> sink) {
      KeyReply<V> reply = sendCommit(write, sink);
      renewer.remove(id);
      ownLocks.note(key, token, reply);
      if (reply.contested()) {
        scripts.keyClasses.dropOtherReleases(List.of(key));
      }
      if (isLoad) {
        scripts.failover.afterLoad(key, reply);
      } else {
        scripts.failover.afterChange(key, token, reply);
      }
      // Cancelling a load deletes its hold, so to a load a lost hold is a cancelled one.
      if (reply.status() == Status.HOLD_LOST && !isLoad) {
        throw new HoldLostException(
            errors.about(key)
                + " was not changed: while its processor or writer ran, Redis lost data or did not"
                + " hear from this JVM for hold-lease, so another call may have had the key.");
      }
      if (reply.status() == Status.CANCELLED || reply.status() == Status.HOLD_LOST) {
        cancelled = true;
      }
      return switch (reply.status()) {
        case DONE -> Outcome.done(entry != null, entry, reply.version(), reply.deadline());
        case NO_EFFECT -> Outcome.unchanged(Outcome.Status.NO_EFFECT, entry != null, entry);
        default -> Outcome.cancelled(entry);
      };
    }

    @Override
    public void close() {
      if (renewer.remove(id) && !keep(key, id, /* lease= */ 0)) {
        cancelled = true;
      }
    }

    private KeyReply<V> sendCommit(Write<V> write, ChangeSink<K, V> sink) {
      boolean creates = entry == null || isOverdue();
      boolean narrowed = false;
      while (true) {
        KeyReply<V> reply = scripts.commit(key, id, write, creates, narrowed, sink);
        if (reply.status() == Status.UNREGISTERED) {
          scripts.keyClasses.register(key);
        } else if (reply.status() == Status.UNSURE) {
          scripts.keyspace.narrowWatch(
              requireNonNull(write.watch()), key.partition, reply.changedAt());
          narrowed = true;
        } else {
          return reply;
        }
      }
    }
  }
}
