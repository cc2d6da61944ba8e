package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

class VersionCounterTest {
  @Test
  void noNumberIsIssuedTwiceAndAKeysNumbersRiseAcrossBlocks() throws InterruptedException {
    Random random = new Random(1);
    Set<Long> issued = new HashSet<>();
    long[] latest = new long[5];
    try (CacheManager manager = Fixtures.manager()) {
      var cache = LockingCache.of(manager.createCache("c", new LatchkeyConfiguration<>()));
      for (int step = 0; step < 20_000; step++) {
        int key = random.nextInt(latest.length);
        int choice = random.nextInt(4 << (3 * key)); // The last keys outlast the longest blocks.
        long number;
        if (choice == 0) {
          cache.remove(key);
          continue;
        } else if (choice == 1) {
          try (var locked = cache.lock(key, Duration.ofHours(1), Duration.ZERO)) {
            number = locked.handle().fencingToken();
          }
          cache.touch(key, Duration.ofHours(1)); // The first moves every entry to a new shard.
        } else if (choice < 4 << key && cache.containsKey(key)) {
          LockHandle handle = cache.getAndLock(key).handle();
          assertThat(handle.fencingToken()).isGreaterThan(latest[key]);
          assertThat(issued.add(handle.fencingToken())).isTrue();
          latest[key] = handle.fencingToken();
          number = cache.putAndUnlock(key, step, handle);
        } else {
          cache.put(key, step);
          number = cache.getVersioned(key).version();
        }
        assertThat(number).isGreaterThan(latest[key]);
        assertThat(issued.add(number)).isTrue();
        latest[key] = number;
      }
    }
  }
}
