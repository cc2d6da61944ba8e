package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls that fail at one chosen point, which {@link ErrorsTest} would meet only by chance. */
class InterruptedCallsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final CacheManager manager = Fixtures.manager();
  private final MovedClock clock = new MovedClock();
  private final FragileKey key = new FragileKey();

  @AfterEach
  void close() {
    manager.close();
  }

  @Test
  void aWaiterThatFailsToLeaveItsQueueIsInNobodysWay() throws Exception {
    var queues = new WaitQueues<FragileKey>();
    var first = queues.join(key, new WaitQueues.Place());
    var second = queues.join(key, new WaitQueues.Place());

    key.overflowIn(() -> assertThatThrownBy(first::close).isInstanceOf(StackOverflowError.class));
    assertThat(second.awaitTurn(Duration.ofSeconds(10).toNanos())).isTrue();

    key.overflowIn(() -> assertThatThrownBy(second::close).isInstanceOf(StackOverflowError.class));
    assertThat(queues.hasWaiters(key)).isFalse();
  }

  @Test
  void aKeyWhoseWorkerFailedIsStillRefreshed() throws Exception {
    Queue<Runnable> background = new ArrayDeque<>();
    var cache =
        cache(
            new LatchkeyConfiguration<FragileKey, String>()
                .setClock(clock)
                .setRefreshAfterWrite(MINUTE)
                .setRefreshExecutor(background::add)
                .setReadThrough(true)
                .setCacheLoaderFactory(NewValues::new));
    cache.put(key, "old");
    clock.advance(MINUTE);
    assertThat(cache.get(key)).isEqualTo("old");

    key.overflowIn(background.remove());

    for (int i = 0; i < 500 && background.isEmpty(); i++) {
      Thread.sleep(10);
      assertThat(cache.get(key)).isEqualTo("old");
    }
    background.forEach(Runnable::run);
    assertThat(cache.get(key)).isEqualTo("new");
  }

  @Test
  void aClockThatFailsInARemovalLeavesTheEntry() {
    Thread caller = Thread.currentThread();
    var failing = new AtomicBoolean();
    InstantSource fragile =
        () -> {
          if (caller.equals(Thread.currentThread()) && failing.getAndSet(false)) {
            throw new IllegalStateException("no time");
          }
          return clock.instant();
        };
    var cache = cache(new LatchkeyConfiguration<FragileKey, String>().setClock(fragile));
    cache.withTimeToLive(MINUTE).put(key, "v");

    failing.set(true);
    assertThatThrownBy(() -> cache.remove(key)).hasMessage("no time");

    assertThat(cache.remove(key)).isTrue();
    assertThat(cache.estimatedSize()).isZero();
  }

  @Test
  void aClockThatFailsAtAnyReadingLeavesEveryEntryCounted() throws Exception {
    Thread caller = Thread.currentThread();
    var readingsLeft = new AtomicInteger();
    InstantSource fragile =
        () -> {
          if (caller.equals(Thread.currentThread()) && readingsLeft.decrementAndGet() == 0) {
            throw new IllegalStateException("no time");
          }
          return clock.instant();
        };
    for (int failing = 1; readingsLeft.get() <= 0; failing++) {
      var settings = new LatchkeyConfiguration<Integer, String>().setMaximumSize(2);
      try (var cache = LockingCache.of(manager.createCache("c", settings.setClock(fragile)))) {
        readingsLeft.set(failing);
        try {
          IntStream.range(0, 4).forEach(id -> cache.withTimeToLive(MINUTE).put(id, "v"));
          var unused = cache.lock(3, MINUTE, Duration.ZERO);
          cache.clear();
        } catch (IllegalStateException e) {
          assertThat(e).hasMessage("no time");
        }
        int left = readingsLeft.getAndSet(0);

        cache.put(100, "v");
        cache.put(101, "v");
        assertThat(cache).as("after reading %d", failing).hasSize(2);
        assertThat(cache.estimatedSize()).isEqualTo(2);
        cache.clear();
        assertThat(cache.estimatedSize()).as("after reading %d", failing).isZero();
        readingsLeft.set(left);
      }
      manager.destroyCache("c");
    }
  }

  private LockingCache<FragileKey, String> cache(
      LatchkeyConfiguration<FragileKey, String> settings) {
    return LockingCache.of(manager.createCache("c", settings.setStoreByValue(false)));
  }

  private static final class FragileKey {
    private Thread overflowing;

    void overflowIn(Runnable call) {
      overflowing = Thread.currentThread();
      call.run();
      overflowing = null;
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      if (Thread.currentThread().equals(overflowing)) {
        throw new StackOverflowError();
      }
      return 1;
    }
  }

  private static final class NewValues implements CacheLoader<FragileKey, String> {
    @Override
    public String load(FragileKey key) {
      return "new";
    }

    @Override
    public Map<FragileKey, String> loadAll(Iterable<? extends FragileKey> keys) {
      return Map.of(keys.iterator().next(), "new");
    }
  }
}
