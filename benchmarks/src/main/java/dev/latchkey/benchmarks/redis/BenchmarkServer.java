package dev.latchkey.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** A {@code redis-server} from the PATH, on a free port of 127.0.0.1, that ends with this JVM. */
final class BenchmarkServer {
  private static final String HOST = "127.0.0.1";

  private final String port;

  BenchmarkServer() throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = Integer.toString(free.getLocalPort());
    }
    Process server =
        new ProcessBuilder("redis-server", "--bind", HOST, "--port", port, "--save", "")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroy));
    while (!cli("INFO", "server").contains("process_id:" + server.pid() + "\r")
        || !cli("PING").startsWith("PONG")) {
      if (!server.isAlive()) {
        throw new IOException("redis-server did not start on port " + port);
      }
      Thread.sleep(50);
    }
  }

  String address() {
    return "redis://" + HOST + ":" + port;
  }

  /** Starts a replica, which takes its copy without a file, and waits until it follows. */
  void addReplica() throws IOException, InterruptedException {
    cli("CONFIG", "SET", "repl-diskless-sync-delay", "0");
    BenchmarkServer replica = new BenchmarkServer();
    replica.cli("CONFIG", "SET", "repl-diskless-load", "swapdb");
    replica.cli("REPLICAOF", HOST, port);
    while (!cli("INFO", "replication").contains("state=online")) {
      Thread.sleep(50);
    }
  }

  String cli(String... words) throws IOException {
    List<String> command = new ArrayList<>(List.of("redis-cli", "-h", HOST, "-p", port));
    command.addAll(List.of(words));
    Process cli = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(cli.getInputStream().readAllBytes(), UTF_8);
  }
}
