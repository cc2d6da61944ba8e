package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.timer.Timer;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockStatus;
import org.jspecify.annotations.Nullable;

/**
 * A user's lock. Its timer frees it if nobody else comes by. One that began in place has none at
 * first, and is found through {@link RecentLeases}. Guarded by the node's latch.
 */
final class Lease<K> extends Claim implements Timer, LockStatus {
  /** The node when the lock was granted. */
  final Node<K, ?> node;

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

  private final Ticker ticker;

  /** By {@link Ticker#leaseTime}. */
  private volatile long end;

  private @Nullable Timer earlier;
  private @Nullable Timer later;

  Lease(Node<K, ?> node, long token, Ticker ticker, long span) {
    long time = ticker.leaseTime();
    this.ticker = ticker;
    this.node = node;
    this.token = token;
    this.since = time + ticker.leaps();
    this.end = Expiry.deadline(time, span);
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

  @Override
  public @Nullable Timer earlier() {
    return earlier;
  }

  @Override
  public @Nullable Timer later() {
    return later;
  }

  @Override
  public void setEarlier(@Nullable Timer timer) {
    earlier = timer;
  }

  @Override
  public void setLater(@Nullable Timer timer) {
    later = timer;
  }
}
