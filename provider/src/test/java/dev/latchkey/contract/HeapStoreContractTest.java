package dev.latchkey.contract;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import javax.cache.Caching;

class HeapStoreContractTest extends StoreContract {
  @Override
  protected StoreFixture newFixture() {
    return new HeapFixture();
  }

  private static final class HeapFixture implements StoreFixture {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    private final CacheManager manager =
        Caching.getCachingProvider()
            .getCacheManager(URI.create("contract:" + UUID.randomUUID()), null);

    @Override
    public CacheManager manager() {
      return manager;
    }

    @Override
    public Duration unit() {
      return Duration.ofSeconds(10);
    }

    @Override
    public void pass(Duration time) {
      now.updateAndGet(before -> before.plus(time));
    }

    @Override
    public InstantSource movedClock() {
      return now::get;
    }

    @Override
    public boolean supportsStoreByReference() {
      return true;
    }

    @Override
    public boolean supportsEviction() {
      return true;
    }
  }
}
