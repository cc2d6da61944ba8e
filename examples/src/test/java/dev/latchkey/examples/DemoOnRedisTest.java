package dev.latchkey.examples;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the demo as Maven does: in a JVM of its own, with the address in the environment. */
@Timeout(180)
class DemoOnRedisTest {
  private static final String PASSWORD = "open-sesame";

  private final Set<String> childCommands = new HashSet<>();
  @TempDir private Path folder;

  @Test
  void twoJvmsLoseNoDepositLeaveNothingBehindAndShowNoPassword() throws Exception {
    try (RedisServer redis = RedisServer.start("user demo on >" + PASSWORD + " ~* &* +@all")) {
      String printed = run(redis, 0, "5s");

      assertThat(printed)
          .startsWith("Locks")
          .contains("Total before: 4000, after: 4000", "The late write was refused")
          .containsPattern("Process (\\d+) locked .*\\s+and process (?!\\1 )\\d+ was refused it")
          .doesNotContain(PASSWORD);
      Matcher balances = Pattern.compile("(?s)savings at (-?\\d+).* is (-?\\d+)").matcher(printed);
      assertThat(balances.find()).isTrue();
      assertThat(Long.parseLong(balances.group(2)) - Long.parseLong(balances.group(1)))
          .isEqualTo(1000);
      assertThat(childCommands).isNotEmpty().noneMatch(command -> command.contains(PASSWORD));
      assertThat(redis.cli("keys", "*")).isEmpty();
    }
  }

  @Test
  void withNoServerItEndsWithOneMessage() throws Exception {
    try (RedisServer redis = RedisServer.start()) {
      redis.kill();

      assertThat(run(redis, 2, "100ms"))
          .hasLineCount(1)
          .contains("latchkey.store", RedisServer.HOST + ":" + redis.port())
          .doesNotContain(PASSWORD);
    }
  }

  private String run(RedisServer redis, int expectedStatus, String timeout) throws Exception {
    Path output = folder.resolve("output");
    var command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Dlatchkey.store-timeout=" + timeout,
            "-cp",
            System.getProperty("java.class.path"),
            Demo.class.getName());
    command.environment().remove("JAVA_TOOL_OPTIONS"); // The JVM would print a line about it.
    command
        .environment()
        .put("LATCHKEY_STORE", redis.address().replace("//", "//demo:" + PASSWORD + "@"));
    Process demo = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      while (!demo.waitFor(50, MILLISECONDS)) {
        demo.children().forEach(child -> child.info().commandLine().ifPresent(childCommands::add));
      }
    } finally {
      demo.children().forEach(ProcessHandle::destroyForcibly);
      demo.destroyForcibly();
    }
    String printed = Files.readString(output);
    assertThat(demo.exitValue()).as(printed).isEqualTo(expectedStatus);
    return printed;
  }
}
