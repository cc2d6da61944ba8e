package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockStatus;

/**
 * A user's lock. The sweeper frees it if nobody else comes by. One that began in place has no alarm
 * at first, and is found through {@link RecentLeases}. Guarded by the row's latch.
 */
final class Lease<K> extends Claim implements LockStatus {
  final long token;

  /** The name of the thread that took the lock. */
  final String thread = LockOwners.currentThread();

  /** When it did, by {@link Ticker#now}. */
  final long since;

  /** Is set before the lease ends, which publishes it. */
  boolean lapsed;

  /** Whether its holder is done, and has left it to end by itself. */
  boolean released;

  /** Whether its segment times and counts it. Set under that segment's lock. */
  boolean inSegment;

  private final K key;
  private final long keyBits;
  private final Ticker ticker;

  /** By {@link Ticker#leaseTime}. */
  private volatile long end;

  Lease(K key, long keyBits, long token, Ticker ticker, long span) {
    long time = ticker.leaseTime();
    this.ticker = ticker;
    this.key = key;
    this.keyBits = keyBits;
    this.token = token;
    this.since = time + ticker.leaps();
    this.end = Expiry.deadline(time, span);
  }

  StoredKey<K> storedKey() {
    return new StoredKey<>(key, keyBits);
  }

  void endAfter(long span) {
    end = Expiry.deadline(ticker.leaseTime(), span);
  }

  /** Returns the end by {@link Ticker#now}, which a suspension moves. */
  long endsAt() {
    return Expiry.deadline(end, ticker.leaps());
  }

  /** Is positive even past the end, since a lease does not lapse while its holder is committing. */
  long remaining(long now) {
    return Math.max(1, endsAt() - now);
  }

  @Override
  public boolean hasLapsed() {
    return hasEnded() && lapsed;
  }

  @Override
  public long confirmedLease() {
    return end - ticker.leaseTime();
  }
}
