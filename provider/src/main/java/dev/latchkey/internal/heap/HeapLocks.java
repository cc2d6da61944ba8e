package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.LockResult.LockGrant;
import dev.latchkey.store.LockResult.LockRefusal;
import dev.latchkey.store.StoredEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Grants, lists and ends the user's locks. Whoever has to wait joins the key's queue, and while
 * there is one, only its first can have the lock.
 */
final class HeapLocks<K, V> {
  /** What a caller out of turn is told of a lock that is on its way to a waiter. */
  private static final long BEING_PASSED_ON = 1;

  private final WaitQueues<K> queues = new WaitQueues<>();
  private final LockResult<V> absent = new LockResult.NothingToLock<>();
  private final HeapStore<K, V> store;
  private final LockOwners owners;

  HeapLocks(HeapStore<K, V> store, LockOwners owners) {
    this.store = store;
    this.owners = owners;
  }

  LockResult<V> lock(K key, long span, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    store.sweeper.start();
    boolean inTurn = !queues.hasWaiters(key);
    LockGrant<V> grant = inTurn ? lockInPlace(key, span) : null;
    if (grant != null) {
      return grant;
    }
    var request = new LockDecision(span, onlyIfPresent, inTurn);
    if (maxWait == 0) {
      return request.on(key).run();
    }
    LockResult<V> first = request.inTurn ? request.on(key).runWithin(/* maxWait= */ 0) : null;
    return first == null || first instanceof LockRefusal
        ? lockInTurn(key, request, maxWait)
        : first;
  }

  boolean renew(K key, long token, long span, boolean last) {
    return store
        .<Boolean>call(
            key,
            (mutations, shard, row, now) -> {
              Lease<K> lease = shard.leaseWith(row, token);
              if (lease == null || lease.released) {
                return false;
              }
              lease.released = last;
              mutations.extendLease(row, lease, span);
              return true;
            })
        .withoutRow(false)
        .run();
  }

  boolean unlock(K key, long token, long lifetime) {
    return store
        .<Boolean>call(
            key,
            (mutations, shard, row, now) -> {
              if (shard.leaseWith(row, token) == null) {
                return false;
              } else if (mutations.meetHold(row, Intent.UNLOCK, now, store.observer) != null) {
                return null;
              }
              mutations.endLease(row, now);
              if (lifetime != Expiry.KEEP && shard.hasValue(row)) {
                mutations.setLifetime(row, lifetime, /* fixed= */ true, now);
              } else {
                // Or a hold that read the clock before the lock could still begin on it.
                mutations.expireIfDue(row, now, store.observer);
              }
              return true;
            })
        .withoutRow(false)
        .timed(lifetime != Expiry.KEEP && lifetime != Expiry.NEVER)
        .unlocking(true)
        .run();
  }

  /** Walks the table, since an index of the locks would cost each of them time. */
  List<LockInfo<K>> list(int max) {
    List<LockInfo<K>> found = new ArrayList<>();
    if (store.locksHeld() == 0) {
      return found;
    }
    for (var cursor = store.cursor(); found.size() < max && cursor.advance(); ) {
      if (cursor.shard().claims(Shard.rowAt(cursor.place())) != null) {
        store
            .<List<Lease<K>>>callAt(
                cursor.storedKey(),
                List.of(),
                (mutations, shard, row, now) -> {
                  Lease<K> lease = shard.lease(row);
                  return lease == null ? List.of() : List.of(lease);
                })
            .run()
            .forEach(lease -> found.add(describe(lease)));
      }
    }
    return found;
  }

  private LockInfo<K> describe(Lease<K> lease) {
    return new LockInfo<>(
        store.copier.detachKey(lease.storedKey().key()),
        lease.token,
        owners.describe(lease.thread),
        Instant.EPOCH.plusNanos(lease.since),
        Duration.ofNanos(lease.remaining(store.ticker.now())));
  }

  /** Locks an entry that nobody claims, or returns null. */
  private @Nullable LockGrant<V> lockInPlace(K key, long span) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = store.table.shardOf(bits);
    long place = shard.find(key, bits);
    if (place == Shard.NOWHERE) {
      return null;
    }
    int row = Shard.rowAt(place);
    long version = shard.versionAt(place);
    long deadline = shard.deadline(row);
    V value = shard.value(row);
    K stored = shard.keyToKeep(row, key);
    int weight = shard.valueWeight(row);
    if (version == 0 || value == null || stored == null || shard.claims(row) != null) {
      return null;
    }
    Lease<K> lease = new Lease<>(stored, shard.keyBits(row), version + 1, store.ticker, span);
    var claims = new RowClaims<K, V>();
    claims.lease = lease;
    claims.undisturbed = true;
    boolean began = false;
    try {
      began =
          deadline > lease.since
              && store.recentLeases.tryAdd(lease)
              && InPlaceWrites.claim(shard, row, version, deadline, claims);
    } finally {
      if (!began) {
        lease.ended = true;
      }
    }
    if (!began) {
      return null;
    }
    shard.markUsed(row);
    var entry = new StoredEntry<>(new Kept<>(value, weight, store.copier), version, deadline);
    return new LockGrant<>(lease.token, entry, lease);
  }

  private LockResult<V> lockInTurn(K key, LockDecision request, long maxWait)
      throws InterruptedException {
    long start = System.nanoTime();
    // The queue may outlast this call, after which the caller is free to change its key.
    try (var place = queues.join(store.copier.keepKey(key).object(), new WaitQueues.Place())) {
      request.inTurn = store.waits.awaitTurn(place, maxWait);
      while (true) {
        LockResult<V> result = request.on(key).run();
        long left = maxWait - (System.nanoTime() - start);
        if (!request.inTurn || left <= 0 || !(result instanceof LockRefusal<V> refusal)) {
          return result;
        }
        long atMost = Math.min(left, store.ticker.realWait(refusal.remainingLease()));
        store.waits.await(requireNonNull(request.rival), atMost);
      }
    } finally {
      store.observer.lockAwaited(System.nanoTime() - start);
    }
  }

  /** A request for a lock, which may be made several times. */
  private final class LockDecision implements KeyCall.Decision<K, V, LockResult<V>> {
    private final long span;
    private final boolean onlyIfPresent;

    /** Whether no waiter is ahead. */
    boolean inTurn;

    /** The lock that the request met last. */
    @Nullable Lease<K> rival;

    LockDecision(long span, boolean onlyIfPresent, boolean inTurn) {
      this.span = span;
      this.onlyIfPresent = onlyIfPresent;
      this.inTurn = inTurn;
    }

    KeyCall<K, V, LockResult<V>> on(K key) {
      return store.call(key, this).withoutRow(onlyIfPresent && inTurn ? absent : null);
    }

    @Override
    public @Nullable LockResult<V> decide(
        RowMutations<K, V> mutations, Shard<K, V> shard, int row, long now) {
      rival = shard.lease(row);
      if (rival != null || !inTurn) {
        return new LockRefusal<>(rival == null ? BEING_PASSED_ON : rival.remaining(now));
      } else if (onlyIfPresent && !shard.isPresent(row, now)) {
        return absent;
      } else if (mutations.meetHold(row, Intent.LOCK, now, store.observer) != null) {
        return null;
      }
      StoredEntry<V> entry = mutations.entry(row, now);
      shard.markUsed(row);
      Lease<K> lease = mutations.startLease(row, span);
      return new LockGrant<>(lease.token, entry, lease);
    }
  }
}
