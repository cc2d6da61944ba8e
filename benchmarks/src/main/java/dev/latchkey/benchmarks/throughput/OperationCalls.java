package dev.latchkey.benchmarks.throughput;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.ASYNCHRONOUS_LISTENER;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.READ_THROUGH;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.REFRESH;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.SYNCHRONOUS_LISTENER;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import dev.latchkey.benchmarks.throughput.CacheFixture.Filled;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryUpdatedListener;

/** The rest of JCache: bulk calls, iteration, loaders and listeners; and locks. */
final class OperationCalls {
  static final int KEYS_PER_BATCH = 100;

  private static final int BATCHES = 2048;
  private static final int PUTS_PER_LAG_CHECK = 256;
  private static final int MOST_UNHEARD = 2048;
  private static final long MOST_LAG_NANOS = SECONDS.toNanos(10);

  private OperationCalls() {}

  static CacheCall getAll(Filled<Long, Long> filled) {
    List<Map<Long, Long>> batches = batches(filled.requests());
    return step -> filled.cache().getAll(batches.get(batchAt(step)).keySet());
  }

  static CacheCall putAll(Filled<Long, Long> filled) {
    List<Map<Long, Long>> batches = batches(filled.requests());
    return step -> {
      filled.cache().putAll(batches.get(batchAt(step)));
      return null;
    };
  }

  static CacheCall getAndPut(Filled<Long, Long> filled) {
    ZipfRequests<Long> requests = filled.requests();
    return step -> filled.cache().getAndPut(requests.at(step), requests.at(step + 1));
  }

  static CacheCall putIfAbsent(Filled<Long, Long> filled) {
    ZipfRequests<Long> requests = filled.requests();
    return step -> filled.cache().putIfAbsent(requests.at(step), requests.at(step + 1));
  }

  static CacheCall iterate(Filled<Long, Long> filled) {
    return step -> {
      long sum = 0;
      for (Cache.Entry<Long, Long> entry : filled.cache()) {
        sum += entry.getKey() ^ entry.getValue();
      }
      return sum;
    };
  }

  static CacheCall readThrough(CacheFixture fixture, int entries) {
    Filled<Long, Long> full = fixture.evicting(entries, READ_THROUGH);
    return step -> requireNonNull(full.cache().get(full.requests().at(step)));
  }

  /** Hits on entries that are not due yet. Caffeine runs natively, which is its faster way. */
  static CacheCall getWithRefresh(CacheFixture fixture, int entries) {
    if (fixture.contender == Contender.LATCHKEY) {
      return CacheCalls.get(fixture.longs(entries, READ_THROUGH, EXPIRE_AFTER_WRITE, REFRESH));
    }
    CacheSpec spec = CacheFixture.roomFor(entries);
    LoadingCache<Long, Long> cache =
        Caffeine.newBuilder()
            .maximumSize(spec.maximumSize())
            .expireAfterWrite(spec.lifetime())
            .refreshAfterWrite(spec.lifetime().dividedBy(2))
            .build(key -> key);
    for (Long key : SeededKeys.shuffled(SeededKeys.first(entries))) {
      cache.put(key, key);
    }
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(entries);
    return step -> cache.get(requests.at(step));
  }

  /** Writers wait when the listener is behind, so the figure is a rate that it sustains too. */
  static CacheCall putWithListener(CacheFixture fixture, int entries, boolean synchronous) {
    Filled<Long, Long> filled =
        fixture.longs(entries, synchronous ? SYNCHRONOUS_LISTENER : ASYNCHRONOUS_LISTENER);
    LongAdder unheard = new LongAdder();
    CacheEntryUpdatedListener<Long, Long> listener =
        events -> events.forEach(event -> unheard.add(event.getValue() == null ? 0 : -1));
    filled
        .cache()
        .registerCacheEntryListener(
            new MutableCacheEntryListenerConfiguration<>(
                () -> listener, null, /* isOldValueRequired= */ false, synchronous));
    CacheCall put = CacheCalls.put(filled);
    return step -> {
      if (step % PUTS_PER_LAG_CHECK == 0) {
        unheard.add(PUTS_PER_LAG_CHECK);
        awaitListener(unheard);
      }
      return put.run(step);
    };
  }

  /**
   * Counts only completed updates: a thread that is refused tries the next key. The peers have no
   * locks, so they do what comes nearest.
   */
  static CacheCall incrementUnderLock(CacheFixture fixture, int entries) {
    Filled<Long, Long> filled = fixture.longs(entries);
    if (fixture.contender != Contender.LATCHKEY) {
      return incrementByReplace(filled);
    }
    LockingCache<Long, Long> cache = LockingCache.of(filled.cache());
    return step -> {
      for (int attempt = step; ; attempt++) {
        Long key = filled.requests().at(attempt);
        try {
          LockedEntry<Long, Long> locked = requireNonNull(cache.getAndLock(key));
          cache.putAndUnlock(key, requireNonNull(locked.value()) + 1, locked.handle());
          return locked;
        } catch (EntryLockedException refused) {
          Thread.onSpinWait();
        }
      }
    };
  }

  static CacheCall incrementByReplace(Filled<Long, Long> filled) {
    return step -> {
      for (int attempt = step; ; attempt++) {
        Long key = filled.requests().at(attempt);
        Long value = filled.cache().get(key);
        if (filled.cache().replace(key, value, value + 1)) {
          return value;
        }
      }
    };
  }

  @SuppressWarnings("ThreadPriorityCheck") // The listener may need this core.
  private static void awaitListener(LongAdder unheard) {
    long start = System.nanoTime();
    while (unheard.sum() > MOST_UNHEARD) {
      if (System.nanoTime() - start > MOST_LAG_NANOS) {
        throw new IllegalStateException("The listener did not hear of every put");
      }
      Thread.yield();
    }
  }

  private static List<Map<Long, Long>> batches(ZipfRequests<Long> requests) {
    List<Map<Long, Long>> batches = new ArrayList<>();
    for (int step = 0; batches.size() < BATCHES; ) {
      Map<Long, Long> batch = new HashMap<>();
      for (; batch.size() < KEYS_PER_BATCH; step++) {
        batch.put(requests.at(step), requests.at(step + 1));
      }
      batches.add(batch);
    }
    return batches;
  }

  /** Keeps the threads, whose steps are far apart, on different batches. */
  private static int batchAt(int step) {
    return (step + step / (ZipfRequests.PERIOD / BATCHES)) & (BATCHES - 1);
  }
}
