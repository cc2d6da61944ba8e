package dev.latchkey.event;

import dev.latchkey.store.Patience;
import dev.latchkey.store.StoredChange;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a cache's undelivered events keep alive. Adding never blocks, since it happens
 * inside the store. Instead, writers wait for room before they begin.
 */
final class Backlog {
  private static final long LIMIT = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 128);

  /** More than an event's own size, so that the limit also bounds how far listeners lag. */
  private static final long BYTES_PER_EVENT = 1024;

  private final AtomicLong bytes = new AtomicLong();
  private volatile @Nullable CountDownLatch room;

  void add(StoredChange<?, ?> change) {
    bytes.addAndGet(BYTES_PER_EVENT + change.weight());
  }

  void remove(StoredChange<?, ?> change) {
    if (bytes.addAndGet(-BYTES_PER_EVENT - change.weight()) < LIMIT && room != null) {
      open();
    }
  }

  boolean isFull() {
    return bytes.get() >= LIMIT;
  }

  /** Waits until an event has been delivered, and returns false if the patience ran out first. */
  boolean awaitRoom(Patience patience, long atMost) {
    CountDownLatch gate = gate();
    return !isFull() || patience.await(gate, atMost);
  }

  private synchronized CountDownLatch gate() {
    CountDownLatch gate = room;
    if (gate == null) {
      gate = new CountDownLatch(1);
      room = gate;
    }
    return gate;
  }

  private synchronized void open() {
    CountDownLatch gate = room;
    room = null;
    if (gate != null) {
      gate.countDown();
    }
  }
}
