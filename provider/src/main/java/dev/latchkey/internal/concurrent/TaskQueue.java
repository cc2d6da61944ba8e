package dev.latchkey.internal.concurrent;

import static java.lang.System.Logger.Level.ERROR;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Starts tasks in the order given, on at most so many borrowed threads at a time. If no thread can
 * be had, that is logged and the tasks wait for the next {@link #resume}.
 *
 * <p>A worker counts itself in. The thread that asks for one may fail at any point, also after the
 * worker has started, so its word is only a hint that keeps others from asking too.
 */
public final class TaskQueue implements Executor {
  private static final ThrottledLog FAILURES = new ThrottledLog(TaskQueue.class, ERROR);

  /** Linked, because an {@code ArrayDeque} that fails to grow loses what it has. */
  @GuardedBy("this")
  @SuppressWarnings("JdkObsolete")
  private final Queue<Runnable> tasks = new LinkedList<>();

  private final Executor threads;

  @GuardedBy("this")
  private int mostWorkers;

  @GuardedBy("this")
  private final List<Thread> workers = new ArrayList<>();

  @GuardedBy("this")
  private int starting;

  /** Creates a queue. With one worker, each task ends before the next begins. */
  public TaskQueue(Executor threads, int mostWorkers) {
    this.threads = threads;
    this.mostWorkers = mostWorkers;
  }

  @Override
  public void execute(Runnable task) {
    add(task);
    resume();
  }

  /** Queues a task, but starts no thread for it. */
  public synchronized void add(Runnable task) {
    tasks.add(task);
  }

  /** Starts a worker, if there is a task and room for one. */
  public void resume() {
    synchronized (this) {
      if (tasks.isEmpty() || workers.size() + starting >= mostWorkers) {
        return;
      }
      starting++;
    }
    try {
      threads.execute(this::work);
    } catch (Throwable noThread) {
      synchronized (this) {
        starting = 0;
      }
      FAILURES.log("Could not start a thread. Its work waits for the next.", noThread);
    }
  }

  /** Resumes, also if an error has ended a worker or the start of one unnoticed. */
  public void revive() {
    synchronized (this) {
      starting = 0;
      workers.removeIf(worker -> !worker.isAlive());
    }
    resume();
  }

  /** Raises the limit by one, to make up for a worker that may never return. */
  public synchronized void allowAnotherWorker() {
    mostWorkers++;
  }

  /** Returns whether any task has yet to start. */
  public synchronized boolean hasWaitingTasks() {
    return !tasks.isEmpty();
  }

  /** Returns whether no task is waiting or running. */
  public synchronized boolean isIdle() {
    return workers.isEmpty() && tasks.isEmpty();
  }

  private void work() {
    for (Runnable task = countIn() ? next() : null; task != null; task = next()) {
      try {
        task.run();
      } catch (Throwable e) {
        FAILURES.log("A background task failed. The others go on.", e);
      }
      Thread.interrupted(); // One task's interrupt is not the next one's.
    }
  }

  private synchronized boolean countIn() {
    starting = Math.max(0, starting - 1);
    return workers.size() < mostWorkers && workers.add(Thread.currentThread());
  }

  private synchronized @Nullable Runnable next() {
    Runnable task = tasks.poll();
    if (task == null) {
      workers.remove(Thread.currentThread());
    }
    return task;
  }
}
