package dev.latchkey.internal.server.command;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.server.item.Item;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Refuses items that would take a cache which never evicts beyond a limit. Measuring the cache
 * takes all its locks, so that is done only when writes have used up half of the room last seen.
 */
public final class MemoryGate implements Consumer<Item> {
  /** More than the longest key and the cache's own bytes for an item. */
  private static final int MOST_OVERHEAD_BYTES = 512;

  private final AtomicLong bytesUntilMeasuring = new AtomicLong();
  private final LatchkeyCacheMXBean cache;
  private final long limit;

  /** Keeps that cache within that many bytes. */
  public MemoryGate(LatchkeyCacheMXBean cache, long limit) {
    this.cache = cache;
    this.limit = limit;
  }

  /** Throws {@link CacheFullException} unless there is room for the item. */
  @Override
  public void accept(Item item) {
    long bytes = (long) item.size() + MOST_OVERHEAD_BYTES;
    if (bytesUntilMeasuring.addAndGet(-bytes) < 0) {
      long room = limit - cache.getEstimatedMemory() - bytes;
      bytesUntilMeasuring.set(room / 2);
      if (room < 0) {
        throw new CacheFullException();
      }
    }
  }
}
