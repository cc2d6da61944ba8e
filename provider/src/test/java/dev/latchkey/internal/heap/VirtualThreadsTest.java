package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.ChildJvm;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class VirtualThreadsTest {
  private static final int THREADS = 5000;
  private static final int CALLS = 100;
  private static final int COUNTERS = 4;

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void thousandsOfThemOnTwoCarriersAllFinishAndLoseNoUpdate() throws Exception {
    var options = List.of("-Djdk.virtualThreadScheduler.parallelism=2", "-Xmx256m");

    assertThat(ChildJvm.run(options, getClass())).contains("all finished");
  }

  public static void main(String[] arguments) throws Exception {
    for (boolean observed : new boolean[] {false, true}) {
      try (CacheManager manager = Fixtures.manager()) {
        var busy =
            cache(
                manager,
                "busy",
                new LatchkeyConfiguration<Integer, Integer>().setMaximumSize(12),
                observed);
        var counters =
            cache(
                manager,
                "counters",
                new LatchkeyConfiguration<Integer, Integer>().setEvictable(false),
                observed);
        stress(busy, counters);
      }
    }
    System.out.println("all finished");
  }

  private static LockingCache<Integer, Integer> cache(
      CacheManager manager,
      String name,
      LatchkeyConfiguration<Integer, Integer> settings,
      boolean observed) {
    var cache =
        LockingCache.of(manager.createCache(name, settings.setBusyTimeout(Duration.ofMinutes(1))));
    if (observed) {
      CacheEntryCreatedListener<Integer, Integer> listener = events -> LockSupport.parkNanos(1);
      cache.registerCacheEntryListener(
          new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, true));
      cache.changes(FeedStart.now()).close(); // The cache records its changes from now on.
    }
    return cache;
  }

  private static void stress(
      LockingCache<Integer, Integer> busy, LockingCache<Integer, Integer> counters)
      throws Exception {
    var virtual =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int thread = 0; thread < THREADS; thread++) {
      var random = new Random(thread);
      tasks.add(() -> work(busy, counters, random));
    }
    int increments = 0;
    for (Future<Integer> task : virtual.invokeAll(tasks, 2, MINUTES)) {
      increments += task.get();
    }
    assertThat(IntStream.range(0, COUNTERS).map(counters::get).sum()).isEqualTo(increments);
  }

  /** Returns how often it added to a counter. */
  private static int work(
      LockingCache<Integer, Integer> busy, LockingCache<Integer, Integer> counters, Random random) {
    int increments = 0;
    for (int call = 0; call < CALLS; call++) {
      int key = random.nextInt(16);
      switch (random.nextInt(6)) {
        case 0 -> busy.remove(key);
        case 1 -> busy.put(key, call);
        case 2 -> busy.withTimeToLive(Duration.ofMillis(1)).put(key, call);
        case 3 -> busy.get(key, absent -> absent);
        case 4 -> busy.get(key);
        default -> {
          increments++;
          counters.invoke(
              key % COUNTERS,
              (entry, none) -> {
                entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
                return null;
              });
        }
      }
    }
    return increments;
  }
}
