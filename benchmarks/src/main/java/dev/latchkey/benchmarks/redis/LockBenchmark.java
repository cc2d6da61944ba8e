package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;
import static dev.latchkey.benchmarks.redis.RedisContender.VALUE;

import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;

/** Locks a uniformly chosen key and commits a value, which waits for any replicas twice. */
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class LockBenchmark extends ServerBenchmark {
  private static final Duration AMPLE = Duration.ofSeconds(10);

  @Param("LATCHKEY")
  public RedisContender client;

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
