package dev.latchkey.benchmarks.throughput;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.report.Experiment;
import dev.latchkey.benchmarks.report.Figure;
import dev.latchkey.benchmarks.report.Row;
import dev.latchkey.benchmarks.report.Section;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs workloads under JMH.
 *
 * @param seconds how long to measure in each fork, and to warm up before; some sections take a part
 *     of it
 * @param profilers JMH profilers as {@code name} or {@code name:options}
 */
public record JmhRunner(
    double seconds, int forks, List<String> profilers, List<String> jvmArguments) {
  private static final int ITERATIONS = 5;

  /**
   * Memory layout moves one JVM's figure by up to a fifth, so core rows average several for
   * Latchkey and for its closest rival.
   */
  private static final int CORE_FORKS = 3;

  /** Returns the section's workloads, of which there may be none. */
  public List<Experiment> experiments(Section section) {
    return Workload.ALL.stream()
        .filter(workload -> workload.section() == section)
        .<Experiment>map(workload -> new Run(this, workload))
        .toList();
  }

  private ChainedOptionsBuilder options(Section section) {
    TimeValue iteration = TimeValue.microseconds((long) (seconds * 1e6 / ITERATIONS));
    TimeValue half = TimeValue.microseconds(iteration.getTime() / 2);
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(CacheBenchmark.class.getName())
            .warmupIterations(ITERATIONS)
            .warmupTime(iteration)
            .measurementIterations(ITERATIONS)
            .measurementTime(hasManyFigures(section) ? half : iteration)
            .timeUnit(section.ratePer)
            .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
            .jvmArgsAppend(jvmArguments.toArray(String[]::new))
            .shouldFailOnError(true)
            .verbosity(profilers.isEmpty() ? VerboseMode.SILENT : VerboseMode.NORMAL);
    for (String profiler : profilers) {
      String[] parts = profiler.split(":", 2);
      options.addProfiler(parts[0], parts.length > 1 ? parts[1] : "");
    }
    return options;
  }

  /** These measure for half the time. */
  private static boolean hasManyFigures(Section section) {
    return switch (section) {
      case CORE, USERS, GROWTH, OPERATIONS, ENCODE, DECODE -> true;
      default -> false;
    };
  }

  private record Run(JmhRunner jmh, Workload workload) implements Experiment {
    @Override
    public String name() {
      return workload.row().id();
    }

    @Override
    public List<Row> rows() {
      return List.of(workload.row());
    }

    @Override
    public @Nullable String shape() {
      return workload.shape();
    }

    @Override
    public boolean appliesTo(Contender contender) {
      return workload.contenders().contains(contender);
    }

    @Override
    public List<Figure> measure(Contender contender) throws IOException {
      ChainedOptionsBuilder options =
          jmh.options(workload.section())
              .param("workload", name())
              .param("contender", contender.name())
              .forks(jmh.forks * (needsManyForks(contender) ? CORE_FORKS : 1))
              .operationsPerInvocation(workload.operations())
              .threads(workload.threads());
      if (workload.section() == Section.ALLOCATION) {
        Result<?> bytes =
            run(options.addProfiler("gc")).getSecondaryResults().get("gc.alloc.rate.norm");
        // To a tenth of a byte: what the harness itself allocates shows up in the thousandths.
        return List.of(Figure.of(Math.round(requireNonNull(bytes).getScore() * 10) / 10.0));
      }
      Result<?> rate = run(options).getPrimaryResult();
      return List.of(new Figure(rate.getScore(), rate.getScoreError()));
    }

    private boolean needsManyForks(Contender contender) {
      Contender rival = requireNonNullElse(workload.row().targetOver(), Contender.CACHE2K);
      return workload.section() == Section.CORE
          && (contender == Contender.LATCHKEY || contender == rival);
    }

    /** JMH passes on what a workload threw as a suppressed exception of its own one's cause. */
    private static String reason(RunnerException failure) {
      Throwable cause = failure.getCause();
      return cause == null || cause.getSuppressed().length == 0
          ? failure.toString()
          : cause.getSuppressed()[0].toString();
    }

    private static RunResult run(ChainedOptionsBuilder options) throws IOException {
      try {
        return new Runner(options.build()).runSingle();
      } catch (RunnerException e) {
        throw new IOException("JMH failed: " + reason(e), e);
      }
    }
  }
}
