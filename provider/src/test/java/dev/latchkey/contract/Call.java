package dev.latchkey.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A call on a thread of its own. */
final class Call<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  /** Code that returns nothing. */
  interface Step {
    void run() throws Exception;
  }

  /** One of several threads' work. */
  interface Share {
    void run(int thread) throws Exception;
  }

  private Call(Callable<T> code) {
    task = new FutureTask<>(code);
    thread = new Thread(task, "contract-call");
    thread.setDaemon(true);
    thread.start();
  }

  static <T> Call<T> start(Callable<T> code) {
    return new Call<>(code);
  }

  static Call<Void> run(Step step) {
    return start(
        () -> {
          step.run();
          return null;
        });
  }

  /** Starts the threads together, and waits for them all. */
  static void race(int threads, Share share) {
    CyclicBarrier start = new CyclicBarrier(threads);
    IntStream.range(0, threads)
        .mapToObj(
            thread ->
                run(
                    () -> {
                      start.await();
                      share.run(thread);
                    }))
        .toList()
        .forEach(Call::result);
  }

  /** Returns once the call is parked, and fails if it ends instead. */
  Call<T> waiting() {
    Topic.eventually("the call waits", () -> isDone() || isParked());
    assertThat(isDone()).as("the call ended where it should wait").isFalse();
    return this;
  }

  /** Waiting for a server's reply, in a store's {@code client} package, does not count. */
  boolean isParked() {
    ThreadInfo info =
        ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), Integer.MAX_VALUE);
    Thread.State state = info == null ? Thread.State.TERMINATED : info.getThreadState();
    return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
        && Stream.of(info.getStackTrace()).noneMatch(at -> at.getClassName().contains(".client."));
  }

  boolean isDone() {
    return task.isDone();
  }

  void interrupt() {
    thread.interrupt();
  }

  T result() {
    try {
      return task.get(Topic.PATIENCE.toSeconds(), SECONDS);
    } catch (ExecutionException e) {
      throw new AssertionError("The call failed.", e.getCause());
    } catch (InterruptedException | TimeoutException e) {
      e.setStackTrace(thread.getStackTrace());
      throw new AssertionError("The call is stuck.", e);
    }
  }

  Throwable failure() {
    Throwable thrown = catchThrowable(() -> task.get(Topic.PATIENCE.toSeconds(), SECONDS));
    assertThat(thrown).as("the call's failure").isInstanceOf(ExecutionException.class);
    return thrown.getCause();
  }
}
