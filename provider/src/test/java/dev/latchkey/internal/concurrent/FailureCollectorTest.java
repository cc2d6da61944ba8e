package dev.latchkey.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailureCollectorTest {
  private final Error failure = new OutOfMemoryError("first");

  @Test
  void aFailureToCloseIsSuppressed() {
    var second = new IllegalStateException("second");

    FailureCollector.closeAfter(
        failure,
        () -> {
          throw second;
        });

    assertThat(failure.getSuppressed()).containsExactly(second);
  }

  @Test
  void closingMayThrowTheVeryFailureAsTheJvmDoesWithItsErrors() {
    FailureCollector.closeAfter(
        failure,
        () -> {
          throw failure;
        });

    assertThat(failure).hasNoSuppressedExceptions();
  }
}
