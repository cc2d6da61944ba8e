package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.timer.Timer;
import dev.latchkey.store.Expiry;
import org.jspecify.annotations.Nullable;

/** A user's lock. Its timer frees it if nobody else comes by. Guarded by the node's latch. */
final class Lease<K> extends Claim implements Timer {
  /** The node when the lock was granted. */
  final Node<K, ?> node;

  final long token;
  private final Ticker ticker;

  /** By {@link Ticker#leaseTime}. */
  private long end;

  private @Nullable Timer earlier;
  private @Nullable Timer later;

  Lease(Node<K, ?> node, long token, Ticker ticker) {
    this.ticker = ticker;
    this.node = node;
    this.token = token;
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
