package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the script {@code latchkey-server} on the packaged jar. */
@DisabledOnOs(OS.WINDOWS)
class LauncherIT extends WithServers {
  private final Map<String, String> environment = new HashMap<>();
  @TempDir private Path folder;
  private String input = "";

  @Test
  void runsAMemcachedConfAsADaemonInAHeapThatFitsIt() throws Exception {
    Path pidFile = folder.resolve("a b.pid");
    Path log = folder.resolve("log");
    String conf =
        """
        # Run memcached as a daemon.
        -d
        logfile %s
        -v
        -m 1024
        -p 0
        -u %s
        -l 127.0.0.1
        -k
        """
            .formatted(log, System.getProperty("user.name"));
    Path file = Files.writeString(folder.resolve("memcached.conf"), conf);

    String output = run(0, "@" + file, "-P", pidFile.toString());

    var daemon = ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip())).orElseThrow();
    closing(daemon::destroyForcibly);
    assertThat(output).contains("only tunes memcached: -k").hasLineCount(2);
    assertThat(daemon.info().arguments().orElseThrow()).contains("-Xmx1762m");
    Client client = connect(Integer.parseInt(output.replaceAll("(?s).*:", "").strip()));
    assertThat(client.stat("limit_maxbytes")).isEqualTo(1 << 30);
    assertThat(log).content().contains("opening a cache manager");

    client.close();
    daemon.destroy();
    eventually("the pid file is gone", () -> Files.notExists(pidFile));
  }

  @Test
  void aDaemonThatCannotStartSaysWhy() throws Exception {
    assertThat(run(1, "-d", "-p", Integer.toString(start(builder()).port()))).contains("in use");
    assertThat(run(2, "-d", "-m", "much")).containsOnlyOnce("-m takes a whole number");
  }

  @Test
  void flagsFromAPipeCountInAJvmThatLogsAndSighupStopsNothing() throws Exception {
    Path pidFile = folder.resolve("a&b+%.pid");
    environment.put("JAVA_TOOL_OPTIONS", "-Xlog:gc");
    input = "-m 100";

    String output = run(0, "-d", "-p", "0", "-P", pidFile.toString(), "@/dev/stdin");

    String pid = Files.readString(pidFile).strip();
    closing(ProcessHandle.of(Long.parseLong(pid)).orElseThrow()::destroyForcibly);
    Programs.run("sh", "-c", "kill -HUP " + pid);
    int port = Integer.parseInt(output.replaceAll("(?s).*:", "").strip());
    Thread.sleep(200); // Time for a server that stops to close its port.
    assertThat(connect(port).stat("limit_maxbytes")).isEqualTo(100 << 20);
  }

  @Test
  void aJvmThatCannotStartSaysWhy() throws Exception {
    environment.put("JAVA_TOOL_OPTIONS", "-Xmx1k");

    assertThat(run(1, "-p", "0")).contains("Too small maximum heap");
  }

  private String run(int status, String... flags) throws IOException, InterruptedException {
    var command = new ProcessBuilder("./latchkey-server").redirectErrorStream(true);
    command.command().addAll(List.of(flags));
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().putAll(environment);
    Process process = command.start();
    try (var pipe = process.outputWriter(UTF_8)) {
      pipe.write(input);
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isEqualTo(status);
    return output;
  }
}
