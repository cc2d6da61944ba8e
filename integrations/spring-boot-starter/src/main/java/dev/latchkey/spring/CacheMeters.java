package dev.latchkey.spring;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import org.jspecify.annotations.Nullable;

/**
 * The meters of a manager's store, and of every cache that it has or will have. They do not go
 * through JMX, where the caches of two application contexts have the same names.
 */
final class CacheMeters implements MeterBinder {
  /** Meters refer to these weakly, and outlive a cache that is destroyed and created again. */
  private final Map<String, Latest> caches = new ConcurrentHashMap<>();

  private final ObservableCacheManager manager;

  CacheMeters(CacheManager manager) {
    this.manager = manager.unwrap(ObservableCacheManager.class);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    manager.storeStatus().ifPresent(store -> bindStore(store, registry));
    manager.observeCaches(
        cache -> {
          Latest latest = caches.computeIfAbsent(cache.getName(), name -> new Latest(cache));
          latest.cache = cache;
          new Binder(latest, cache.getName()).bindTo(registry);
        });
  }

  private static void bindStore(LatchkeyStoreMXBean store, MeterRegistry registry) {
    FunctionTimer.builder(
            "latchkey.store.requests",
            store,
            LatchkeyStoreMXBean::getRequests,
            LatchkeyStoreMXBean::getRequestNanos,
            NANOSECONDS)
        .description("Requests to the store's servers")
        .register(registry);
    FunctionCounter.builder("latchkey.store.errors", store, LatchkeyStoreMXBean::getErrors)
        .description("Requests to the store's servers that failed")
        .register(registry);
    Gauge.builder("latchkey.store.outages", store, status -> status.getOutages().size())
        .description("Servers of the store that cannot be used")
        .register(registry);
  }

  private static final class Latest {
    volatile Cache<?, ?> cache;

    Latest(Cache<?, ?> cache) {
      this.cache = cache;
    }

    CacheStatisticsMXBean statistics() {
      return cache.unwrap(CacheStatisticsMXBean.class);
    }

    LatchkeyCacheMXBean figures() {
      return cache.unwrap(LatchkeyCacheMXBean.class);
    }
  }

  private static final class Binder extends CacheMeterBinder<Latest> {
    /** Micrometer's own words, since Prometheus wants one description for a name. */
    private static final String SIZE =
        "The number of entries in this cache. This may be an approximation, depending on the type of cache.";

    private final Latest latest;

    /** Has the tags that Spring Boot gives, since Prometheus wants the same on all of a name. */
    Binder(Latest latest, String name) {
      super(latest, name, Tags.of("name", name, "cache.manager", "cacheManager"));
      this.latest = latest;
    }

    /** The size is registered below, since Micrometer would ask the store for it at start-up. */
    @Override
    protected @Nullable Long size() {
      return null;
    }

    @Override
    protected long hitCount() {
      return latest.statistics().getCacheHits();
    }

    @Override
    protected Long missCount() {
      return latest.statistics().getCacheMisses();
    }

    @Override
    protected Long evictionCount() {
      return latest.statistics().getCacheEvictions();
    }

    @Override
    protected long putCount() {
      return latest.statistics().getCachePuts();
    }

    @Override
    protected void bindImplementationSpecificMetrics(MeterRegistry registry) {
      count(registry, "cache.removals", "Removed entries", c -> c.statistics().getCacheRemovals());
      count(registry, "cache.locks.granted", "Granted locks", c -> c.figures().getLocksGranted());
      count(registry, "cache.locks.refused", "Refused locks", c -> c.figures().getLocksRefused());
      count(registry, "cache.locks.lapsed", "Lapsed leases", c -> c.figures().getLocksLapsed());
      count(
          registry,
          "cache.annotation.failures",
          "Failures of the cache that annotated methods went on without",
          c -> c.figures().getAnnotationFailures());
      count(registry, "cache.refreshes", "Refreshed entries", c -> c.figures().getRefreshes());
      count(
          registry,
          "cache.refresh.failures",
          "Reloads that failed, and left the old value",
          c -> c.figures().getRefreshFailures());
      time(
          registry,
          "cache.locks.waiting",
          "Requests that waited for a lock",
          LatchkeyCacheMXBean::getLockWaits,
          LatchkeyCacheMXBean::getLockWaitMicros);
      time(
          registry,
          "cache.locks.holding",
          "Locks that have ended, and for how long they were held",
          LatchkeyCacheMXBean::getLocksEnded,
          LatchkeyCacheMXBean::getLockHeldMicros);
      gauge(registry, "cache.size", SIZE, LatchkeyCacheMXBean::getEstimatedSize);
      gauge(
          registry,
          "cache.locks.held",
          "Keys that are locked now",
          LatchkeyCacheMXBean::getLocksHeld);
      bindNearCache(registry);
    }

    /** Any cache on a shared store may have to wait for the near caches of other instances. */
    private void bindNearCache(MeterRegistry registry) {
      count(registry, "cache.near.hits", "Hits in the near cache", c -> c.figures().getNearHits());
      count(
          registry,
          "cache.near.misses",
          "Reads that the near cache passed on to the store",
          c -> c.figures().getNearMisses());
      FunctionTimer.builder(
              "cache.near.waits",
              latest,
              c -> c.figures().getNearWaits(),
              c -> c.figures().getNearWaitNanos(),
              NANOSECONDS)
          .tags(getTagsWithCacheName())
          .description("Waits for near caches to acknowledge a change")
          .register(registry);
    }

    private void time(
        MeterRegistry registry,
        String name,
        String description,
        ToLongFunction<LatchkeyCacheMXBean> count,
        ToDoubleFunction<LatchkeyCacheMXBean> micros) {
      FunctionTimer.builder(
              name,
              latest,
              cache -> count.applyAsLong(cache.figures()),
              cache -> micros.applyAsDouble(cache.figures()),
              MICROSECONDS)
          .tags(getTagsWithCacheName())
          .description(description)
          .register(registry);
    }

    /** Has no value while the store cannot tell. */
    private void gauge(
        MeterRegistry registry,
        String name,
        String description,
        ToDoubleFunction<LatchkeyCacheMXBean> figure) {
      ToDoubleFunction<Latest> value =
          cache -> {
            try {
              return figure.applyAsDouble(cache.figures());
            } catch (CacheException reportedByHealth) {
              return Double.NaN;
            }
          };
      Gauge.builder(name, latest, value)
          .tags(getTagsWithCacheName())
          .description(description)
          .register(registry);
    }

    private void count(
        MeterRegistry registry, String name, String description, ToDoubleFunction<Latest> total) {
      FunctionCounter.builder(name, latest, total)
          .tags(getTagsWithCacheName())
          .description(description)
          .register(registry);
    }
  }
}
