package dev.latchkey.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What the contract suite cannot show, since it moves the heap's clock. */
class KeepAliveTest {
  private final Thread holder = Thread.currentThread();
  private final CompletableFuture<Void> resumed = new CompletableFuture<>();

  /** Holds up any thread but the holder's. */
  private final class StallingKey {
    @Override
    public int hashCode() {
      if (!Thread.currentThread().equals(holder)) {
        resumed.join();
      }
      return 1;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof StallingKey;
    }

    @Override
    public String toString() {
      return "k";
    }
  }

  @Test
  void theHolderHearsOfItsLossAlsoIfTheRenewingThreadsAreStalled() {
    var settings = new LatchkeyConfiguration<StallingKey, String>().setStoreByValue(false);
    try (var manager = Fixtures.manager()) {
      var cache = LockingCache.of(manager.createCache("c", settings));
      var alive = cache.tryLock(new StallingKey(), Duration.ofMillis(200)).keepAlive();
      try {
        assertThat(alive.handle((done, failure) -> failure))
            .succeedsWithin(Duration.ofSeconds(10))
            .isInstanceOf(LockLostException.class);
      } finally {
        resumed.complete(null);
      }
    }
  }
}
