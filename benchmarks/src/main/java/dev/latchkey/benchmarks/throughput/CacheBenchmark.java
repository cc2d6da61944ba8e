package dev.latchkey.benchmarks.throughput;

import dev.latchkey.benchmarks.contenders.Contender;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * The one JMH benchmark. Each pair of workload and contender gets a JVM of its own, so the calls
 * through {@link Operation} and {@code Cache} have one target and are inlined.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class CacheBenchmark {
  @Param("get")
  public String workload;

  @Param public Contender contender;

  private Fixture fixture;
  private Operation operation;

  /** A thread's position in the requests. Threads start far apart. */
  @State(Scope.Thread)
  public static class Cursor {
    int step;

    @Setup
    public void setUp(ThreadParams thread) {
      step = Requests.PERIOD / thread.getThreadCount() * thread.getThreadIndex();
    }
  }

  @Setup
  public void setUp() {
    fixture = new Fixture(contender);
    operation = Workload.named(workload).setUp().apply(fixture);
    System.gc(); // Entries of a cache that has run for a while are in the old generation.
  }

  @Benchmark
  public @Nullable Object run(Cursor cursor) {
    return operation.run(cursor.step++);
  }

  @TearDown
  public void tearDown() {
    fixture.close();
  }
}
