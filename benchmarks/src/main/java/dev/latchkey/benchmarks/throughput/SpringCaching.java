package dev.latchkey.benchmarks.throughput;

import static dev.latchkey.benchmarks.throughput.CacheFixture.ENTRIES;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.Order;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.jcache.JCacheCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;

/**
 * Hits on a {@code @Cacheable} method. Caffeine runs under Spring's own manager for it, as its
 * users run it, which never copies; the others run under the JCache manager.
 */
final class SpringCaching {
  private SpringCaching() {}

  @Configuration(proxyBeanMethods = false)
  @EnableCaching
  static class Application {}

  /** Two arguments make Spring build a {@code SimpleKey}. */
  public static class Orders {
    private final AtomicInteger loads = new AtomicInteger();

    @Cacheable(Contender.CACHE_NAME)
    public Order find(String shop, Long id) {
      loads.incrementAndGet();
      return new Order(id);
    }
  }

  static CacheCall find(CacheFixture fixture, CacheSpec.Option... options) {
    CacheManager manager = manager(fixture, CacheFixture.roomFor(ENTRIES, options));
    var target = new Orders();
    var context = new AnnotationConfigApplicationContext();
    context.register(Application.class);
    context.registerBean(CacheManager.class, () -> manager);
    context.registerBean(Orders.class, () -> target);
    context.refresh();
    fixture.onClose(context::close);

    Orders orders = context.getBean(Orders.class);
    Long[] ids = SeededKeys.first(ENTRIES);
    for (Long id : ids) {
      orders.find("shop", id);
    }
    fixture.onClose(
        () -> {
          if (target.loads.get() != ENTRIES) {
            throw new IllegalStateException(fixture.contender.title() + " missed under Spring");
          }
        });
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step -> orders.find("shop", requests.at(step));
  }

  private static CacheManager manager(CacheFixture fixture, CacheSpec spec) {
    if (fixture.contender == Contender.CAFFEINE) {
      var manager = new CaffeineCacheManager();
      manager.setCaffeine(Caffeine.newBuilder().maximumSize(spec.maximumSize()));
      return manager;
    }
    return new JCacheCacheManager(fixture.open(spec, Object.class, Object.class).getCacheManager());
  }
}
