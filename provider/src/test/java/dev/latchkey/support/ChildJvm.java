package dev.latchkey.support;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a main class in a JVM of its own. */
public final class ChildJvm {
  private ChildJvm() {}

  /** Returns what the program printed, and fails unless it ended normally. */
  public static String run(List<String> options, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Path log = Files.createTempFile("latchkey", ".log");
    Process child =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = child.waitFor(6, MINUTES);
      String output = Files.readString(log);
      assertThat(ended && child.exitValue() == 0).as("a normal end of:%n%s", output).isTrue();
      return output;
    } finally {
      child.destroyForcibly().waitFor();
      Files.delete(log);
    }
  }
}
