package dev.latchkey.benchmarks.redis;

import dev.latchkey.benchmarks.report.Figure;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Starts a server, measures the workloads that the arguments name, and prints a row for each. */
public final class CompareOnRedis {
  private static final List<String> WORKLOADS =
      List.of("get", "put", "create", "invoke", "fenced", "contended", "memory", "memory-expiring");

  /** Updates under a lock. */
  private static final List<String> LOCKED = List.of("fenced", "contended");

  /** Latchkey alone, on a server without a replica and on one with. */
  private static final List<String> WITH_A_REPLICA =
      List.of("replica-lockAlone", "replica-lock", "replica-put");

  /** A workload of {@link NearBenchmark}, and what the near cache is set beside. */
  private record NearRow(String name, String method, int managers, NearContender beside) {}

  private static final List<NearRow> NEAR =
      List.of(
          new NearRow("near-get", "get", 2, NearContender.REDISSON),
          new NearRow("near-mixed", "mixed", 2, NearContender.REDISSON),
          new NearRow("near-put", "put", 2, NearContender.NO_NEAR_CACHE),
          new NearRow("near-kept-2", "putKept", 2, NearContender.NO_NEAR_CACHE),
          new NearRow("near-kept-8", "putKept", 8, NearContender.NO_NEAR_CACHE));

  private CompareOnRedis() {}

  public static void main(String[] arguments) throws Exception {
    List<String> all =
        Stream.of(WORKLOADS, WITH_A_REPLICA, NEAR.stream().map(NearRow::name).toList())
            .flatMap(List::stream)
            .toList();
    List<String> chosen = arguments.length == 0 ? all : List.of(arguments);
    if (!all.containsAll(chosen)) {
      System.err.println("Name any of " + all + ", or nothing for all.");
      System.exit(2);
    }
    BenchmarkServer server = new BenchmarkServer();
    if (!Collections.disjoint(chosen, WORKLOADS)) {
      compareWithPeers(server, chosen.stream().filter(WORKLOADS::contains).toList());
    }
    if (!Collections.disjoint(chosen, WITH_A_REPLICA)) {
      compareWithReplica(server, chosen.stream().filter(WITH_A_REPLICA::contains).toList());
    }
    compareNearCaches(server, NEAR.stream().filter(row -> chosen.contains(row.name())).toList());
    System.exit(0);
  }

  private static void compareNearCaches(BenchmarkServer server, List<NearRow> rows)
      throws IOException, RunnerException {
    if (!rows.isEmpty()) {
      System.out.println(
          "\n| Workload | Near cache | Beside | That | Ratio |\n|---|--:|---|--:|--:|");
    }
    for (NearRow row : rows) {
      Figure ours = measure(server, row, NearContender.LATCHKEY);
      String other = beside(ours, measure(server, row, row.beside()));
      System.out.printf("| %s | %s | %s | %s |%n", row.name(), ours, row.beside(), other);
    }
  }

  private static void compareWithPeers(BenchmarkServer server, List<String> workloads)
      throws IOException, RunnerException {
    System.out.println(
        "| Workload | Latchkey | Lettuce | Ratio | Redisson | Ratio |\n|---|--:|--:|--:|--:|--:|");
    for (String workload : workloads) {
      Figure ours = measure(server, workload, RedisContender.LATCHKEY);
      String lettuce =
          workload.equals("invoke") || LOCKED.contains(workload)
              ? " | "
              : beside(ours, measure(server, workload, RedisContender.LETTUCE));
      String redisson = beside(ours, measure(server, workload, RedisContender.REDISSON));
      System.out.printf("| %s | %s | %s | %s |%n", workload, ours, lettuce, redisson);
    }
  }

  private static void compareWithReplica(BenchmarkServer alone, List<String> workloads)
      throws IOException, InterruptedException, RunnerException {
    BenchmarkServer replicated = new BenchmarkServer();
    replicated.addReplica();
    System.out.println("\n| Workload | One replica | No replica | Ratio |\n|---|--:|--:|--:|");
    for (String name : workloads) {
      String workload = name.substring(name.indexOf('-') + 1);
      Figure with = measure(replicated, workload, RedisContender.LATCHKEY);
      Figure without = measure(alone, workload, RedisContender.LATCHKEY);
      System.out.printf("| %s | %s | %s |%n", workload, with, beside(with, without));
    }
  }

  private static String beside(Figure ours, Figure theirs) {
    return String.format(Locale.ROOT, "%s | %.2fx", theirs, ours.value() / theirs.value());
  }

  /** Returns thousands of operations a second, or for memory the server's bytes an entry. */
  private static Figure measure(BenchmarkServer server, String workload, RedisContender client)
      throws IOException, RunnerException {
    String address = server.address();
    if (workload.startsWith("memory")) {
      client.openFilled(address, workload.equals("memory") ? null : Duration.ofHours(1)).close();
      long filled = usedMemory(server);
      server.cli("FLUSHALL", "SYNC");
      return Figure.of((double) (filled - usedMemory(server)) / RedisContender.KEYS.length);
    }
    return run(server, optionsFor(benchmarkOf(workload), workload, client));
  }

  /**
   * Returns thousands of operations a second, or for a key that is kept the microseconds of one.
   */
  private static Figure measure(BenchmarkServer server, NearRow row, NearContender client)
      throws IOException, RunnerException {
    var options = optionsFor(NearBenchmark.class, row.method(), client);
    return run(server, options.param("managers", Integer.toString(row.managers())));
  }

  private static ChainedOptionsBuilder optionsFor(
      Class<?> benchmark, String method, Enum<?> client) {
    return new OptionsBuilder()
        .include(benchmark.getName() + "." + method + "$")
        .param("client", client.name());
  }

  private static Figure run(BenchmarkServer server, ChainedOptionsBuilder chosen)
      throws IOException, RunnerException {
    Options options =
        chosen
            .param("address", server.address())
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    Result<?> rate = new Runner(options).runSingle().getPrimaryResult();
    server.cli("FLUSHALL", "SYNC");
    return new Figure(rate.getScore(), rate.getScoreError());
  }

  private static Class<?> benchmarkOf(String workload) {
    if (LOCKED.contains(workload)) {
      return LockedUpdateBenchmark.class;
    }
    return workload.startsWith("lock") ? LockBenchmark.class : RedisBenchmark.class;
  }

  private static long usedMemory(BenchmarkServer server) throws IOException {
    String memory = server.cli("INFO", "memory");
    return Long.parseLong(memory.replaceFirst("(?s).*used_memory:(\\d+).*", "$1"));
  }
}
