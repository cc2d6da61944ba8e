package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import javax.cache.event.CacheEntryEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of events when two managers write to one cache. */
class SharedChangesTest extends Managers {
  private final Properties properties = RedisServer.shared().properties();

  @ParameterizedTest
  @ValueSource(ints = {1, 10_000})
  void ownChangesAreHeardOnTheirThreadAndInOrderWithOthers(int retention) throws Exception {
    var settings = new LatchkeyConfiguration<String, Long>().setFeedRetention(retention);
    LockingCache<String, Long> mine = cache(properties, settings);
    LockingCache<String, Long> theirs = cache(properties, settings);
    Map<Long, Thread> heardOn = new ConcurrentHashMap<>();
    List<Long> versions = Collections.synchronizedList(new ArrayList<>());
    var unused =
        new Heard<>(mine) {
          @Override
          public void onCreated(
              Iterable<CacheEntryEvent<? extends String, ? extends Long>> events) {
            long version = events.iterator().next().unwrap(Change.class).version();
            versions.add(version);
            heardOn.put(version, Thread.currentThread());
          }
        };

    Future<?> others =
        threads.submit(() -> LongStream.range(0, 600).forEach(i -> theirs.put("k", i)));
    inParallel(
        4,
        () -> {
          for (long i = 0; i < 150; i++) {
            assertThat(heardOn.get(mine.putVersioned("k", i))).isSameAs(Thread.currentThread());
          }
          return null;
        });
    others.get();
    mine.put("k", 0L);

    assertThat(versions).isSorted().doesNotHaveDuplicates();
    long gaps = mine.unwrap(LatchkeyCacheMXBean.class).getListenerGaps();
    assertThat(gaps == 0).as("no gap was counted").isEqualTo(versions.size() == 1201);
    assertThat(versions.size()).isBetween(retention == 1 ? 601 : 1201, 1201);
  }

  @Test
  void anIteratorIsNeverOlderThanWhatAFeedHasReturned() throws Exception {
    LockingCache<String, String> mine = cache(properties);
    LockingCache<String, String> theirs = cache(properties);
    List.of("a", "b", "c", "d").forEach(key -> theirs.put(key, "old"));
    var feed = mine.changes(FeedStart.now());
    var entries = mine.iterator();
    List<String> order = new ArrayList<>();
    mine.forEach(entry -> order.add(entry.getKey()));
    assertThat(entries.next().getKey()).isEqualTo(order.get(0));

    theirs.put(order.get(2), "new");
    theirs.remove(order.get(3));
    take(feed, 2);

    assertThat(entries).toIterable().map(entry -> entry.getValue()).containsExactly("old", "new");
  }

  @Test
  void anIteratorDoesNotHandOutWhatExpiredAfterItWasReadAhead() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    cache.put("a", "v");
    cache.put("b", "v");
    String last = cache.iterator().next().getKey().equals("a") ? "b" : "a";
    cache.touch(last, Duration.ofMillis(200));
    var entries = cache.iterator();
    entries.next();

    Thread.sleep(201);

    assertThat(entries).isExhausted();
  }

  @Test
  void clearingIsNoGapForAnotherManagersListeners() throws Exception {
    LockingCache<String, String> mine = cache(properties);
    LockingCache<String, String> theirs = cache(properties);
    var heard = new Heard<>(mine);

    theirs.put("k", "1");
    theirs.clear();
    theirs.put("k", "2");

    eventually("both puts are heard", () -> heard.changes.size() == 2);
    assertThat(heard.described()).containsExactly("CREATED k null>1", "CREATED k null>2");
    assertThat(mine.unwrap(LatchkeyCacheMXBean.class).getListenerGaps()).isZero();
  }
}
