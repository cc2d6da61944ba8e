package dev.latchkey.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.ParameterException;

/**
 * Reads the flags for the script {@code latchkey-server}, which does what a running JVM cannot: it
 * sizes the heap, changes the user, and leaves the terminal.
 */
final class LaunchPlan {
  private LaunchPlan() {}

  /** Prints the plan in lines that each have a name, since the JVM may print its own among them. */
  public static void main(String[] arguments) {
    CommandLineFlags flags = new CommandLineFlags();
    try {
      var parsed = flags.parse(arguments);
      print("flags", encode(parsed.expandedArgs()));
      if (!parsed.isUsageHelpRequested() && !parsed.isVersionHelpRequested()) {
        flags.toBuilder(); // So that no heap is sized from a number that is out of range.
        print("options", String.join(" ", flags.jvmOptions()));
        print("daemon", flags.process.daemon);
        print("user", flags.process.user.orElse(""));
      }
    } catch (ParameterException | IllegalArgumentException e) {
      Main.failForFlags(e);
    }
  }

  /**
   * Returns the flags as the plan read them, if the script started this JVM. An {@code @file}
   * cannot be read again: it may be a pipe, or closed to the user of {@code -u}. They come in the
   * environment, where other users cannot see a password.
   */
  static Optional<String[]> flagsFromScript() {
    return Optional.ofNullable(System.getenv("LATCHKEY_SERVER_FLAGS")).map(LaunchPlan::decode);
  }

  private static String encode(List<String> flags) {
    return flags.stream().map(flag -> "&" + URLEncoder.encode(flag, UTF_8)).collect(joining());
  }

  private static String[] decode(String flags) {
    return Arrays.stream(flags.split("&", -1))
        .skip(1)
        .map(flag -> URLDecoder.decode(flag, UTF_8))
        .toArray(String[]::new);
  }

  private static void print(String name, Object value) {
    System.out.println("latchkey-" + name + "=" + value);
  }
}
