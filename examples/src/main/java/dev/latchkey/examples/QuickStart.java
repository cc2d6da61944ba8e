package dev.latchkey.examples;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import javax.cache.Caching;

/** The README's first example. */
@SuppressWarnings(
    "NullAway") // value() is null only for an absent key, which getAndLock never locks.
public class QuickStart {
  public static void main(String[] args) {
    try (var manager = Caching.getCachingProvider().getCacheManager()) {
      var cache = manager.createCache("accounts", new LatchkeyConfiguration<String, Long>());
      cache.put("alice", 100L);

      LockingCache<String, Long> accounts = LockingCache.of(cache);
      try (var locked = accounts.getAndLock("alice", Duration.ofSeconds(5))) {
        accounts.putAndUnlock("alice", locked.value() - 10, locked.handle());
      }
      System.out.println(accounts.get("alice")); // 90
    }
  }
}
