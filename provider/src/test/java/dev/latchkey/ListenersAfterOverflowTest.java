package dev.latchkey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.locking.Change;
import dev.latchkey.support.ChildJvm;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryUpdatedListener;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs in a JVM of its own, since a class that overflows while it initializes is lost for good. */
class ListenersAfterOverflowTest {
  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=4"})
  void writesThatOverflowAtEveryDepthLeaveTheirKeysAndTheirThreadUsable(String compilers)
      throws Exception {
    assertThat(ChildJvm.run(List.of(compilers), Overflows.class)).contains("all were heard");
  }

  /** Writes one key at each depth near the end of the stack, and then all of them from its top. */
  static final class Overflows {
    private static final int KEYS = 400;

    private final Cache<Integer, Integer> cache;
    private final Listener synchronous = new Listener();
    private final Listener asynchronous = new Listener();
    private int nextKey;
    private int failures;

    private static final class Listener implements CacheEntryUpdatedListener<Integer, Integer> {
      final long[] versions = new long[KEYS];
      final int[] values = new int[KEYS];
      final Thread[] threads = new Thread[KEYS];
      boolean outOfOrder;

      @Override
      public synchronized void onUpdated(
          Iterable<CacheEntryEvent<? extends Integer, ? extends Integer>> events) {
        for (var event : events) {
          long version = event.unwrap(Change.class).version();
          outOfOrder |= version <= versions[event.getKey()];
          versions[event.getKey()] = version;
          values[event.getKey()] = event.getValue();
          threads[event.getKey()] = Thread.currentThread();
        }
      }
    }

    private Overflows(CacheManager manager) {
      cache =
          manager.createCache(
              "overflows",
              new LatchkeyConfiguration<Integer, Integer>()
                  .setBusyTimeout(Duration.ofSeconds(10))
                  .addCacheEntryListenerConfiguration(configuration(synchronous, true))
                  .addCacheEntryListenerConfiguration(configuration(asynchronous, false)));
    }

    public static void main(String[] arguments) throws Exception {
      try (CacheManager manager = new PrivateCacheManager()) {
        var task = new FutureTask<>(new Overflows(manager)::run, null);
        new Thread(null, task, "small", 300_000).start();
        task.get();
      }
      System.out.println("all were heard");
    }

    private void run() {
      for (int key = 0; key < KEYS; key++) {
        cache.put(key, 0);
      }
      List<IntConsumer> writes =
          List.of(
              key -> cache.put(key, 0),
              key -> cache.putAll(Map.of(key, 0)),
              key -> cache.getAndReplace(key, 0),
              key ->
                  cache.invoke(
                      key,
                      (entry, none) -> {
                        entry.setValue(0);
                        return null;
                      }));
      for (IntConsumer write : writes) {
        write.accept(0);
        nextKey = 0;
        failures = 0;
        writeWhileUnwinding(write);
        assertThat(failures).isPositive();

        for (int key = 0; key < KEYS; key++) {
          synchronous.threads[key] = null;
          cache.put(key, 1);
          assertThat(synchronous.values[key]).isOne();
        }
        assertThat(synchronous.threads).containsOnly(Thread.currentThread());
      }
      cache.close();
      assertThat(Arrays.stream(asynchronous.values)).containsOnly(1);
      assertThat(synchronous.outOfOrder || asynchronous.outOfOrder).isFalse();
    }

    @SuppressWarnings("InfiniteRecursion")
    private void writeWhileUnwinding(IntConsumer write) {
      try {
        writeWhileUnwinding(write);
      } catch (StackOverflowError end) {
        // This is the deepest frame, and each one above it has a little more room.
      }
      if (nextKey < KEYS) {
        try {
          write.accept(nextKey++);
        } catch (RuntimeException | StackOverflowError expected) {
          failures++;
        }
      }
    }

    private static MutableCacheEntryListenerConfiguration<Integer, Integer> configuration(
        Listener listener, boolean synchronous) {
      return new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, synchronous);
    }
  }
}
