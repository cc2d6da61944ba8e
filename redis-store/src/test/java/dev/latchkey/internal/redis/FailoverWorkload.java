package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.store.StoreUnavailableException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheException;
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
  private static final Duration JOB_LEASE = Duration.ofSeconds(30);
  private static final Duration MAX_WAIT = Duration.ofMillis(50);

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
      List<LongJob> jobs = new ArrayList<>();
      for (String cacheName : CACHES) {
        LockingCache<String, String> cache = open(manager, cacheName);
        jobs.add(new LongJob(cache));
        steps.add(i -> increment(cache, "counter-" + i % COUNTERS));
        steps.add(
            i ->
                incrementBoth(
                    cache, "counter-" + i % COUNTERS, "counter-" + (3 * i + 1) % COUNTERS));
        steps.add(i -> readAndWrite(cache, name + "-" + i % REGISTERS, i));
      }
      List<Future<?>> workers = new ArrayList<>();
      steps.forEach(step -> workers.add(threads.submit(() -> repeat(step))));
      OtherJvm.pause();
      stopped = true;
      for (Future<?> worker : workers) {
        worker.get();
      }
      for (LongJob job : jobs) {
        job.finish();
      }
    }
  }

  private Void repeat(Step step) throws InterruptedException {
    for (int i = 0; !stopped; i++) {
      try {
        step.take(i);
      } catch (StoreUnavailableException | EntryLockedException | LockLostException expected) {
        // Whatever was attempted is in the history.
      }
      Thread.sleep(1);
    }
    return null;
  }

  private void increment(LockingCache<String, String> cache, String key)
      throws InterruptedException {
    try (var locked = cache.lock(key, LEASE, MAX_WAIT)) {
      commit(cache, List.of(locked), () -> cache.putAndUnlock(key, next(locked), locked.handle()));
    }
  }

  private void incrementBoth(LockingCache<String, String> cache, String one, String other)
      throws InterruptedException {
    try (var locked = cache.lockAll(Set.of(one, other), LEASE, MAX_WAIT)) {
      var unused = locked.keepAlive();
      var values = Map.of(one, next(locked.get(one)), other, next(locked.get(other)));
      commit(
          cache, List.of(locked.get(one), locked.get(other)), () -> locked.putAllAndUnlock(values));
    }
  }

  private void commit(
      LockingCache<String, String> cache, List<LockedEntry<String, String>> locks, Runnable write) {
    String outcome = "unknown";
    try {
      write.run();
      outcome = "acknowledged";
    } catch (LockLostException e) {
      outcome = "refused";
    } catch (CacheException halfDone) {
      if (locks.size() == 1) {
        throw halfDone;
      }
    } finally {
      for (var lock : locks) {
        long token = lock.handle().fencingToken();
        record("increment", cache, lock.key(), outcome, next(lock), lock.value(), token);
      }
    }
  }

  /** A counter's value is its count and the token of the lock under which that was written. */
  private static String next(LockedEntry<String, String> counter) {
    String before = counter.value();
    long count = before == null ? 0 : Long.parseLong(before.substring(0, before.indexOf('@')));
    return (count + 1) + "@" + counter.handle().fencingToken();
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

  /** Keeps locks on every node alive from before the failover until after it. */
  private final class LongJob {
    private final Set<String> keys =
        IntStream.range(0, COUNTERS).mapToObj(i -> "job-" + name + i).collect(toSet());
    private final LockingCache<String, String> cache;
    private final LockedEntries<String, String> locked;
    private final CompletableFuture<Void> alive;

    LongJob(LockingCache<String, String> cache) throws Exception {
      this.cache = cache;
      this.locked = Managers.onceBack(() -> cache.lockAll(keys, JOB_LEASE, Duration.ZERO));
      this.alive = locked.keepAlive();
    }

    /** Shortens the leases, to see that renewals reach the new primary. */
    void finish() throws Exception {
      Duration shorter = JOB_LEASE.dividedBy(2);
      for (String key : keys) {
        Managers.eventually(
            key + " is still locked",
            () -> {
              cache.renew(key, locked.get(key).handle(), shorter);
              return true;
            });
      }
      Managers.eventually(
          "the job's locks are renewed",
          () ->
              cache.locks(100).stream()
                      .filter(lock -> keys.contains(lock.key()))
                      .filter(lock -> lock.remainingLease().compareTo(shorter) > 0)
                      .count()
                  == keys.size());
      assertThat(alive).isNotDone();
    }
  }
}
