package dev.latchkey.integration.locks;

import static dev.latchkey.integration.Threads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.integration.Apps;
import dev.latchkey.integration.LockLibrariesFilter;
import dev.latchkey.integration.TestStore;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.CacheLock.IfLocked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringBootVersion;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** Three instances of one application, each in a JVM of its own. */
@Tag(TestStore.SHARED)
class ScheduledJobTest {
  @LockingApplication
  @EnableScheduling
  @EnableSchedulerLock(defaultLockAtMostFor = "1h")
  static class Instance {
    @Scheduled(cron = "${invoices.cron}")
    @CacheLock(cacheName = "jobs", ifLocked = IfLocked.SKIP, holdAtLeast = "5m")
    public void sendInvoices() {
      send("invoices");
    }

    @Scheduled(cron = "${invoices.cron}")
    @SchedulerLock(name = "reminders", lockAtLeastFor = "5m")
    public void sendReminders() {
      send("reminders");
    }

    /** All jobs share a thread, so by its second turn the others have had theirs. */
    @Scheduled(cron = "${invoices.cron}")
    public void tick() {
      send("tick");
    }

    private static void send(String what) {
      System.out.println(what);
    }
  }

  static final class Main {
    private Main() {}

    /** Runs until its input ends, as it also does if the test's JVM dies. */
    public static void main(String[] settings) throws IOException {
      try (var unused = Apps.run(Apps.builder(Instance.class), settings)) {
        System.in.readAllBytes();
      }
    }
  }

  @Test
  void aJobRunsOnceAmongThreeInstances(@TempDir Path folder) throws Exception {
    assumeTrue(SpringBootVersion.getVersion().startsWith("4"), "Three JVMs take long enough once.");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "invoices.cron=* * * * * *",
                LockLibrariesFilter.WANTED + "=true",
                "latchkey.store-timeout=1m"));
    command.addAll(TestStore.settings());
    List<Path> logs = Stream.of("a", "b", "c").map(folder::resolve).toList();
    List<Process> instances = new ArrayList<>();
    try {
      for (Path log : logs) {
        instances.add(
            new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start());
      }
      for (Path log : logs) {
        eventually(
            () ->
                Collections.frequency(lines(log), "tick") >= 2
                    || !instances.stream().allMatch(Process::isAlive));
      }
    } finally {
      for (Process instance : instances) {
        instance.destroyForcibly().waitFor();
      }
    }

    assertThat(logs).allSatisfy(log -> assertThat(lines(log)).contains("tick"));
    assertThat(
            logs.stream().flatMap(log -> lines(log).stream()).filter(line -> !line.equals("tick")))
        .containsExactlyInAnyOrder("invoices", "reminders");
  }

  private static List<String> lines(Path log) {
    try {
      return Files.readAllLines(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
