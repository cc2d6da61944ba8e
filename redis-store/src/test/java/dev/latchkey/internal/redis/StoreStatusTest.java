package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.lang.management.ManagementFactory;
import javax.cache.CacheException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class StoreStatusTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());

  @Test
  void anMBeanCountsRequestsErrorsAndTimeUntilTheManagerCloses() throws Exception {
    LockingCache<String, String> cache = cache(redis.properties());
    String uri = cache.getCacheManager().getURI().toString().replace(':', '.');
    var name = new ObjectName("dev.latchkey:type=Store,CacheManager=" + uri);
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    LatchkeyStoreMXBean status = JMX.newMXBeanProxy(server, name, LatchkeyStoreMXBean.class);

    for (int i = 0; i < 100; i++) {
      cache.get("k");
    }
    assertThat(status.getRequests()).isGreaterThanOrEqualTo(100);
    assertThat(status.getRequestNanos()).isPositive();
    assertThat(status.getErrors()).isZero();
    assertThat(status.getOutages()).isEmpty();

    redis.kill();
    assertThatThrownBy(() -> cache.get("k")).isInstanceOf(CacheException.class);
    assertThat(status.getErrors()).isPositive();
    assertThat(status.getOutages()).singleElement().asString().contains(":" + redis.port());

    cache.getCacheManager().close();
    assertThat(server.isRegistered(name)).isFalse();
  }

  @Test
  void aManagerWithoutCachesNoticesAnOutageAndItsEnd() throws Exception {
    LatchkeyStoreMXBean status =
        manager(redis.properties())
            .unwrap(ObservableCacheManager.class)
            .storeStatus()
            .orElseThrow();

    redis.kill();
    eventually("it is reported", () -> !status.getOutages().isEmpty());
    redis.restart();
    eventually("it is over", () -> status.getOutages().isEmpty());
  }
}
