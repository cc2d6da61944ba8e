package dev.latchkey.internal.server.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The processor time that a process has used.
 *
 * @param user in its own code
 * @param system in the kernel
 */
record ProcessorTime(Duration user, Duration system) {
  private static final Duration TICK = Duration.ofMillis(10);

  /** The places of utime and stime in proc(5), among the fields after the command's name. */
  private static final int USER_FIELD = 11;

  private static final int SYSTEM_FIELD = 12;

  /** Java knows only the sum, so except on Linux all of it counts as the user's. */
  static ProcessorTime ofThisProcess() {
    try {
      String line = Files.readString(Path.of("/proc/self/stat"), ISO_8859_1);
      String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
      return new ProcessorTime(
          TICK.multipliedBy(Long.parseLong(fields[USER_FIELD])),
          TICK.multipliedBy(Long.parseLong(fields[SYSTEM_FIELD])));
    } catch (IOException | IndexOutOfBoundsException | NumberFormatException e) {
      Duration sum = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
      return new ProcessorTime(sum, Duration.ZERO);
    }
  }
}
