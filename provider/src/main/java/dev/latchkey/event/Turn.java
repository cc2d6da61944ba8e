package dev.latchkey.event;

import dev.latchkey.store.Patience;
import dev.latchkey.store.StoredChange;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * One change's place in its key's line for the synchronous listeners. It is <b>ready</b> once the
 * change before it has been delivered.
 */
final class Turn<K, V> {
  final StoredChange<K, V> change;
  final List<Subscriber<K, V>> audience;

  private final Lines<K, V> lines;
  private final CountDownLatch ready = new CountDownLatch(1);
  private @Nullable Turn<K, V> successor;
  private boolean finished;
  private boolean abandoned;

  Turn(Lines<K, V> lines, StoredChange<K, V> change, List<Subscriber<K, V>> audience) {
    this.lines = lines;
    this.change = change;
    this.audience = audience;
  }

  boolean isReady() {
    return ready.getCount() == 0;
  }

  /** Waits until this is ready, and throws if the busy timeout passes first. */
  void awaitReady() {
    Patience patience = null;
    while (!isReady()) {
      patience = patience == null ? lines.patience() : patience;
      if (!patience.await(ready, Long.MAX_VALUE)) {
        throw lines.busy(change.key());
      }
    }
  }

  /** Calls the listeners on this thread, and throws the first one's failure. */
  void deliver() {
    lines.deliver(this);
  }

  /** Leaves the delivery to the cache's own thread. */
  void abandon() {
    lines.expectInBackground(this);
    synchronized (this) {
      abandoned = true;
      if (!isReady()) {
        return;
      }
    }
    lines.deliverInBackground(this);
  }

  /** Lines up the next change behind this one, or returns false if this one is over. */
  synchronized boolean precede(Turn<K, V> next) {
    successor = finished ? null : next;
    return !finished;
  }

  void finish() {
    Turn<K, V> next;
    synchronized (this) {
      finished = true;
      next = successor;
      successor = null;
    }
    if (next != null) {
      next.becomeReady();
    }
  }

  void becomeReady() {
    synchronized (this) {
      ready.countDown();
      if (!abandoned) {
        return;
      }
    }
    lines.deliverInBackground(this);
  }
}
