package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.store.StoreUnavailableException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.Caching;

/**
 * What each JVM does during a failover. It writes every call and its outcome to a file, in the
 * lines that {@link FailoverHistory} reads.
 */
final class FailoverWorkload implements OtherJvm.Program {
  /** The one cache is not evictable, and the other has the default settings. */
  static final List<String> CACHES = List.of("kept", "evictable");

  /** Enough that each node of a cluster has some. */
  private static final int COUNTERS = 8;

  private static final int REGISTERS = 200;

  /** How many keys each JVM writes. */
  static final int KEYS = CACHES.size() * (COUNTERS + REGISTERS);

  private static final Duration LEASE = Duration.ofSeconds(1);

  /** One call or a few, the number of which counts up. */
  private interface Step {
    void take(int number) throws InterruptedException;
  }

  private final String name = System.getProperty("workload.name");
  private PrintStream history;
  private volatile boolean stopped;

  static LockingCache<String, String> open(CacheManager manager, String cache) {
    var settings = new LatchkeyConfiguration<String, String>().setEvictable(!cache.equals("kept"));
    return LockingCache.of(manager.createCache(cache, settings));
  }

  @Override
  public void run() throws Exception {
    history = new PrintStream(System.getProperty("workload.history"), UTF_8);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      List<Step> steps = new ArrayList<>();
      for (String cacheName : CACHES) {
        LockingCache<String, String> cache = open(manager, cacheName);
        steps.add(i -> increment(cache, "counter-" + i % COUNTERS));
        steps.add(i -> increment(cache, "counter-" + 3 * i % COUNTERS));
        steps.add(i -> readAndWrite(cache, name + "-" + i % REGISTERS, i));
      }
      List<Future<?>> workers = new ArrayList<>();
      steps.forEach(step -> workers.add(threads.submit(() -> repeat(step))));
      OtherJvm.pause();
      stopped = true;
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
  }

  private Void repeat(Step step) throws InterruptedException {
    for (int i = 0; !stopped; i++) {
      try {
        step.take(i);
      } catch (StoreUnavailableException | EntryLockedException expected) {
        // Whatever was attempted is in the history.
      }
      Thread.sleep(1);
    }
    return null;
  }

  /** A counter's value is its count and the token of the lock under which that was written. */
  private void increment(LockingCache<String, String> cache, String key)
      throws InterruptedException {
    try (LockedEntry<String, String> locked = cache.lock(key, LEASE, Duration.ofMillis(50))) {
      String before = locked.value();
      long count = before == null ? 0 : Long.parseLong(before.substring(0, before.indexOf('@')));
      long token = locked.handle().fencingToken();
      String after = (count + 1) + "@" + token;
      String outcome = "unknown";
      try {
        cache.putAndUnlock(key, after, locked.handle());
        outcome = "acknowledged";
      } catch (LockLostException e) {
        outcome = "refused";
      } finally {
        record("increment", cache, key, outcome, after, before, token);
      }
    }
  }

  /** Only this thread writes the key: two puts and then a removal, on its passes over them all. */
  private void readAndWrite(LockingCache<String, String> cache, String key, int number) {
    record("read", cache, key, "acknowledged", cache.get(key));
    String value = (number / REGISTERS + number % REGISTERS) % 3 == 2 ? null : "v" + number;
    String outcome = "unknown";
    try {
      if (value == null) {
        cache.remove(key);
      } else {
        cache.put(key, value);
      }
      outcome = "acknowledged";
    } finally {
      record("write", cache, key, outcome, value);
    }
  }

  private void record(String kind, LockingCache<?, ?> cache, Object... fields) {
    String rest = Stream.of(fields).map(String::valueOf).collect(joining(" "));
    history.println(kind + " " + cache.getName() + " " + rest);
  }
}
