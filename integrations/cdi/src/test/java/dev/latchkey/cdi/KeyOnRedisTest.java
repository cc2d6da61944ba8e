package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.redis.testing.RedisServer;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;

class KeyOnRedisTest {
  @Test
  void theDefaultKeyWithArraysMeetsItsEqualInAnotherManagerWithNoSetting() {
    try (RedisServer redis = RedisServer.start()) {
      Properties settings = redis.properties();
      try (CacheManager one = new LatchkeyCachingProvider().getCacheManager(null, null, settings);
          CacheManager other =
              new LatchkeyCachingProvider().getCacheManager(null, null, settings)) {
        one.createCache("results", new MutableConfiguration<>()).put(key(new int[] {1, 2}), "hit");
        Cache<Object, Object> seen = other.createCache("results", new MutableConfiguration<>());

        assertThat(seen.get(key(new int[] {1, 2}))).isEqualTo("hit");
        assertThat(seen.get(key(new int[] {2, 1}))).isNull();
        assertThat(seen.get(key(new Integer[] {1, 2}))).isNull();
        assertThat(seen.iterator().next().getKey()).isEqualTo(key(new int[] {1, 2}));
      }
    }
  }

  private static ParameterKey key(Object array) {
    return ParameterKey.of("tea", null, array, new String[][] {{"a", null}});
  }
}
