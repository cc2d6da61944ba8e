package dev.latchkey.examples;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import javax.cache.CacheManager;
import javax.cache.event.CacheEntryUpdatedListener;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The samples in the page on the change feed. */
class FeedSamplesTest {
  private final CacheManager manager = new LatchkeyCachingProvider().getCacheManager();
  private final LockingCache<String, Long> prices =
      LockingCache.of(manager.createCache("prices", new LatchkeyConfiguration<String, Long>()));

  @AfterEach
  void close() {
    manager.close();
  }

  @Test
  void snapshotAndResume() throws InterruptedException {
    prices.putAll(Map.of("tea", 3L, "jam", 4L));

    Map<String, Long> mirror = new HashMap<>();
    String position;
    try (ChangeFeed<String, Long> feed = prices.changes(FeedStart.snapshot())) {
      while (!feed.snapshotComplete()) {
        for (Change<String, Long> change : feed.poll(100, Duration.ofSeconds(1))) {
          mirror.compute(change.key(), (key, old) -> change.value()); // null removes
        }
      }
      position = feed.position();
    }

    assertThat(mirror).isEqualTo(Map.of("tea", 3L, "jam", 4L));
    prices.remove("jam");

    try (ChangeFeed<String, Long> feed = prices.changes(FeedStart.after(position))) {
      for (Change<String, Long> change : feed.poll(100, Duration.ofSeconds(1))) {
        mirror.compute(change.key(), (key, old) -> change.value());
      }
    }

    assertThat(mirror).isEqualTo(Map.of("tea", 3L));
  }

  @Test
  void forwardToAListener() throws Exception {
    BlockingQueue<Long> versions = new LinkedBlockingQueue<>();
    prices.put("tea", 3L);

    CacheEntryUpdatedListener<String, Long> listener =
        events -> events.forEach(event -> versions.add(event.unwrap(Change.class).version()));
    ChangeFeed<String, Long> feed = prices.changes(FeedStart.now());
    CompletableFuture<Void> done = feed.forwardTo(listener);

    prices.put("tea", 4L);
    assertThat(versions.poll(30, SECONDS)).isEqualTo(prices.getVersioned("tea").version());
    feed.close();
    assertThat(done).succeedsWithin(Duration.ofSeconds(30));
  }
}
