package dev.latchkey.server.cli;

import static java.util.stream.Collectors.joining;

import dev.latchkey.server.MemcachedServer;
import dev.latchkey.server.ServerBuilder;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/** Runs the server as a program. */
public final class Main {
  /** Standard error, also when the log goes to a file. */
  private static final PrintStream TERMINAL = System.err;

  private Main() {}

  /** Serves until SIGTERM or {@code balse}. Exits with 1 if it cannot start, or 2 for bad flags. */
  public static void main(String[] arguments) throws InterruptedException {
    Properties system = System.getProperties();
    system.putIfAbsent("java.util.logging.SimpleFormatter.format", "%1$tF %1$tT %4$s %5$s%6$s%n");
    system.putIfAbsent("io.netty.leakDetection.level", "disabled");
    CommandLineFlags flags = new CommandLineFlags();
    try {
      if (!CommandLine.printHelpIfRequested(flags.parse(arguments))) {
        serve(flags);
      }
    } catch (ParameterException | IllegalArgumentException e) {
      failForFlags(e);
    } catch (IOException | CacheException e) {
      fail(String.valueOf(e.getMessage()), ExitCode.SOFTWARE);
    }
  }

  static void failForFlags(RuntimeException problem) {
    fail(
        problem.getMessage() + System.lineSeparator() + "See --help for the flags.",
        ExitCode.USAGE);
  }

  private static void serve(CommandLineFlags flags) throws IOException, InterruptedException {
    ServerBuilder builder = flags.toBuilder();
    flags.process.prepare(TERMINAL::println);
    List<String> unused = flags.memcached.passedOver();
    if (!unused.isEmpty()) {
      TERMINAL.println("Passing over what only tunes memcached: " + String.join(", ", unused));
    }
    MemcachedServer server = builder.start();
    flags.process.writePid(TERMINAL::println);
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> stop(server, flags.process), "latchkey-server-stop"));
    // The script waits for this line before it leaves a daemon to itself.
    System.out.println(
        server.addresses().stream()
            .map(NetUtil::toSocketAddressString)
            .collect(joining(" and ", "Latchkey is listening on ", "")));
    server.awaitClose();
    System.exit(ExitCode.OK);
  }

  /** Halts, because the JVM's own status after a signal would tell a supervisor of a failure. */
  private static void stop(MemcachedServer server, ProcessFlags process) {
    server.close();
    process.deletePid();
    System.out.println("Latchkey has stopped");
    Runtime.getRuntime().halt(ExitCode.OK);
  }

  private static void fail(String reason, int status) {
    TERMINAL.println("Latchkey cannot start. " + reason);
    System.exit(status);
  }
}
