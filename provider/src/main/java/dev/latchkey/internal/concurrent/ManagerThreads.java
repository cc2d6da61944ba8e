package dev.latchkey.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Every thread of one manager: daemons that start on demand and end when idle or on close. */
public final class ManagerThreads implements Executor, AutoCloseable {
  /** The usual time between a task's turns on the {@link #watchdog}. */
  public static final long WATCHDOG_NANOS = MILLISECONDS.toNanos(500);

  private static final long IDLE_SECONDS = 10;
  private static final long TIME_TO_END_NANOS = SECONDS.toNanos(2);
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** Runs the checks for work that an error has left with no thread. */
  public final PeriodicTasks watchdog =
      new PeriodicTasks("Looking for stalled work", WATCHDOG_NANOS, this);

  private final Set<Thread> started = ConcurrentHashMap.newKeySet();
  private final ThreadGroup group = rootGroup();
  private final ClassLoader classLoader;
  private final ExecutorService pool =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          this::newThread,
          new ThreadPoolExecutor.DiscardPolicy());

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, this::newThread, new ThreadPoolExecutor.DiscardPolicy());

  /** Creates no thread yet. User code on the threads has that context class loader. */
  public ManagerThreads(ClassLoader classLoader) {
    this.classLoader = classLoader;
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  /** Runs the task at once, or never if this is closed. */
  @Override
  public void execute(Runnable task) {
    StackRoom.require();
    pool.execute(task);
  }

  /** Runs the task after a delay, unless the future is cancelled or this is closed first. */
  public Future<?> schedule(Runnable task, long delayNanos) {
    return schedule(task, delayNanos, this);
  }

  /** Does the same through an executor, which must not run the task on its caller's thread. */
  public Future<?> schedule(Runnable task, long delayNanos, Executor runner) {
    StackRoom.require();
    return timer.schedule(() -> runner.execute(task), delayNanos, NANOSECONDS);
  }

  /** Interrupts the threads, and gives them a moment to end. */
  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    watchdog.close();
    timer.shutdownNow();
    pool.shutdownNow();
    started.remove(Thread.currentThread());
    Thread.interrupted(); // A listener that closes the manager has just interrupted itself.
    long start = System.nanoTime();
    try {
      for (Thread thread : started) {
        NANOSECONDS.timedJoin(thread, TIME_TO_END_NANOS - (System.nanoTime() - start));
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    started.clear();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * A new thread inherits from whichever thread happens to need it. Before JDK 24 that includes the
   * class loaders of all code on its stack, which would outlive their application.
   */
  @SuppressWarnings({"removal", "ThreadPriorityCheck"})
  private Thread newThread(Runnable task) {
    String name = "latchkey-" + NUMBERS.incrementAndGet();
    PrivilegedAction<Thread> create =
        () -> new Thread(group, task, name, 0, /* inheritThreadLocals= */ false);
    Thread thread = AccessController.doPrivileged(create);
    thread.setDaemon(true);
    thread.setPriority(Thread.NORM_PRIORITY);
    thread.setContextClassLoader(classLoader);
    started.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    started.add(thread);
    return thread;
  }
}
