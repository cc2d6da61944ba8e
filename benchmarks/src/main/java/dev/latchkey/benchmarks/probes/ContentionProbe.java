package dev.latchkey.benchmarks.probes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;

/**
 * What a call costs on few threads and on many. Spinning and switching threads show in the CPU time
 * of the whole process, and waiting for a lock in the time for which the callers were blocked or
 * parked. Each result is the CPU time on few, the same on many, and the time blocked on many, in
 * nanoseconds a call.
 */
final class ContentionProbe {
  static final int FEW = 2;
  static final int MANY = 16;

  private static final int ENTRIES = 163_840;
  private static final int REQUESTS = 1 << 21;
  private static final int CALLS_PER_CLOCK_READING = 256;
  private static final long RUN_NANOS = MILLISECONDS.toNanos(1000);
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private record Cost(double cpuNanos, double blockedNanos) {}

  private ContentionProbe() {}

  static double[] put(Contender contender) {
    Cache<Long, Long> cache = contender.open(CacheSpec.of(2 * ENTRIES), Long.class, Long.class);
    return measure(cache, ENTRIES, key -> cache.put(key, key));
  }

  static double[] miss(Contender contender) {
    Cache<Long, Long> cache = contender.open(CacheSpec.of(ENTRIES), Long.class, Long.class);
    return measure(
        cache,
        128 * ENTRIES,
        key -> {
          if (cache.get(key) == null) {
            cache.put(key, key);
          }
        });
  }

  private static double[] measure(Cache<Long, Long> cache, int distinct, Consumer<Long> call) {
    try (CacheManager unused = cache.getCacheManager()) {
      for (Long key : SeededKeys.shuffled(SeededKeys.first(ENTRIES))) {
        cache.put(key, key);
      }
      Long[] requests =
          IntStream.generate(SeededKeys.zipf(distinct))
              .limit(REQUESTS)
              .mapToObj(SeededKeys::scramble)
              .toArray(Long[]::new);
      THREADS.setThreadContentionMonitoringEnabled(true);
      System.gc();
      var unusedWarmUp = run(FEW, requests, call);
      Cost few = run(FEW, requests, call);
      Cost many = run(MANY, requests, call);
      return new double[] {few.cpuNanos(), many.cpuNanos(), many.blockedNanos()};
    }
  }

  private static Cost run(int threads, Long[] requests, Consumer<Long> call) {
    LongAdder calls = new LongAdder();
    LongAdder blockedMillis = new LongAdder();
    long cpuBefore = processCpuNanos();
    long end = System.nanoTime() + RUN_NANOS;
    var runs = new CompletableFuture<?>[threads];
    for (int i = 0; i < threads; i++) {
      int first = REQUESTS / threads * i;
      runs[i] =
          CompletableFuture.runAsync(
              () -> {
                for (int step = 0; System.nanoTime() < end; step += CALLS_PER_CLOCK_READING) {
                  callMany(requests, first + step % (REQUESTS / threads), call);
                  calls.add(CALLS_PER_CLOCK_READING);
                }
                ThreadInfo self =
                    requireNonNull(THREADS.getThreadInfo(Thread.currentThread().getId()));
                blockedMillis.add(self.getBlockedTime() + self.getWaitedTime());
              },
              task -> new Thread(task).start());
    }
    CompletableFuture.allOf(runs).join();
    double count = calls.doubleValue();
    return new Cost(
        (processCpuNanos() - cpuBefore) / count, MILLISECONDS.toNanos(blockedMillis.sum()) / count);
  }

  private static void callMany(Long[] requests, int first, Consumer<Long> call) {
    for (int i = 0; i < CALLS_PER_CLOCK_READING; i++) {
      call.accept(requests[(first + i) & (REQUESTS - 1)]);
    }
  }

  private static long processCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
