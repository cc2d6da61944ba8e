package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The outside programs that tests run. */
final class Programs {
  private Programs() {}

  /** Starts a program from the path. Without it the test is skipped, or with CI=true fails. */
  static Process start(String... command) throws IOException {
    boolean found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder).resolve(command[0])));
    String problem = command[0] + " is not installed; see .ci/run";
    assertThat(found || !"true".equals(System.getenv("CI"))).as(problem).isTrue();
    assumeTrue(found, problem);
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  /** Runs a program that must succeed, and returns what it printed. */
  static String run(String... command) throws IOException, InterruptedException {
    Process process = start(command);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  static String inThisJdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }
}
