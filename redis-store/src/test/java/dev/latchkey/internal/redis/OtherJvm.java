package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.Signals;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.cache.Caching;

/** A second JVM, with a small heap, that runs a {@link Program} on the same store. */
final class OtherJvm implements AutoCloseable {
  private static final String MARK = "says ";

  /** What the other JVM does. It ends when that returns. */
  interface Program {
    void run() throws Exception;
  }

  private final Process process;
  private final BufferedReader output;

  OtherJvm(Class<? extends Program> program, Properties properties) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx48m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(
        List.of("-XX:+ExitOnOutOfMemoryError", "-cp", System.getProperty("java.class.path")));
    properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.addAll(List.of(OtherJvm.class.getName(), program.getName()));
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    output = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
  }

  public static void main(String[] arguments) throws Exception {
    Class.forName(arguments[0])
        .asSubclass(Program.class)
        .getDeclaredConstructor()
        .newInstance()
        .run();
    say("done");
    System.exit(0);
  }

  /** For a program: opens the cache named "c". */
  static <K, V> LockingCache<K, V> open(LatchkeyConfiguration<K, V> settings) {
    return LockingCache.of(
        Caching.getCachingProvider().getCacheManager().createCache("c", settings));
  }

  /** For a program: tells the test something. */
  static void say(Object word) {
    System.out.println(MARK + word);
  }

  /** For a program: returns what it is next told, or -1 once the test's JVM has ended. */
  static int pause() {
    try {
      return System.in.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the next thing that the program says. */
  void expect(String word) throws IOException {
    StringBuilder log = new StringBuilder();
    String line = output.readLine();
    for (; line != null && !line.startsWith(MARK); line = output.readLine()) {
      log.append(line).append('\n');
    }
    assertThat(line).as("the other JVM, which printed:%n%s", log).isEqualTo(MARK + word);
  }

  void proceed() throws IOException {
    tell(0);
  }

  /** Lets the program proceed with a number below 256. */
  void tell(int number) throws IOException {
    process.getOutputStream().write(number);
    process.getOutputStream().flush();
  }

  /** Stops the process, as a long pause of the garbage collector would. */
  void freeze() {
    Signals.stop(process);
  }

  void thaw() {
    Signals.resume(process);
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
