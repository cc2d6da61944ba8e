package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.ThreadParams;

/** Several instances in one JVM, among which the threads are divided, on uniformly chosen keys. */
@Warmup(iterations = 2, time = 4)
@Measurement(iterations = 8, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class NearBenchmark extends ServerBenchmark {
  private static final String VALUE = "v".repeat(100);

  @Param public NearContender client;

  @Param("2")
  public int managers;

  private NearInstance[] instances;

  /** The instance that a thread belongs to. */
  @State(Scope.Thread)
  public static class Own {
    NearInstance instance;

    @Setup
    public void choose(NearBenchmark all, ThreadParams thread) {
      instance = all.instances[thread.getThreadIndex() % all.managers];
    }
  }

  /** A key that every instance has just read. */
  @State(Scope.Thread)
  public static class KeptKey {
    String key;

    @Setup(Level.Invocation)
    public void readEverywhere(NearBenchmark all) {
      key = anyKey();
      for (NearInstance instance : all.instances) {
        requireNonNull(instance.get().apply(key));
      }
    }
  }

  @Setup
  public void open(BenchmarkParams benchmark) {
    instances =
        Stream.generate(() -> NearInstance.open(client, address))
            .limit(managers)
            .toArray(NearInstance[]::new);
    Stream.of(KEYS).parallel().forEach(key -> instances[0].put().accept(key, VALUE));
    if (benchmark.getBenchmark().endsWith(".get")) {
      warmUpAlone(this::get);
    } else if (benchmark.getBenchmark().endsWith(".mixed")) {
      warmUpAlone(this::mixed);
    }
  }

  @TearDown
  public void close() {
    Stream.of(instances).forEach(instance -> instance.close().run());
  }

  @Benchmark
  @Warmup(iterations = 2, time = 2)
  public String get(Own own) {
    return requireNonNull(own.instance.get().apply(anyKey()));
  }

  /**
   * One call in 1,000 is a put. A client that makes little garbage would still be touching pages of
   * the heap for the first time after its warm-up, which no long-running JVM does.
   */
  @Benchmark
  @Fork(
      value = 1,
      jvmArgs = {"-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"})
  @Warmup(iterations = 2, time = 2)
  public String mixed(Own own) {
    if (ThreadLocalRandom.current().nextInt(1000) == 0) {
      put(own);
      return VALUE;
    }
    return get(own);
  }

  /** Nobody reads, so nobody has the key near. */
  @Benchmark
  public void put(Own own) {
    own.instance.put().accept(anyKey(), VALUE);
  }

  @Benchmark
  @Threads(1)
  @BenchmarkMode(Mode.AverageTime)
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void putKept(Own own, KeptKey kept) {
    own.instance.put().accept(kept.key, VALUE);
  }

  /** Sixteen threads that hardly ever wait would leave the JIT compiler no time on a few cores. */
  private void warmUpAlone(Consumer<Own> call) {
    Own own = new Own();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(7);
    for (int i = 0; end - System.nanoTime() > 0; i++) {
      own.instance = instances[i % managers];
      call.accept(own);
    }
    System.gc(); // Moves the copies to the old generation, as in a long-running cache.
  }

  private static String anyKey() {
    return KEYS[ThreadLocalRandom.current().nextInt(KEYS.length)];
  }
}
