package dev.latchkey.internal.redis;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.Outage;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.store.StoreUnavailableException;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Attaches a cache that is being opened to its keys on the server. That fails at once on a wrong
 * password or format, but lets an application start in an outage. So it runs in the background
 * until it succeeds, and whoever opens the cache waits only for as long as no server is known to be
 * away.
 */
final class Attachment {
  private static final System.Logger LOG = System.getLogger(Attachment.class.getName());
  private static final long LOOK_MILLIS = 10;

  /** One try. */
  interface Attempt {
    void run(boolean afterOutage);
  }

  private final CountDownLatch tried = new CountDownLatch(1);
  private final Keyspace keyspace;
  private final Attempt attempt;
  private final NodeTasks tasks;
  private final NodeTasks.Job job;
  private volatile @Nullable Throwable firstFailure;
  private volatile boolean afterOutage;

  Attachment(Keyspace keyspace, Attempt attempt, NodeTasks tasks) {
    this.keyspace = keyspace;
    this.attempt = attempt;
    this.tasks = tasks;
    this.job = tasks.addApart("attaching", () -> this::run);
  }

  void begin() {
    job.runWithin(0);
    Optional<Outage> outage = awaitFirstTry();
    Throwable failure = firstFailure;
    if (outage.isPresent()) {
      afterOutage = true;
      warn(keyspace.errors.aboutCache(outage.get() + "."));
    } else if (failure instanceof StoreUnavailableException) {
      warn(failure.getMessage());
    } else if (failure instanceof RuntimeException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    }
  }

  void cancel() {
    job.cancel();
  }

  private long run() {
    try {
      attempt.run(afterOutage);
    } catch (RuntimeException | Error e) {
      if (afterOutage) {
        throw e;
      }
      afterOutage = true;
      firstFailure = e;
      return MILLISECONDS.toNanos(100);
    } finally {
      tried.countDown();
    }
    return NodeTasks.IDLE;
  }

  /**
   * Returns the outage that ended the wait, if one did. An interrupt does not, as for any request.
   */
  private Optional<Outage> awaitFirstTry() {
    boolean interrupted = false;
    Optional<Outage> outage = Optional.empty();
    while (tried.getCount() > 0 && outage.isEmpty() && !tasks.isClosed()) {
      try {
        outage = tried.await(LOOK_MILLIS, MILLISECONDS) ? outage : keyspace.outage();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return outage;
  }

  private static void warn(@Nullable String problem) {
    LOG.log(WARNING, problem + " Calls will fail until it is back.");
  }
}
