package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import org.jspecify.annotations.Nullable;

/** Grants and ends the user's locks. It leaves holds to {@link HeapHolds}. */
final class HeapClaims<K, V> implements StoreClaims<K, V> {
  private final HeapStore<K, V> store;
  private final HeapHolds<K, V> holds;

  /** What came of asking for a lock once, with the lock that refused it if one did. */
  private record Attempt<V>(LockResult<V> result, @Nullable Lease<?> rival) {}

  HeapClaims(HeapStore<K, V> store) {
    this.store = store;
    this.holds = new HeapHolds<>(store);
  }

  @Override
  public @Nullable Hold<K, V> hold(
      K key, Intent intent, long token, boolean withValue, long maxWait) {
    return holds.begin(key, intent, token, maxWait);
  }

  @Override
  public Watch watch(K key) {
    return store.watches.watch(key.hashCode());
  }

  @Override
  public void expectWatches() {
    store.watches.keepTimes();
  }

  @Override
  public LockResult<V> lock(K key, long span, long maxWait, boolean onlyIfPresent)
      throws InterruptedException {
    store.sweeper.start();
    long start = maxWait == 0 ? 0 : System.nanoTime();
    while (true) {
      Attempt<V> attempt = tryLock(key, span, onlyIfPresent);
      long waited = maxWait == 0 ? 0 : System.nanoTime() - start;
      if (waited >= maxWait || !(attempt.result instanceof LockResult.LockRefusal<V> refusal)) {
        return attempt.result;
      }
      long atMost = Math.min(maxWait - waited, store.ticker.realWait(refusal.remainingLease()));
      store.waits.await(requireNonNull(attempt.rival), waited, atMost);
    }
  }

  @Override
  public boolean renew(K key, long token, long span) {
    return store
        .<Boolean>call(
            key,
            (mutations, node, now) -> {
              Lease<K> lease = node.leaseWith(token);
              if (lease != null) {
                mutations.extendLease(lease, span);
              }
              return lease != null;
            })
        .withoutNode(false)
        .run();
  }

  @Override
  public boolean unlock(K key, long token, long lifetime) {
    return store
        .<Boolean>call(
            key,
            (mutations, node, now) -> {
              if (node.leaseWith(token) == null) {
                return false;
              } else if (mutations.meetHold(node, Intent.UNLOCK, now, store.observer) != null) {
                return null;
              }
              mutations.endLease(node);
              if (lifetime != Expiry.KEEP && node.value != null) {
                mutations.setLifetime(node, lifetime, /* fixed= */ true, now);
              }
              return true;
            })
        .withoutNode(false)
        .timed(lifetime != Expiry.KEEP && lifetime != Expiry.NEVER)
        .unlocking(true)
        .run();
  }

  private Attempt<V> tryLock(K key, long span, boolean onlyIfPresent) {
    Attempt<V> absent =
        onlyIfPresent ? new Attempt<>(new LockResult.NothingToLock<>(), null) : null;
    return store
        .<Attempt<V>>call(
            key,
            (mutations, node, now) -> {
              Lease<K> rival = node.lease();
              if (rival != null) {
                return new Attempt<>(new LockResult.LockRefusal<>(rival.remaining(now)), rival);
              } else if (onlyIfPresent && !node.isPresent(now)) {
                return absent;
              } else if (mutations.meetHold(node, Intent.LOCK, now, store.observer) != null) {
                return null;
              }
              StoredEntry<V> entry = mutations.entry(node, now);
              node.markUsed();
              return new Attempt<>(
                  new LockResult.LockGrant<>(mutations.startLease(node, span), entry), null);
            })
        .withoutNode(absent)
        .run();
  }
}
