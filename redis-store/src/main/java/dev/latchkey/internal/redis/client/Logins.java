package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.Credentials;
import dev.latchkey.CredentialsSupplier;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.concurrent.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gets credentials from the user's supplier, and keeps open connections logged in with them.
 *
 * <p>A connection asks again when half of its credentials' time has passed. A supplier that hands
 * out one token until shortly before its end is therefore asked ever more often, until it has the
 * next.
 */
public final class Logins {
  static final String UNANSWERED = "the supplier in latchkey.credentials has not answered";

  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(500);
  private static final Duration PAUSE_WITHOUT_EXPIRY = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);
  private static final long RETRY_NANOS = SECONDS.toNanos(2);
  private static final long ABANDON_NANOS = MINUTES.toNanos(1);

  /** An open connection. */
  interface Session {
    /** Logs in again or closes, and throws if the server does not take the credentials. */
    void renew(Credentials next) throws IOException;
  }

  private final ThrottledLog failures = new ThrottledLog(Logins.class, WARNING);
  private final CredentialsSupplier supplier;
  private final Duration timeout;
  private final Executor threads;
  private final PeriodicTasks renewals;

  @GuardedBy("this")
  private @Nullable FutureTask<Credentials> call;

  @GuardedBy("this")
  private long calledAt;

  /** Creates no thread until a connection needs one. The manager ends it with its other threads. */
  public Logins(CredentialsSupplier supplier, Duration timeout, Executor threads) {
    this.supplier = supplier;
    this.timeout = timeout;
    this.threads = threads;
    renewals = new PeriodicTasks("Renewing Redis logins", SHORTEST_PAUSE.toNanos(), threads);
  }

  /** A supplier's exception may quote a token, so only its class and stack are passed on. */
  Credentials current() throws IOException {
    try {
      return sharedCall().get(timeout.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      var failure =
          new IOException(
              "the supplier in latchkey.credentials failed with " + cause.getClass().getName());
      failure.setStackTrace(cause.getStackTrace());
      throw failure;
    } catch (TimeoutException e) {
      throw new IOException(UNANSWERED, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(UNANSWERED, e);
    }
  }

  /** Renews a session that logged in with these credentials, until the result is run. */
  Runnable keepFresh(Credentials first, Session session) {
    var renewal = new Renewal(first, session);
    renewals.add(renewal);
    return () -> renewals.remove(renewal);
  }

  /** Those who ask during a call share it, so a supplier that hangs takes few threads. */
  private synchronized FutureTask<Credentials> sharedCall() {
    if (call == null || call.isDone() || System.nanoTime() - calledAt > ABANDON_NANOS) {
      if (call != null) {
        call.cancel(/* mayInterruptIfRunning= */ true);
      }
      var next = new FutureTask<>(() -> requireNonNull(supplier.get(), "it returned null"));
      threads.execute(next);
      call = next;
      calledAt = System.nanoTime();
    }
    return call;
  }

  static Duration pauseAfter(Credentials credentials, Instant now) {
    Instant expiry = credentials.expiry();
    if (expiry == null) {
      return PAUSE_WITHOUT_EXPIRY;
    }
    Instant latest = now.plus(LONGEST_PAUSE.multipliedBy(2));
    Duration half = Duration.between(now, expiry.isAfter(latest) ? latest : expiry).dividedBy(2);
    return half.compareTo(SHORTEST_PAUSE) < 0 ? SHORTEST_PAUSE : half;
  }

  private final class Renewal implements PeriodicTasks.Task {
    private final Session session;
    private Credentials inForce;
    private long due;

    Renewal(Credentials first, Session session) {
      this.session = session;
      inForce = first;
      due = System.nanoTime() + pauseAfter(first, Instant.now()).toNanos();
    }

    @Override
    public long run() {
      if (due - System.nanoTime() <= 0) {
        long pause = renew();
        due = System.nanoTime() + pause;
      }
      return due - System.nanoTime();
    }

    private long renew() {
      try {
        Credentials next = current();
        if (!next.user().equals(inForce.user()) || !next.password().equals(inForce.password())) {
          session.renew(next);
        }
        inForce = next;
        return pauseAfter(next, Instant.now()).toNanos();
      } catch (IOException e) {
        failures.log(
            "A connection to Redis keeps its old login for now: " + e.getMessage() + ".", e);
        return Math.min(RETRY_NANOS, pauseAfter(inForce, Instant.now()).toNanos());
      }
    }
  }
}
