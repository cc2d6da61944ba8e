package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.support.Fixtures;
import java.util.List;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PrefetcherTest {
  @AutoClose private final CacheManager manager = Fixtures.manager();

  @Test
  void takesAnyKeysAndLeavesNoTrace() {
    Cache<Integer, byte[]> cache =
        manager.createCache(
            "cache",
            new LatchkeyConfiguration<Integer, byte[]>()
                .setStoreByValue(false)
                .setStatisticsEnabled(true));
    List<Integer> keys = IntStream.range(0, 5000).boxed().toList();
    Prefetcher prefetcher = cache.unwrap(Prefetcher.class);
    prefetcher.prefetch(keys);
    keys.forEach(key -> cache.put(key, new byte[key % 3]));
    keys.stream().filter(key -> key % 2 == 0).forEach(cache::remove);

    prefetcher.prefetch(keys);
    prefetcher.prefetch(List.of("of another type"));
    prefetcher.prefetch(List.of());

    assertThat(cache.unwrap(CacheStatisticsMXBean.class).getCacheGets()).isZero();
    assertThat(cache).hasSize(2500);
  }
}
