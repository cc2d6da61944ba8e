package dev.latchkey.redis.testing;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The signals that {@link Process} cannot send. */
public final class Signals {
  private Signals() {}

  /** Stops a process that the test has started, with its connections left open. */
  public static void stop(Process process) {
    send("STOP", process);
  }

  /** Lets a stopped process go on. */
  public static void resume(Process process) {
    send("CONT", process);
  }

  private static void send(String name, Process process) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
