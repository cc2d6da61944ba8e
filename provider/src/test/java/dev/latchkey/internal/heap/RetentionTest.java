package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.assertCollected;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cache by reference lets go of, as the garbage collector sees it. */
class RetentionTest {
  private static final Duration DAY = Duration.ofDays(1);

  private final MovedClock clock = new MovedClock();
  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final LockingCache<Object, Object> cache =
      LockingCache.of(
          manager.createCache(
              "cache",
              new LatchkeyConfiguration<>()
                  .setStoreByValue(false)
                  .setClock(clock)
                  .setFeedRetention(10)));

  @ParameterizedTest
  @ValueSource(strings = {"unlock", "remove", "lapse", "clear"})
  void aLockThatHasEndedLeavesNothingBehind(String ending) throws InterruptedException {
    Object key = new Object();
    var reference = new WeakReference<>(key);
    LockHandle handle = cache.lock(key, DAY, Duration.ZERO).handle();

    switch (ending) {
      case "unlock" -> cache.unlock(key, handle);
      case "remove" -> cache.removeAndUnlock(key, handle);
      case "lapse" -> clock.advance(DAY);
      default -> cache.clear();
    }
    key = null;

    assertCollected("the key", reference);
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "expire", "clear", "close"})
  void anEntryThatIsGoneLeavesNothingBehind(String ending) {
    Object key = new Object();
    var reference = new WeakReference<>(key);
    cache.put(key, key);
    cache.touch(key, DAY);

    switch (ending) {
      case "remove" -> cache.remove(key);
      case "expire" -> clock.advance(DAY);
      case "clear" -> cache.clear();
      default -> cache.close();
    }
    key = null;

    assertCollected("the entry", reference);
  }

  @Test
  void anUnfinishedIteratorKeepsNoValueThatWasRemoved() {
    Object value = new Object();
    var reference = new WeakReference<>(value);
    cache.put("first", "value");
    var unfinished = cache.iterator();
    assertThat(unfinished.hasNext()).isTrue();
    cache.put("second", value);
    IntStream.range(0, 100).forEach(key -> cache.put(key, "outgrows the iterator's shard"));

    cache.remove("second");
    value = null;

    assertCollected("the value", reference);
    assertThat(unfinished.next().getKey()).isEqualTo("first");
  }

  @Test
  void aStalledReaderHoldsOnToNothingPastTheRetention() throws InterruptedException {
    try (var stalled = cache.changes(FeedStart.now())) {
      cache.put("key", new Object());
      cache.put("key", new Object());
      var unread = new WeakReference<>(cache.get("key"));
      var read = new WeakReference<>(stalled.poll(1, Duration.ZERO).get(0).value());

      for (int i = 0; i < 11; i++) {
        cache.put("key", i);
      }

      assertCollected("a value that was read", read);
      assertCollected("a value that was not", unread);
    }
  }

  @Test
  void aReaderThatWasNeverClosedIsCollected() {
    var abandoned = new WeakReference<>(cache.changes(FeedStart.snapshot()));
    cache.put("key", "value");

    assertCollected("the reader", abandoned);
  }
}
