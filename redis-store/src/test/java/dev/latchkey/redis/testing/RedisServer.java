package dev.latchkey.redis.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A {@code redis-server} from the PATH, on 127.0.0.1 and a free port, that keeps nothing on disk.
 * Without that program the test is skipped with a message, or fails if {@code CI} is {@code true}.
 *
 * <pre>{@code
 * try (RedisServer redis = RedisServer.start()) {
 *   CacheManager manager = provider.getCacheManager(uri, null, redis.properties());
 * }
 * }</pre>
 */
public final class RedisServer implements AutoCloseable {
  /** The only address that tests use. */
  public static final String HOST = "127.0.0.1";

  private static final String PROGRAM = "redis-server";
  private static final String MISSING = PROGRAM + " is not on the PATH, so this test cannot run.";
  private static RedisServer shared;

  private final Thread stopAtExit = new Thread(this::stop);
  private final Path folder;
  private final List<String> settings;
  private final boolean sentinel;
  private int port;
  private Process process;

  private RedisServer(boolean sentinel, String... settings) {
    assumeInstalled();
    this.sentinel = sentinel;
    this.settings = List.of(settings);
    try {
      folder = Files.createTempDirectory("latchkey-redis");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(stopAtExit);
    // Somebody else may take the port before the server does.
    for (int attempt = 1; process == null || !process.isAlive(); attempt++) {
      port = freePort();
      if (!launch() && attempt == 3) {
        throw new IllegalStateException(PROGRAM + " did not start:\n" + log());
      }
    }
  }

  /** Starts a server. Each setting is a line of redis.conf, in which {@code $PORT} is the port. */
  public static RedisServer start(String... settings) {
    return new RedisServer(false, settings);
  }

  /** Starts a sentinel. Each setting is a line of sentinel.conf. */
  public static RedisServer startSentinel(String... settings) {
    return new RedisServer(true, settings);
  }

  /** Returns a server that all tests of this JVM share, and that ends with it. Do not close it. */
  public static synchronized RedisServer shared() {
    shared = shared == null ? start() : shared;
    return shared;
  }

  /** Returns whether the program is there, and throws if it is not although CI needs it. */
  public static boolean isInstalled() {
    boolean found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(folder -> new File(folder, PROGRAM).canExecute());
    if (!found && Boolean.parseBoolean(System.getenv("CI"))) {
      throw new IllegalStateException(MISSING);
    }
    return found;
  }

  /** Skips the calling test if there is no server to start. */
  public static void assumeInstalled() {
    boolean installed = isInstalled();
    if (!installed) {
      System.err.println("SKIPPED: " + MISSING);
    }
    assumeTrue(installed, MISSING);
  }

  /** Returns a port that was free a moment ago. */
  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a manager's settings for that address, with a namespace that nobody else has. */
  public static Properties properties(String address) {
    Properties properties = new Properties();
    properties.setProperty("latchkey.store", address);
    properties.setProperty("latchkey.namespace", "test-" + UUID.randomUUID());
    return properties;
  }

  /** Returns a manager's settings for this server, with a namespace that nobody else has. */
  public Properties properties() {
    return properties(address());
  }

  /** Returns the value of {@code latchkey.store} for this server. */
  public String address() {
    return "redis://" + HOST + ":" + port;
  }

  /** Returns the port. */
  public int port() {
    return port;
  }

  /** Runs a command through {@code redis-cli}, and returns what that prints. */
  public String cli(Object... words) {
    List<String> command = new ArrayList<>(List.of("redis-cli", "-h", HOST, "-p", "" + port));
    Stream.of(words).map(Object::toString).forEach(command::add);
    try {
      Process cli = new ProcessBuilder(command).redirectErrorStream(true).start();
      return new String(cli.getInputStream().readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a replica of this server, and waits until it follows. */
  public RedisServer startReplica(String... settings) {
    var lines = Stream.concat(Stream.of("replicaof " + HOST + " " + port), Stream.of(settings));
    RedisServer replica = start(lines.toArray(String[]::new));
    String online = "port=" + replica.port + ",state=online";
    while (!replica.isFollowing() || !cli("INFO", "replication").contains(online)) {
      LockSupport.parkNanos(10_000_000);
    }
    return replica;
  }

  /** Returns whether this is a replica that has a link to its primary. */
  public boolean isFollowing() {
    return cli("INFO", "replication").contains("master_link_status:up");
  }

  /** Keeps this replica from its primary, while it goes on answering everybody else. */
  public void cutLink() {
    cli("CONFIG", "SET", "masterauth", "wrong");
    cli("CLIENT", "KILL", "TYPE", "master");
  }

  /** Stops the process, with its connections left open. */
  public void freeze() {
    Signals.stop(process);
  }

  /** Lets a frozen process go on. */
  public void thaw() {
    Signals.resume(process);
  }

  /** Kills the server, as a crash would. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Kills the server if it is running, and starts an empty one on the same port. */
  public void restart() {
    kill();
    if (!launch()) {
      throw new IllegalStateException(PROGRAM + " did not start again:\n" + log());
    }
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(stopAtExit);
  }

  private boolean launch() {
    List<String> lines = new ArrayList<>(List.of("bind " + HOST, "port $PORT", "dir ."));
    lines.addAll(sentinel ? List.of() : List.of("save \"\"", "repl-diskless-sync-delay 0"));
    lines.addAll(settings);
    lines.replaceAll(line -> line.replace("$PORT", "" + port));
    try {
      Files.write(folder.resolve("redis.conf"), lines);
      List<String> command = new ArrayList<>(List.of(PROGRAM, "redis.conf"));
      command.addAll(sentinel ? List.of("--sentinel") : List.of());
      process =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(folder.resolve("log").toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String ready = sentinel ? "Sentinel ID is" : "eady to accept connections";
    while (process.isAlive() && !log().contains(ready)) {
      LockSupport.parkNanos(2_000_000);
    }
    return process.isAlive();
  }

  private String log() {
    try {
      return Files.readString(folder.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void stop() {
    if (process != null) {
      kill();
    }
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
