package dev.latchkey.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.benchmarks.report.Figure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Starts a server, measures the workloads that the arguments name, and prints a row for each. */
public final class CompareOnRedis {
  private static final List<String> WORKLOADS = List.of("get", "put", "create", "invoke", "memory", "memory-expiring");

  private final String port;

  private CompareOnRedis(int port) {
    this.port = Integer.toString(port);
  }

  public static void main(String[] arguments) throws Exception {
    List<String> chosen = arguments.length == 0 ? WORKLOADS : List.of(arguments);
    if (!WORKLOADS.containsAll(chosen)) {
      System.err.println("Name any of " + WORKLOADS + ", or nothing for all.");
      System.exit(2);
    }
    CompareOnRedis comparison;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      comparison = new CompareOnRedis(free.getLocalPort());
    }
    comparison.startServer();
    System.out.println(
        "| Workload | Latchkey | Lettuce | Ratio | Redisson | Ratio |\n|---|--:|--:|--:|--:|--:|");
    for (String workload : chosen) {
      Figure ours = comparison.measure(workload, RedisContender.LATCHKEY);
      String lettuce =
          workload.equals("invoke")
              ? " | "
              : beside(ours, comparison.measure(workload, RedisContender.LETTUCE));
      String redisson = beside(ours, comparison.measure(workload, RedisContender.REDISSON));
      System.out.printf("| %s | %s | %s | %s |%n", workload, ours, lettuce, redisson);
    }
    System.exit(0);
  }

  private static String beside(Figure ours, Figure theirs) {
    return String.format(Locale.ROOT, "%s | %.2fx", theirs, ours.value() / theirs.value());
  }

  private void startServer() throws IOException, InterruptedException {
    Process server =
        new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroy));
    while (!cli("INFO", "server").contains("process_id:" + server.pid() + "\r")) {
      if (!server.isAlive()) {
        throw new IOException("redis-server did not start on port " + port);
      }
      Thread.sleep(50);
    }
  }

  /** Returns thousands of operations a second, or for memory the server's bytes an entry. */
  private Figure measure(String workload, RedisContender client)
      throws IOException, RunnerException {
    String address = "redis://127.0.0.1:" + port;
    if (workload.startsWith("memory")) {
      client.openFilled(address, workload.equals("memory") ? null : Duration.ofHours(1)).close();
      long filled = usedMemory();
      cli("FLUSHALL", "SYNC");
      return Figure.of((double) (filled - usedMemory()) / RedisContender.KEYS.length);
    }
    Options options =
        new OptionsBuilder()
            .include(RedisBenchmark.class.getName() + "." + workload + "$")
            .param("client", client.name())
            .param("address", address)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    Result<?> rate = new Runner(options).runSingle().getPrimaryResult();
    cli("FLUSHALL", "SYNC");
    return new Figure(rate.getScore(), rate.getScoreError());
  }

  private long usedMemory() throws IOException {
    return Long.parseLong(cli("INFO", "memory").replaceFirst("(?s).*used_memory:(\\d+).*", "$1"));
  }

  private String cli(String... words) throws IOException {
    List<String> command = new ArrayList<>(List.of("redis-cli", "-h", "127.0.0.1", "-p", port));
    command.addAll(List.of(words));
    Process cli = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(cli.getInputStream().readAllBytes(), UTF_8);
  }
}
