package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;
import static dev.latchkey.benchmarks.redis.RedisContender.VALUE;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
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

/** Sixteen threads on uniformly chosen keys that are present, or on new ones. */
@State(Scope.Benchmark)
@Threads(16)
@Fork(
    value = 1,
    jvmArgs = {"-Xms1g", "-Xmx1g"})
@Warmup(iterations = 2, time = 5)
@Measurement(iterations = 10, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class RedisBenchmark {
  @Param public RedisContender client;

  /** Given by {@link CompareOnRedis}. */
  @Param("")
  public String address;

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
