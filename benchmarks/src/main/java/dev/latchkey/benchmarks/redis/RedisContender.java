package dev.latchkey.benchmarks.redis;

import java.net.URI;
import java.time.Duration;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.Caching;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ModifiedExpiryPolicy;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** A client of Redis, with its default settings. */
public enum RedisContender {
  LATCHKEY,
  LETTUCE,
  REDISSON;

  static final String[] KEYS =
      IntStream.range(0, 10_000).mapToObj(i -> "key-" + i).toArray(String[]::new);
  static final byte[] VALUE = new byte[100];

  static {
    new Random(1).nextBytes(VALUE);
  }

  /** Opens a cache on that server, and puts every key. */
  MeasuredCache openFilled(String address, @Nullable Duration lifetime) {
    MeasuredCache cache =
        this == LETTUCE
            ? new MeasuredCache.OfLettuce(address, lifetime)
            : new MeasuredCache.OfCache(openCache(address, lifetime));
    for (String key : KEYS) {
      cache.put(key, VALUE);
    }
    return cache;
  }

  Cache<String, byte[]> openCache(String address, @Nullable Duration lifetime) {
    var settings = new MutableConfiguration<String, byte[]>().setTypes(String.class, byte[].class);
    if (lifetime != null) {
      settings.setExpiryPolicyFactory(
          ModifiedExpiryPolicy.factoryOf(
              new javax.cache.expiry.Duration(TimeUnit.MILLISECONDS, lifetime.toMillis())));
    }
    Properties properties = new Properties();
    Configuration<String, byte[]> configuration = settings;
    String providerClass = "dev.latchkey.LatchkeyCachingProvider";
    if (this == LATCHKEY) {
      properties.setProperty("latchkey.store", address);
    } else {
      Config config = new Config();
      config.useSingleServer().setAddress(address);
      configuration = RedissonConfiguration.fromConfig(config, settings);
      providerClass = "org.redisson.jcache.JCachingProvider";
    }
    var provider = Caching.getCachingProvider(providerClass);
    URI uri = provider.getDefaultURI();
    return provider.getCacheManager(uri, null, properties).createCache("benchmark", configuration);
  }
}
