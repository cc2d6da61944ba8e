package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;

/** Stops user code in mid-call until the test lets it go on. */
final class Gate {
  private final CompletableFuture<Void> reached = new CompletableFuture<>();
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  /** Waits, even if interrupted, for the gate to open. */
  void pass() {
    reached.complete(null);
    opened.join();
  }

  <T> T pass(T result) {
    pass();
    return result;
  }

  void awaitArrival() {
    assertThat(reached).as("user code reaches the gate").succeedsWithin(Topic.PATIENCE);
  }

  void open() {
    opened.complete(null);
  }
}
