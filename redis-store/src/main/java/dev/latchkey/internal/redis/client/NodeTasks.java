package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.StoreUnavailableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Background work that makes requests, for any number of slots, on few threads.
 *
 * <p>One thread keeps the time. It hands each job that is due to the <i>lane</i> of its slot's
 * server, which borrows a thread for as long as it has work, and pipelines its jobs' requests. So a
 * job that is waiting for its time costs nothing, and a server that hangs holds up only its own.
 * While a server is away, its lane waits.
 */
public final class NodeTasks implements AutoCloseable {
  /** What a task returns if it needs no turn until somebody asks for one. */
  public static final long IDLE = Long.MAX_VALUE;

  private static final int PIPELINED = 32;
  private static final long FIRST_RETRY_NANOS = MILLISECONDS.toNanos(20);
  private static final long LAST_RETRY_NANOS = SECONDS.toNanos(2);
  private static final long LONGEST_DELAY_NANOS = DAYS.toNanos(365);

  /** A bounded piece of work. If it throws, it gets another turn after a pause that grows. */
  public interface Task {
    /** Sends a request. Awaiting the reply ends the turn, and gives the nanoseconds to the next. */
    PendingReply<Long> start();
  }

  /** This object's lock guards it, the lanes, and the fields of every job. */
  private final NavigableSet<Job> waiting =
      new TreeSet<>(Comparator.<Job>comparingLong(job -> job.due).thenComparing(job -> job.id));

  /** By server, the jobs whose turn has come. A lane is here for as long as it has a thread. */
  private final Map<String, Queue<Job>> lanes = new HashMap<>();

  private final ThrottledLog failures = new ThrottledLog(NodeTasks.class, WARNING);
  private final long origin = System.nanoTime();
  private final String failureMessage;
  private final RedisTransport client;
  private final Executor threads;
  private long jobs;
  private long alarm = IDLE;
  private volatile boolean closed;

  /**
   * Starts the thread that keeps the time, so that no job can be without it.
   *
   * @param work what the tasks do, as the start of a sentence
   */
  public NodeTasks(String work, RedisTransport client, Executor threads) {
    this.failureMessage = work + " failed, and will be tried again.";
    this.client = client;
    this.threads = threads;
    threads.execute(this::keepTime);
  }

  /** Returns a job that has no turn until it is given one. */
  public synchronized Job add(int slot, Task task) {
    return new Job(jobs++, () -> client.nodeOf(slot), task);
  }

  /** Does the same for a task that is about no one server, and takes a lane of that name. */
  public synchronized Job addApart(String lane, Task task) {
    return new Job(jobs++, () -> lane, task);
  }

  /** Returns whether no job will have another turn. */
  public boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  private void keepTime() {
    while (!closed) {
      try {
        String node = awaitNewLane();
        if (node != null) {
          startLane(node);
        }
      } catch (InterruptedException managerClosed) {
        close();
      } catch (Throwable outOfMemory) {
        failures.log(failureMessage, outOfMemory);
      }
    }
  }

  /** Queues jobs as they fall due, and returns the first lane that needs a thread. */
  @SuppressWarnings("JdkObsolete") // An ArrayDeque that fails to grow loses what it has.
  private synchronized @Nullable String awaitNewLane() throws InterruptedException {
    while (!closed) {
      alarm = waiting.isEmpty() ? IDLE : waiting.first().due;
      if (alarm > now()) {
        NANOSECONDS.timedWait(this, alarm - now());
        continue;
      }
      Job job = waiting.first();
      String node = job.lane.get();
      boolean isNew = !lanes.containsKey(node);
      lanes.computeIfAbsent(node, same -> new LinkedList<>()).add(job);
      waiting.remove(job);
      job.inLane = true;
      if (isNew) {
        return node;
      }
    }
    return null;
  }

  private void startLane(String node) {
    try {
      threads.execute(() -> work(node));
    } catch (RuntimeException | Error noThread) {
      work(node);
    }
  }

  private void work(String node) {
    boolean more = true;
    while (more && !closed) {
      try {
        if (client.isAway(node)) {
          LockSupport.parkNanos(FIRST_RETRY_NANOS);
          continue;
        }
        List<Job> batch = take(node);
        more = !batch.isEmpty();
        batch.forEach(Job::start);
        batch.forEach(Job::finish);
      } catch (Throwable outOfMemory) {
        failures.log(failureMessage, outOfMemory);
      }
    }
  }

  /** Returns a lane's next jobs, and ends the lane if it has none. */
  private synchronized List<Job> take(String node) {
    List<Job> batch = new ArrayList<>(PIPELINED);
    Queue<Job> lane = lanes.get(node);
    while (lane != null && !lane.isEmpty() && batch.size() < PIPELINED) {
      Job job = lane.remove();
      job.due = IDLE; // The turn that begins now serves whoever has asked for one.
      batch.add(job);
    }
    if (batch.isEmpty()) {
      lanes.remove(node);
    }
    return batch;
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  /** A task, and when its next turn is. It never has two turns at once. */
  public final class Job {
    private final long id;
    private final Supplier<String> lane;
    private final Task task;
    private long due = IDLE;
    private boolean inLane;
    private volatile boolean cancelled;

    // Only the lane that has the job uses these two.
    private @Nullable PendingReply<Long> turn;
    private long retryNanos = FIRST_RETRY_NANOS;

    private Job(long id, Supplier<String> lane, Task task) {
      this.id = id;
      this.lane = lane;
      this.task = task;
    }

    /** Has a turn begin in that many nanoseconds, unless one is to begin before. */
    public void runWithin(long nanos) {
      synchronized (NodeTasks.this) {
        long wanted = nanos == IDLE ? IDLE : now() + Math.min(nanos, LONGEST_DELAY_NANOS);
        if (wanted < due) {
          waiting.remove(this);
          due = wanted;
        }
        if (due != IDLE && !inLane && !cancelled && waiting.add(this) && due < alarm) {
          alarm = due;
          NodeTasks.this.notifyAll();
        }
      }
    }

    /** Gives the task no more turns. One that has begun still ends. */
    public void cancel() {
      synchronized (NodeTasks.this) {
        cancelled = true;
        waiting.remove(this);
      }
    }

    private void start() {
      try {
        turn = cancelled ? null : task.start();
      } catch (Throwable e) {
        report(e);
      }
    }

    private void finish() {
      long delay = retryNanos;
      retryNanos = Math.min(2 * retryNanos, LAST_RETRY_NANOS);
      try {
        if (turn != null) {
          delay = turn.await();
          retryNanos = FIRST_RETRY_NANOS;
        }
      } catch (Throwable e) {
        report(e);
      }
      turn = null;
      Thread.interrupted(); // User code, such as a key's hashCode, must not end this thread.
      synchronized (NodeTasks.this) {
        inLane = false;
        runWithin(delay);
      }
    }

    private void report(Throwable failure) {
      boolean isOutage =
          failure instanceof StoreUnavailableException
              || failure instanceof UnusableServerException;
      if (!isOutage && !cancelled && !closed) {
        failures.log(failureMessage, failure);
      }
    }
  }
}
