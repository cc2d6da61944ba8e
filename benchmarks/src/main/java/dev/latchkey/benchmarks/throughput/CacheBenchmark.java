package dev.latchkey.benchmarks.throughput;

import dev.latchkey.benchmarks.contenders.Contender;
import java.util.logging.Level;
import java.util.logging.Logger;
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
 * through {@link CacheCall} and {@code Cache} have one target and are inlined.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class CacheBenchmark {
  /** Kept, since the level would go with the logger. JMH prints a fork's log among the figures. */
  private static final Logger LATCHKEY_LOG = Logger.getLogger("dev.latchkey");

  /** The cache and the call that all threads share. */
  @State(Scope.Benchmark)
  public static class Shared {
    @Param("get")
    public String workload;

    @Param public Contender contender;

    private CacheFixture fixture;
    private CacheCall operation;

    @Setup
    public void setUp() {
      LATCHKEY_LOG.setLevel(Level.SEVERE);
      fixture = new CacheFixture(contender);
      operation = Workload.named(workload).setUp().apply(fixture);
      System.gc(); // Moves the entries to the old generation, as in a long-running cache.
    }
  }

  /**
   * A thread's position in its own share of the requests. On one sequence, a thread that caught up
   * with another would hit on what that one had just missed, and stay behind it.
   */
  @State(Scope.Thread)
  public static class Cursor {
    private CacheCall operation;
    private @Nullable CacheFixture toClose;
    private int first;
    private int share;
    private int step;

    @Setup
    public void setUp(Shared shared, ThreadParams thread) {
      operation = shared.operation;
      toClose = thread.getThreadIndex() == 0 ? shared.fixture : null;
      share = Integer.highestOneBit(ZipfRequests.PERIOD / thread.getThreadCount());
      first = share * thread.getThreadIndex();
    }

    /** Not in the shared state, whose tear-down makes the other threads sleep for a second. */
    @TearDown
    public void tearDown() {
      if (toClose != null) {
        toClose.close();
      }
    }
  }

  @Benchmark
  public @Nullable Object run(Cursor cursor) {
    return cursor.operation.run(cursor.first + (cursor.step++ & (cursor.share - 1)));
  }
}
