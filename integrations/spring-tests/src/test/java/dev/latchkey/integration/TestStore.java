package dev.latchkey.integration;

import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The store that the tests run on: the heap, or if {@code test.store} says so a Redis server. */
public final class TestStore {
  /** The tag of tests that the run on the heap leaves out. */
  public static final String SHARED = "shared-store";

  private TestStore() {}

  public static boolean isHeap() {
    return !"redis".equals(System.getProperty("test.store"));
  }

  /** Returns a setting under which managers share their caches with each other alone. */
  public static String newNamespace() {
    return "latchkey.namespace=test-" + UUID.randomUUID();
  }

  /**
   * Returns the {@code key=value} settings of a manager that starts empty. They allow only the
   * TCK's package, and leave ours to the starter.
   */
  public static List<String> settings() {
    return isHeap()
        ? List.of("latchkey.store=heap")
        : List.of(
            "latchkey.store=" + RedisServer.shared().address(),
            newNamespace(),
            "latchkey.allowed-packages=domain");
  }

  /** Returns the URI of a file of settings, for the provider without the starter. */
  public static String file(String... overrides) {
    List<String> lines = new ArrayList<>(settings());
    lines.add("latchkey.allowed-packages=domain,dev.latchkey.integration");
    lines.addAll(List.of(overrides));
    Map<String, String> byKey = new LinkedHashMap<>();
    lines.forEach(line -> byKey.put(line.substring(0, line.indexOf('=')), line));
    try {
      Path file = Files.createTempFile(Path.of("target"), "latchkey", ".properties");
      return Files.write(file, byKey.values()).toUri().toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
