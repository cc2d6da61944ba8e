package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.LockResult.LockGrant;
import dev.latchkey.store.LockResult.LockRefusal;
import dev.latchkey.store.StoreClaims;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code lockAll}, until it has its locks. It takes the keys in the store's order,
 * which is the same in every JVM, so no two calls can wait for each other. Giving all back at a
 * refusal would avoid that too, but such a call could starve behind the queues of two busy keys.
 *
 * <p>Among keys that have no order, a call either waits for none, or is the only one that waits.
 *
 * <p>The keys in hand are kept alive during a wait, and all leases start anew after it.
 */
final class OrderedLocking<K, V> {
  /** Leases start anew also if taking the keys has used more than one part in this many. */
  private static final int NOTICEABLE_PART = 10;

  record Taken<K, V>(K key, LockGrant<V> grant) {}

  private final List<Taken<K, V>> taken = new ArrayList<>();

  /** For the first so many of those. */
  private final List<CompletableFuture<Void>> keptAlive = new ArrayList<>();

  private final CacheRuntime<K, V> cache;
  private final StoreClaims<K, V> store;
  private final WaitQueues<Integer> ties;
  private final long lease;
  private final long maxWait;
  private final long start = System.nanoTime();

  /** The queues are the cache's, for calls that wait among keys of one hash code. */
  OrderedLocking(CacheRuntime<K, V> cache, WaitQueues<Integer> ties, long lease, long maxWait) {
    this.cache = cache;
    this.store = cache.store.claims();
    this.ties = ties;
    this.lease = lease;
    this.maxWait = maxWait;
  }

  /** Returns a lock for each key, in the store's order. If it throws, some may be in hand. */
  List<Taken<K, V>> takeAll(List<K> keys) throws InterruptedException {
    List<List<K>> ranks = store.inLockOrder(keys);
    for (K lost = takeOnce(ranks); lost != null; lost = takeOnce(ranks)) {
      if (left() == 0) {
        throw cache.errors.lockLost(lost);
      }
      giveBackFrom(0);
    }
    return taken;
  }

  /** Gives back every lock, since the caller gets that exception and no handle. */
  void giveBackAfter(Throwable failure) {
    try {
      giveBackFrom(0);
    } catch (RuntimeException leftToLapse) {
      failure.addSuppressed(leftToLapse);
    }
  }

  /** Returns a key whose lock ended while others were being taken, or null if all is well. */
  private @Nullable K takeOnce(List<List<K>> ranks) throws InterruptedException {
    try {
      for (List<K> rank : ranks) {
        if (System.nanoTime() - start > lease / NOTICEABLE_PART) {
          keepAlive();
        }
        take(rank);
      }
      for (Taken<K, V> each : taken.subList(0, keptAlive.size())) {
        if (!store.renew(each.key, each.grant.token(), lease)) {
          return each.key;
        }
      }
      return null;
    } finally {
      keptAlive.forEach(future -> future.cancel(/* mayInterruptIfRunning= */ false));
      keptAlive.clear();
    }
  }

  private void take(List<K> rank) throws InterruptedException {
    int before = taken.size();
    for (K key : rank) {
      if (request(key, /* wait= */ 0) instanceof LockRefusal<V> refusal) {
        if (left() == 0) {
          throw cache.locks.refused(key, refusal);
        }
        giveBackFrom(before);
        await(rank);
        return;
      }
    }
  }

  /** If the turn among equal ranks does not come, no time is left, so nothing waits without it. */
  private void await(List<K> rank) throws InterruptedException {
    keepAlive();
    var place = new WaitQueues.Place();
    try (place) {
      if (rank.size() > 1) {
        ties.join(rank.get(0).hashCode(), place).awaitTurn(left());
      }
      for (K key : rank) {
        keepAlive();
        if (request(key, left()) instanceof LockRefusal<V> refusal) {
          throw cache.locks.refused(key, refusal);
        }
      }
    }
  }

  private LockResult<V> request(K key, long wait) throws InterruptedException {
    LockResult<V> result = cache.locks.request(key, lease, wait);
    if (result instanceof LockGrant<V> grant) {
      taken.add(new Taken<>(key, grant));
    }
    return result;
  }

  private void keepAlive() {
    for (Taken<K, V> each : taken.subList(keptAlive.size(), taken.size())) {
      keptAlive.add(
          cache.keepAlives.start(each.key, each.grant.token(), lease, each.grant.status()));
    }
  }

  private void giveBackFrom(int first) {
    FailureCollector failures = new FailureCollector();
    List<Taken<K, V>> unwanted = taken.subList(first, taken.size());
    for (Taken<K, V> each : unwanted) {
      failures.attempt(() -> store.unlock(each.key, each.grant.token(), Expiry.KEEP));
    }
    unwanted.clear();
    failures.throwFirst();
  }

  private long left() {
    return Math.max(0, maxWait - (System.nanoTime() - start));
  }
}
