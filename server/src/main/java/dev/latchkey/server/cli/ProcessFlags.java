package dev.latchkey.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that are about the process, and so have no place in the builder. */
final class ProcessFlags {
  @Option(
      names = {"-d", "--daemon"},
      description = "Go to the background once the server listens.")
  boolean daemon;

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "When started as root, run as this user.")
  Optional<String> user = Optional.empty();

  @Option(
      names = {"-P", "--pidfile"},
      paramLabel = "FILE",
      description = "Keep the process id in this file.")
  Optional<Path> pidFile = Optional.empty();

  @Option(
      names = {"-v", "--verbose"},
      description = "Log every client's fault, and not one of a kind in ten seconds.")
  boolean[] verbose = {};

  // Without dashes, it is a line of Debian's memcached.conf.
  @Option(
      names = {"--logfile", "logfile"},
      paramLabel = "FILE",
      description = "Append the log to this file, in place of standard error.")
  Optional<Path> logFile = Optional.empty();

  /** A logger forgets its level unless someone refers to it. */
  private @Nullable Logger serverLog;

  /** Does what must come before the first line of the log. */
  void prepare(Consumer<String> notes) {
    if (daemon && LaunchPlan.flagsFromScript().isEmpty()) {
      throw new IllegalArgumentException(
          "A JVM cannot become a daemon (-d). Start the server with the script latchkey-server.");
    }
    user.ifPresent(name -> checkUser(name, notes));
    logFile.ifPresent(file -> logTo(file, notes));
    if (verbose.length > 0) {
      serverLog = Logger.getLogger("dev.latchkey.server");
      serverLog.setLevel(Level.FINE);
      for (var handler : Logger.getLogger("").getHandlers()) {
        handler.setLevel(Level.FINE);
      }
    }
  }

  /** As in memcached, a file that cannot be written does not stop the server. */
  void writePid(Consumer<String> notes) {
    try {
      if (pidFile.isPresent()) {
        Files.writeString(pidFile.get(), ProcessHandle.current().pid() + "\n");
      }
    } catch (IOException e) {
      pidFile = Optional.empty();
      notes.accept("Passing over -P, whose file cannot be written: " + e);
    }
  }

  void deletePid() {
    pidFile.ifPresent(file -> file.toFile().delete());
  }

  private static void checkUser(String wanted, Consumer<String> notes) {
    String actual = System.getProperty("user.name");
    if (wanted.equals(actual)) {
      return;
    } else if (actual.equals("root")) {
      throw new IllegalArgumentException(
          "A JVM cannot change its user (-u). Start the server with the script latchkey-server,"
              + " or as that user.");
    }
    notes.accept("Passing over -u, since only root can change its user.");
  }

  /** The log's handler takes whatever is standard error when the first line is logged. */
  private static void logTo(Path file, Consumer<String> notes) {
    try {
      System.setErr(new PrintStream(Files.newOutputStream(file, CREATE, APPEND), true, UTF_8));
    } catch (IOException e) {
      notes.accept("Passing over the logfile, which cannot be written: " + e);
    }
  }
}
