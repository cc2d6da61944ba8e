package dev.latchkey.integration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The store that the tests run on: the heap, unless {@code -Dtest.store} gives an address. */
public final class TestStore {
  private static final String STORE = System.getProperty("test.store", "heap");

  private TestStore() {}

  public static boolean isHeap() {
    return STORE.equals("heap");
  }

  /** Returns the {@code key=value} settings of a manager that starts empty, and then the extras. */
  public static List<String> settings(String... extras) {
    List<String> settings = new ArrayList<>(List.of("latchkey.store=" + STORE));
    if (!isHeap()) {
      settings.add("latchkey.namespace=test-" + UUID.randomUUID());
      settings.add("latchkey.allowed-packages=dev.latchkey.integration,domain");
    }
    settings.addAll(List.of(extras));
    return settings;
  }

  /** Returns the URI of a file with those settings, for the provider without the starter. */
  public static String file(String... extras) {
    try {
      Path file = Files.createTempFile(Path.of("target"), "latchkey", ".properties");
      return Files.write(file, settings(extras)).toUri().toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
