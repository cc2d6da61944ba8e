package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.StoreClaims;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Takes holds, on one key or on many, within the busy timeout. */
final class KeyHolds<K, V> {
  private static final long WAIT_WHILE_HOLDING_NANOS = MILLISECONDS.toNanos(10);

  final long busyTimeout;

  private final StoreClaims<K, V> store;
  private final CacheErrors errors;

  KeyHolds(StoreClaims<K, V> store, CacheErrors errors, long busyTimeout) {
    this.store = store;
    this.errors = errors;
    this.busyTimeout = busyTimeout;
  }

  Hold<K, V> one(K key, Intent intent, long token, boolean withValue) {
    return take(key, intent, token, withValue, busyTimeout);
  }

  /** Holds the key with its value, or returns null if that would mean waiting. */
  @Nullable Hold<K, V> ifFree(K key, Intent intent) {
    return store.hold(key, intent, /* token= */ 0, /* withValue= */ true, /* maxWait= */ 0);
  }

  /**
   * Holds all the keys, without deadlock and without making them wait on some other key's slow
   * code. Keys have no order but their hash codes, which settles most races between bulk calls.
   * Beyond that, nobody waits long with keys in hand: it drops them all, waits for the busy key
   * alone, and starts again.
   */
  Batch<K, V> all(List<K> keys, Intent intent) {
    List<K> ordered = keys.stream().sorted(Comparator.comparingInt(Object::hashCode)).toList();
    long start = System.nanoTime();
    while (true) {
      Batch<K, V> batch = new Batch<>(keys.size());
      K busy;
      try {
        busy = fill(batch, ordered, intent);
      } catch (RuntimeException | Error e) {
        batch.close();
        throw e;
      }
      if (busy == null) {
        return batch;
      }
      batch.close();
      long left = busyTimeout - (System.nanoTime() - start);
      if (left <= 0) {
        throw errors.busy(busy);
      }
      take(busy, intent, /* token= */ 0, /* withValue= */ false, left).close();
    }
  }

  /** Returns the first key that stayed busy, or null if all are held. */
  private @Nullable K fill(Batch<K, V> batch, List<K> keys, Intent intent) {
    for (K key : keys) {
      // Unequal waits, so that of two calls that block each other, one gives up first.
      long wait =
          WAIT_WHILE_HOLDING_NANOS + ThreadLocalRandom.current().nextLong(WAIT_WHILE_HOLDING_NANOS);
      Hold<K, V> hold =
          store.hold(key, intent, /* token= */ 0, /* withValue= */ intent == Intent.LOAD, wait);
      if (hold == null) {
        return key;
      }
      try {
        batch.holds.put(key, hold);
      } catch (Error e) {
        hold.close();
        throw e;
      }
    }
    return null;
  }

  private Hold<K, V> take(K key, Intent intent, long token, boolean withValue, long maxWait) {
    Hold<K, V> hold = store.hold(key, intent, token, withValue, maxWait);
    if (hold == null) {
      throw errors.busy(key);
    }
    return hold;
  }

  /** The holds of one bulk call, by the very key objects, so that a key that throws loses none. */
  static final class Batch<K, V> implements AutoCloseable {
    private final IdentityHashMap<K, Hold<K, V>> holds;

    private Batch(int keys) {
      holds = new IdentityHashMap<>(keys);
    }

    Hold<K, V> of(K key) {
      return requireNonNull(holds.get(key));
    }

    @Override
    public void close() {
      FailureCollector failures = new FailureCollector();
      holds.values().forEach(hold -> failures.attempt(hold::close));
      failures.throwFirst();
    }
  }
}
