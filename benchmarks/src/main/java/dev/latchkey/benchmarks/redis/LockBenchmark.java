package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;
import static dev.latchkey.benchmarks.redis.RedisContender.VALUE;

import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Locks a uniformly chosen key and commits a value, which waits for any replicas twice. */
@State(Scope.Benchmark)
@Fork(
    value = 1,
    jvmArgs = {"-Xms1g", "-Xmx1g"})
@Warmup(iterations = 2, time = 5)
@Measurement(iterations = 10, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class LockBenchmark {
  private static final Duration AMPLE = Duration.ofSeconds(10);

  @Param("LATCHKEY")
  public RedisContender client;

  /** Given by {@link CompareOnRedis}. */
  @Param("")
  public String address;

  private LockingCache<String, byte[]> cache;

  @Setup
  public void open() {
    cache = LockingCache.of(client.openCache(address, /* lifetime= */ null));
  }

  @TearDown
  public void close() {
    cache.getCacheManager().close();
  }

  @Benchmark
  @Threads(16)
  public long lock() throws InterruptedException {
    String key = KEYS[ThreadLocalRandom.current().nextInt(KEYS.length)];
    try (LockedEntry<String, byte[]> locked = cache.lock(key, AMPLE, AMPLE)) {
      return cache.putAndUnlock(key, VALUE, locked.handle());
    }
  }

  @Benchmark
  @Threads(1)
  public long lockAlone() throws InterruptedException {
    return lock();
  }
}
