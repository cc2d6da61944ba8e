package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;
import static dev.latchkey.benchmarks.redis.RedisContender.VALUE;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Sixteen threads on uniformly chosen keys that are present, or on new ones. */
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class RedisBenchmark extends ServerBenchmark {
  @Param public RedisContender client;

  private final AtomicLong created = new AtomicLong();
  private MeasuredCache cache;

  @Setup
  public void open() {
    cache = client.openFilled(address, /* lifetime= */ null);
  }

  @TearDown
  public void close() {
    cache.close();
  }

  @Benchmark
  public byte[] get() {
    return requireNonNull(cache.get(anyKey()));
  }

  @Benchmark
  public void put() {
    cache.put(anyKey(), VALUE);
  }

  @Benchmark
  public void create() {
    cache.put("new-" + created.incrementAndGet(), VALUE);
  }

  @Benchmark
  public byte invoke() {
    return cache.increment(anyKey());
  }

  private static String anyKey() {
    return KEYS[ThreadLocalRandom.current().nextInt(KEYS.length)];
  }
}
