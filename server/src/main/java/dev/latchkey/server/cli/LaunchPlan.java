package dev.latchkey.server.cli;

import picocli.CommandLine.ParameterException;

/**
 * Reads the flags for the script {@code latchkey-server}, which does what a running JVM cannot: it
 * sizes the heap, changes the user, and leaves the terminal.
 */
final class LaunchPlan {
  private LaunchPlan() {}

  /** Prints three lines: the JVM's options, whether to run as a daemon, and the user. */
  public static void main(String[] arguments) {
    CommandLineFlags flags = new CommandLineFlags();
    try {
      var parsed = flags.parse(arguments);
      if (!parsed.isUsageHelpRequested() && !parsed.isVersionHelpRequested()) {
        flags.toBuilder(); // So that no heap is sized from a number that is out of range.
        System.out.println(String.join(" ", flags.jvmOptions()));
        System.out.println(flags.process.daemon);
        System.out.println(flags.process.user.orElse(""));
      }
    } catch (ParameterException | IllegalArgumentException e) {
      Main.failForFlags(e);
    }
  }
}
