package dev.latchkey.internal.concurrent;

import org.jspecify.annotations.Nullable;

/** Lets an operation of many steps do all it can before it throws. For one thread. */
public final class FailureCollector {
  private static final int MOST_SUPPRESSED = 16;

  private @Nullable RuntimeException first;
  private int suppressed;

  /**
   * Closes something after a failure that the caller will throw, so that closing cannot hide that.
   * The failure may be a lack of memory, so make the argument beforehand.
   */
  public static void closeAfter(Throwable failure, AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception | Error alsoFailed) {
      if (!alsoFailed.equals(failure)) {
        failure.addSuppressed(alsoFailed);
      }
    }
  }

  /** Runs a step, and keeps its exception for later. */
  public void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      add(e);
    }
  }

  /** Keeps an exception for later. */
  public void add(RuntimeException failure) {
    if (first == null) {
      first = failure;
    } else if (!first.equals(failure) && suppressed++ < MOST_SUPPRESSED) {
      first.addSuppressed(failure);
    }
  }

  /** Throws the first failure, if there was one, with some of the others suppressed. */
  public void throwFirst() {
    if (first != null) {
      throw first;
    }
  }
}
