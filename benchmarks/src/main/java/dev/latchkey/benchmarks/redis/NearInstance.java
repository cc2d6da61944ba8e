package dev.latchkey.benchmarks.redis;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.cache.Cache;
import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.config.Config;

/** The cache of one instance of an application, with its own connections and its own copies. */
record NearInstance(UnaryOperator<String> get, BiConsumer<String, String> put, Runnable close) {
  static NearInstance open(NearContender client, String address) {
    if (client == NearContender.REDISSON) {
      Config config = new Config();
      config.useSingleServer().setAddress(address);
      RedissonClient redisson = Redisson.create(config);
      RLocalCachedMap<String, String> map =
          redisson.getLocalCachedMap(LocalCachedMapOptions.name("benchmark"));
      return new NearInstance(map::get, map::fastPut, redisson::shutdown);
    }
    Properties properties = new Properties();
    properties.setProperty("latchkey.store", address);
    var provider = new LatchkeyCachingProvider();
    var settings = new LatchkeyConfiguration<String, String>().setTypes(String.class, String.class);
    Cache<String, String> cache =
        provider
            .getCacheManager(null, null, properties)
            .createCache("benchmark", settings.setNearCache(client == NearContender.LATCHKEY));
    return new NearInstance(cache::get, cache::put, provider::close);
  }
}
