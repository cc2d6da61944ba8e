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
 * <p>The keys in hand are kept alive during a wait, and their leases start anew after it. They are
 * also kept alive if there are so many that taking them is slow.
 */
final class OrderedLocking<K, V> {
  /** Taking the keys is slow once it has used one part in this many of the lease. */
  private static final int NOTICEABLE_PART = 10;

  /** A lock that is lost so often has a lease too short to take the others in. */
  private static final int MOST_ATTEMPTS = 3;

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

  /** How many of the keys were in hand during a wait. */
  private int waitedWith;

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
    for (int attempts = 1; ; attempts++) {
      K lost = takeOnce(ranks);
      if (lost == null) {
        return taken;
      } else if (attempts == MOST_ATTEMPTS) {
        throw cache.errors.lockLost(lost);
      }
      giveBackFrom(0);
    }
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
      waitedWith = 0;
      for (List<K> rank : ranks) {
        take(rank);
        keepAliveIfSlow();
      }
      for (int i = 0; i < taken.size(); i++) {
        LockGrant<V> grant = taken.get(i).grant;
        boolean inDoubt = i < waitedWith || grant.status().confirmedLease() < lease / 2;
        if (inDoubt && !store.renew(taken.get(i).key, grant.token(), lease)) {
          return taken.get(i).key;
        }
        keepAliveIfSlow();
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
        waitedWith = taken.size();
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

  private void keepAliveIfSlow() {
    if (System.nanoTime() - start > lease / NOTICEABLE_PART) {
      keepAlive();
    }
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
