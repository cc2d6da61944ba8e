package dev.latchkey.example.shop;

import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.time.Duration;
import org.springframework.stereotype.Service;

/** Counts that are changed under a lock, so that nothing is sold twice. */
@Service
class Stock {
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  private final LockingCache<String, Long> counts;

  Stock(LatchkeyCacheManager caches) {
    counts = caches.getLockingCache("stock", String.class, Long.class);
  }

  void set(String sku, long count) {
    counts.put(sku, count);
  }

  boolean takeOne(String sku) {
    try (var locked = counts.lock(sku, LEASE, MAX_WAIT)) {
      Long left = locked.value();
      if (left == null || left == 0) {
        return false;
      }
      counts.putAndUnlock(sku, left - 1, locked.handle());
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
