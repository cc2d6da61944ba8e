package dev.latchkey.internal.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.store.LockStatus;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Renews one lock until it ends. It has no thread, only a timer: for the next renewal or, from when
 * one is due until it is answered, for the moment at which to give the lock up.
 *
 * <p>As in Chubby, the holder counts a lease from when it asked for it, and the store from when it
 * granted it. So the holder's lease ends first, and by giving up a little before that, it hears of
 * the loss before a rival can begin, also if the store never answers again.
 */
final class KeepAlive<K> {
  static final String GONE = "it lapsed, or was broken, cleared or ended elsewhere";

  private static final int RENEWALS_PER_LEASE = 3;

  /** A renewal is also how the holder of a long lease learns that its lock was broken. */
  private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(5);

  /** The same with a clock of the user's, which can jump. */
  private static final long LONGEST_PAUSE_ON_OWN_CLOCK_NANOS = MILLISECONDS.toNanos(10);

  private static final long SHORTEST_PAUSE_NANOS = MILLISECONDS.toNanos(1);

  /** For how late a timer can be. A short lease gives a quarter of itself instead. */
  private static final long MARGIN_NANOS = SECONDS.toNanos(1);

  /** The clocks of holder and store drift apart by far less than one part in this many. */
  private static final int DRIFT_DIVISOR = 100;

  final CompletableFuture<Void> future = new CompletableFuture<>();

  private final CacheRuntime<K, ?> cache;
  private final Executor steps;
  private final K key;
  private final long token;
  private final long lease;
  private final LockStatus status;

  @GuardedBy("this")
  private @Nullable Future<?> timer;

  /** The renewal that the store has yet to answer. */
  @GuardedBy("this")
  private @Nullable CompletableFuture<Boolean> renewal;

  /** How many calls are ending the lock. */
  @GuardedBy("this")
  private int endings;

  KeepAlive(
      CacheRuntime<K, ?> cache, Executor steps, K key, long token, long lease, LockStatus status) {
    this.cache = cache;
    this.steps = steps;
    this.key = key;
    this.token = token;
    this.lease = lease;
    this.status = status;
  }

  void start() {
    var unused = future.whenComplete((done, failure) -> stop());
    if (status.hasEnded() || status.hasLapsed()) {
      fail(GONE);
    } else {
      renewWhenDue();
    }
  }

  synchronized KeepAlives.Ending ending() {
    endings++;
    return new KeepAlives.Ending() {
      @Override
      public void succeeded() {
        future.complete(null);
      }

      @Override
      public void close() {
        synchronized (KeepAlive.this) {
          endings--;
        }
        renewIn(0); // If the call has failed, that tells whether the lock is still there.
      }
    };
  }

  /** Sets the timer for the next renewal or, if one is unanswered, anew for giving up. */
  synchronized void renewIn(long nanos) {
    if (renewal == null) {
      setTimer(this::renew, nanos, this::handToSteps);
    } else {
      giveUpInTime();
    }
  }

  void fail(String reason) {
    future.completeExceptionally(
        new LockLostException(
            "%s has lost its lock: %s. Stop the work that the lock was guarding."
                .formatted(cache.errors.about(key), reason)));
  }

  private void renewWhenDue() {
    long longest =
        cache.settings.getClock() == null ? LONGEST_PAUSE_NANOS : LONGEST_PAUSE_ON_OWN_CLOCK_NANOS;
    long used = lease - Math.max(0, Math.min(lease, status.confirmedLease()));
    long due = Math.min(longest, lease / RENEWALS_PER_LEASE - used);
    renewIn(Math.max(SHORTEST_PAUSE_NANOS, due));
  }

  /** The shared threads may be late. How late is too late cannot be told on a user's clock. */
  private void handToSteps(Runnable renew) {
    if (cache.settings.getClock() == null) {
      giveUpInTime();
    }
    steps.execute(renew);
  }

  private synchronized void giveUpInTime() {
    long left = status.confirmedLease();
    long margin = Math.min(MARGIN_NANOS, left / 4) + left / DRIFT_DIVISOR;
    setTimer(
        () -> fail("the store did not confirm a renewal in time"), left - margin, cache.threads);
  }

  /** Never shortens a lease that the holder has made longer. */
  private void renew() {
    CompletableFuture<Boolean> answer;
    try {
      answer =
          cache.store.claims().renewAsync(key, token, Math.max(lease, status.confirmedLease()));
    } catch (RuntimeException | Error e) {
      cache.threads.execute(() -> fail("it could not be renewed (" + e + ")"));
      return;
    }
    if (!answer.isDone()) {
      awaitAnswer(answer);
    }
    var unused = answer.thenAccept(this::answered);
  }

  private synchronized void awaitAnswer(CompletableFuture<Boolean> answer) {
    if (renewal != null || future.isDone()) {
      answer.cancel(/* mayInterruptIfRunning= */ false);
    } else {
      renewal = answer;
      renewIn(0);
    }
  }

  /** What depends on the future is the user's code, so it gets a thread of its own. */
  private synchronized void answered(boolean renewed) {
    renewal = null;
    if (renewed) {
      renewWhenDue();
    } else if (endings == 0) {
      setTimer(() -> fail(GONE), 0, cache.threads);
    }
  }

  @GuardedBy("this")
  private void setTimer(Runnable task, long nanos, Executor runner) {
    if (timer != null) {
      timer.cancel(/* mayInterruptIfRunning= */ false);
    }
    timer = future.isDone() ? null : cache.threads.schedule(task, nanos, runner);
  }

  private synchronized void stop() {
    if (timer != null) {
      timer.cancel(/* mayInterruptIfRunning= */ false);
    }
    if (renewal != null) {
      renewal.cancel(/* mayInterruptIfRunning= */ false);
    }
  }
}
