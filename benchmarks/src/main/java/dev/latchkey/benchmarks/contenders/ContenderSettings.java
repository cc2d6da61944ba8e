package dev.latchkey.benchmarks.contenders;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.ASYNCHRONOUS_LISTENER;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.BY_VALUE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.CUSTOM_EXPIRY;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_ACCESS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.JCACHE_DEFAULTS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.MEMORY_BUDGET;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.READ_THROUGH;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.REFRESH;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.STATISTICS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.STRICT_BOUND;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.SYNCHRONOUS_LISTENER;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Scheduler;
import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import com.github.benmanes.caffeine.jcache.copy.JavaSerializationCopier;
import dev.latchkey.LatchkeyConfiguration;
import java.util.OptionalLong;
import java.util.concurrent.ForkJoinPool;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.cache2k.Cache2kBuilder;
import org.cache2k.jcache.ExtendedMutableConfiguration;
import org.cache2k.jcache.JCacheConfig;
import org.ehcache.config.builders.CacheConfigurationBuilder;
import org.ehcache.config.builders.ExpiryPolicyBuilder;
import org.ehcache.config.builders.ResourcePoolsBuilder;
import org.ehcache.jsr107.Eh107Configuration;

/**
 * Each provider's best configuration for a spec: its native settings wherever it has them, and
 * nothing switched on that the spec does not ask for.
 */
final class ContenderSettings {
  private ContenderSettings() {}

  static <K, V> Configuration<K, V> latchkey(CacheSpec spec, Class<K> keys, Class<V> values) {
    var configuration =
        new LatchkeyConfiguration<K, V>()
            .setTypes(keys, values)
            .setStoreByValue(spec.has(BY_VALUE));
    if (!spec.has(MEMORY_BUDGET)) {
      configuration.setMaximumSize(spec.maximumSize());
    }
    addUserCode(spec, values, configuration);
    if (spec.has(EXPIRE_AFTER_WRITE)) {
      configuration.setExpireAfterWrite(spec.lifetime());
    }
    if (spec.has(EXPIRE_AFTER_ACCESS)) {
      configuration.setExpireAfterAccess(spec.lifetime());
    }
    if (spec.has(REFRESH)) {
      configuration.setRefreshAfterWrite(spec.lifetime().dividedBy(2));
    }
    return configuration;
  }

  static <K, V> Configuration<K, V> caffeine(CacheSpec spec, Class<K> keys, Class<V> values) {
    var configuration =
        new CaffeineConfiguration<K, V>()
            .setTypes(keys, values)
            .setMaximumSize(OptionalLong.of(spec.maximumSize()))
            .setStoreByValue(spec.has(BY_VALUE))
            .setCopierFactory(JavaSerializationCopier::new)
            .setSchedulerFactory(Scheduler::systemScheduler);
    if (spec.has(CUSTOM_EXPIRY)) {
      configuration.setExpiryPolicyFactory(() -> new CustomExpiry(spec.lifetime()));
    }
    if (spec.has(READ_THROUGH)) {
      configuration.setReadThrough(true).setCacheLoaderFactory(() -> new KeyLoader<>(values));
    }
    if (spec.has(STRICT_BOUND) || spec.has(SYNCHRONOUS_LISTENER)) {
      // Caffeine evicts and calls listeners on another thread by default. That evicts faster but
      // exceeds the bound, and makes a writer wait for the other thread.
      configuration.setExecutorFactory(() -> Runnable::run);
    } else if (spec.has(ASYNCHRONOUS_LISTENER)) {
      // On two cores, a CompletableFuture that is given the common pool starts a thread a task.
      configuration.setExecutorFactory(() -> new ForkJoinPool(1));
    }
    if (spec.has(EXPIRE_AFTER_WRITE)) {
      configuration.setExpireAfterWrite(OptionalLong.of(spec.lifetime().toNanos()));
    }
    if (spec.has(EXPIRE_AFTER_ACCESS)) {
      configuration.setExpireAfterAccess(OptionalLong.of(spec.lifetime().toNanos()));
    }
    return configuration;
  }

  static <K, V> Configuration<K, V> cache2k(CacheSpec spec, Class<K> keys, Class<V> values) {
    boolean byValue = spec.has(BY_VALUE) || spec.has(JCACHE_DEFAULTS);
    boolean listens = spec.has(SYNCHRONOUS_LISTENER) || spec.has(ASYNCHRONOUS_LISTENER);
    var builder =
        Cache2kBuilder.of(keys, values)
            .entryCapacity(spec.maximumSize())
            .strictEviction(spec.has(STRICT_BOUND))
            .disableStatistics(!spec.has(STATISTICS))
            // Given a native configuration, cache2k otherwise ignores store-by-value.
            .with(
                JCacheConfig.class,
                jcache ->
                    jcache.copyAlwaysIfRequested(byValue).supportOnlineListenerAttachment(listens));
    if (spec.has(EXPIRE_AFTER_WRITE)) {
      builder.expireAfterWrite(spec.lifetime());
    }
    if (spec.has(ASYNCHRONOUS_LISTENER)) {
      builder.executor(new ForkJoinPool(1));
    }
    var configuration = ExtendedMutableConfiguration.of(builder);
    configuration.setTypes(keys, values).setStoreByValue(byValue);
    addUserCode(spec, values, configuration);
    if (spec.has(EXPIRE_AFTER_ACCESS)) {
      // Not cache2k's own idle scan, which may keep an entry for twice its lifetime.
      configuration.setExpiryPolicyFactory(
          TouchedExpiryPolicy.factoryOf(new Duration(MILLISECONDS, spec.lifetime().toMillis())));
    }
    return configuration;
  }

  static <K, V> Configuration<K, V> ehcache(CacheSpec spec, Class<K> keys, Class<V> values) {
    var heap = ResourcePoolsBuilder.heap(spec.maximumSize());
    var builder = CacheConfigurationBuilder.newCacheConfigurationBuilder(keys, values, heap);
    if (spec.has(BY_VALUE)) {
      builder = builder.withValueSerializingCopier(); // The keys are immutable.
    }
    if (spec.has(EXPIRE_AFTER_WRITE)) {
      builder = builder.withExpiry(ExpiryPolicyBuilder.timeToLiveExpiration(spec.lifetime()));
    }
    if (spec.has(EXPIRE_AFTER_ACCESS)) {
      builder = builder.withExpiry(ExpiryPolicyBuilder.timeToIdleExpiration(spec.lifetime()));
    }
    if (spec.has(CUSTOM_EXPIRY)) {
      builder =
          builder.withExpiry(
              ExpiryPolicyBuilder.expiry()
                  .create((key, value) -> spec.lifetime())
                  .update((key, oldValue, value) -> spec.lifetime())
                  .build());
    }
    if (spec.has(READ_THROUGH)) {
      builder = builder.withLoaderWriter(new KeyLoader.ForEhcache<K, V>(values));
    }
    return Eh107Configuration.fromEhcacheCacheConfiguration(builder);
  }

  private static <K, V> void addUserCode(
      CacheSpec spec, Class<V> values, MutableConfiguration<K, V> configuration) {
    if (spec.has(CUSTOM_EXPIRY)) {
      configuration.setExpiryPolicyFactory(() -> new CustomExpiry(spec.lifetime()));
    }
    if (spec.has(READ_THROUGH)) {
      configuration.setReadThrough(true).setCacheLoaderFactory(() -> new KeyLoader<>(values));
    }
  }
}
