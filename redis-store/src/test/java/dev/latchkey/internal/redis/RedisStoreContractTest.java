package dev.latchkey.internal.redis;

import dev.latchkey.contract.StoreContract;
import dev.latchkey.contract.StoreFixture;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Properties;
import java.util.UUID;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.junit.jupiter.api.BeforeAll;

/** With {@code -Dcontract.cluster}, the suite runs on three nodes instead of one. */
class RedisStoreContractTest extends StoreContract {
  private static final boolean ON_CLUSTER = Boolean.getBoolean("contract.cluster");

  @BeforeAll
  static void needsRedis() {
    RedisServer.assumeInstalled();
  }

  @Override
  protected StoreFixture newFixture() {
    Properties properties = properties();
    properties.setProperty("latchkey.allowed-packages", "dev.latchkey.contract");
    properties.setProperty("latchkey.structural-keys", "dev.latchkey.contract");
    URI uri = URI.create("contract:" + UUID.randomUUID());
    return new RedisFixture(Caching.getCachingProvider().getCacheManager(uri, null, properties));
  }

  Properties properties() {
    return ON_CLUSTER
        ? RedisServer.properties(RedisCluster.shared().address())
        : RedisServer.shared().properties();
  }

  private record RedisFixture(CacheManager manager) implements StoreFixture {
    @Override
    public Duration unit() {
      return Duration.ofMillis(250);
    }

    @Override
    public void pass(Duration time) throws InterruptedException {
      Thread.sleep(time.toMillis() + 1);
    }

    @Override
    public InstantSource movedClock() {
      return null;
    }

    @Override
    public boolean supportsStoreByReference() {
      return false;
    }

    /** The suite's sizes are too small to share among a cluster's partitions. */
    @Override
    public boolean supportsEviction() {
      return !ON_CLUSTER;
    }
  }
}
