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
            (mutations, node, now) -> {
              Lease<K> lease = node.leaseWith(token);
              if (lease == null || lease.released) {
                return false;
              }
              lease.released = last;
              mutations.extendLease(lease, span);
              return true;
            })
        .withoutNode(false)
        .run();
  }

  boolean unlock(K key, long token, long lifetime) {
    return store
        .<Boolean>call(
            key,
            (mutations, node, now) -> {
              if (node.leaseWith(token) == null) {
                return false;
              } else if (mutations.meetHold(node, Intent.UNLOCK, now, store.observer) != null) {
                return null;
              }
              mutations.endLease(node, now);
              if (lifetime != Expiry.KEEP && node.value != null) {
                mutations.setLifetime(node, lifetime, /* fixed= */ true, now);
              } else {
                // Or a hold that read the clock before the lock could still begin on it.
                mutations.expireIfDue(node, now, store.observer);
              }
              return true;
            })
        .withoutNode(false)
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
    for (var nodes = store.nodes(); found.size() < max && nodes.hasNext(); ) {
      Node<K, V> node = nodes.next();
      if (node.claims != null) {
        store
            .<List<Lease<K>>>callAt(
                node,
                List.of(),
                (mutations, latched, now) -> {
                  Lease<K> lease = latched.lease();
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
        store.copier.detachKey(lease.node.key),
        lease.token,
        owners.describe(lease.thread),
        Instant.EPOCH.plusNanos(lease.since),
        Duration.ofNanos(lease.remaining(store.ticker.now())));
  }

  /** Locks an entry that nobody claims, or returns null. */
  private @Nullable LockGrant<V> lockInPlace(K key, long span) {
    Node<K, V> node = store.table.get(key, key.hashCode());
    if (node == null) {
      return null;
    }
    long version = node.word;
    long deadline = node.deadline();
    V value = node.value;
    int weight = node.valueWeight();
    if (value == null || node.claims != null) {
      return null;
    }
    Lease<K> lease = new Lease<>(node, version + 1, store.ticker, span);
    var claims = new NodeClaims<K, V>();
    claims.lease = lease;
    claims.undisturbed = true;
    boolean began = false;
    try {
      began =
          deadline > lease.since
              && store.recentLeases.tryAdd(lease)
              && InPlaceWrites.claim(node, version, deadline, claims);
    } finally {
      if (!began) {
        lease.ended = true;
      }
    }
    if (!began) {
      return null;
    }
    node.markUsed();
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
      return store.call(key, this).withoutNode(onlyIfPresent && inTurn ? absent : null);
    }

    @Override
    public @Nullable LockResult<V> decide(
        NodeMutations<K, V> mutations, Node<K, V> node, long now) {
      rival = node.lease();
      if (rival != null || !inTurn) {
        return new LockRefusal<>(rival == null ? BEING_PASSED_ON : rival.remaining(now));
      } else if (onlyIfPresent && !node.isPresent(now)) {
        return absent;
      } else if (mutations.meetHold(node, Intent.LOCK, now, store.observer) != null) {
        return null;
      }
      StoredEntry<V> entry = mutations.entry(node, now);
      node.markUsed();
      Lease<K> lease = mutations.startLease(node, span);
      return new LockGrant<>(lease.token, entry, lease);
    }
  }
}
