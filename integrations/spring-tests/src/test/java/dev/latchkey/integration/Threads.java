package dev.latchkey.integration;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.store.StoreUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Concurrency for tests. Every wait ends, in a failure if need be. */
public final class Threads {
  private Threads() {}

  public static <T> CompletableFuture<T> start(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, runnable -> new Thread(runnable).start());
  }

  public static <T> T await(CompletableFuture<T> future) {
    return future.copy().orTimeout(60, SECONDS).join();
  }

  /** Waits until the condition holds, which it does not while the store is away. */
  public static void eventually(BooleanSupplier condition) {
    for (long start = System.nanoTime(); System.nanoTime() - start < SECONDS.toNanos(40); ) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (StoreUnavailableException notYet) {
        // Tried again below.
      }
      LockSupport.parkNanos(10_000_000);
    }
    throw new AssertionError("The condition never held.");
  }

  /** Runs the task on that many threads, which start together. */
  public static <T> List<T> together(int threads, Supplier<T> task) {
    var barrier = new CyclicBarrier(threads);
    Supplier<T> afterBarrier =
        () -> {
          try {
            barrier.await();
          } catch (Exception e) {
            throw new AssertionError(e);
          }
          return task.get();
        };
    var running = Stream.generate(() -> start(afterBarrier)).limit(threads).toList();
    return running.stream().map(Threads::await).toList();
  }
}
