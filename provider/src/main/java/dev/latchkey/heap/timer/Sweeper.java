package dev.latchkey.heap.timer;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * One thread that gives each cache of a manager a turn at its due timers. Turns are short, so that
 * a million expiries in one cache do not delay those of another.
 */
public final class Sweeper implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Sweeper.class.getName());

  /** How a turn ended, and so how soon the next is needed. */
  public enum Progress {
    FINISHED(100),
    WAITING_FOR_LISTENERS(5),
    MORE_TO_DO(0);

    private final int pauseMillis;

    Progress(int pauseMillis) {
      this.pauseMillis = pauseMillis;
    }
  }

  private final Set<Supplier<Progress>> turns = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean started = new AtomicBoolean();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Executor threads;

  /** Creates a sweeper that takes its thread from there when first needed. */
  public Sweeper(Executor threads) {
    this.threads = threads;
  }

  /** Adds a cache's turn. */
  public void add(Supplier<Progress> turn) {
    turns.add(turn);
    if (started.compareAndSet(false, true)) {
      threads.execute(this::run);
    }
  }

  /** Removes a cache's turn. */
  public void remove(Supplier<Progress> turn) {
    turns.remove(turn);
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void run() {
    try {
      int pauseMillis;
      do {
        pauseMillis = round();
      } while (!closed.await(pauseMillis, MILLISECONDS));
    } catch (InterruptedException managerClosed) {
      Thread.currentThread().interrupt();
    }
  }

  private int round() {
    int pauseMillis = Progress.FINISHED.pauseMillis;
    for (Supplier<Progress> turn : turns) {
      try {
        pauseMillis = Math.min(pauseMillis, turn.get().pauseMillis);
      } catch (RuntimeException | Error e) {
        // A key's hashCode or a user's clock can throw. The other entries must still expire.
        LOG.log(ERROR, "Could not free an expired entry.", e);
      }
    }
    return pauseMillis;
  }
}
