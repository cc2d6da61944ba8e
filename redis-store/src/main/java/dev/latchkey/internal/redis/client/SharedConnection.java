package dev.latchkey.internal.redis.client;

import dev.latchkey.Credentials;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The one connection to a server, which all callers share. Commands that arrive while others are
 * being written go out with them, so under load a system call on either side serves many.
 *
 * <p>One thread connects and writes, and another reads. Callers never touch the socket, so nothing
 * can block them past their deadline, and interrupting one cannot close it under the others. A
 * connection that has failed stays failed.
 */
final class SharedConnection {
  final ServerClock clock;

  private final BlockingQueue<RoundTrip> unsent = new LinkedBlockingQueue<>();
  private final Queue<RoundTrip> unanswered = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final RedisConnection socket = new RedisConnection(this::logInAgain);
  private final Duration timeout;
  private volatile long lastHeard = System.nanoTime();
  private volatile boolean everHeard;

  SharedConnection(Endpoint endpoint, Duration timeout) {
    this.clock = new ServerClock(endpoint);
    this.timeout = timeout;
  }

  void start(Endpoint endpoint, Location location, boolean toSentinel, Executor threads) {
    threads.execute(
        () -> {
          try {
            socket.open(endpoint, location, toSentinel, timeout);
            threads.execute(this::readReplies);
            writeCommands();
          } catch (Throwable e) {
            fail(e);
          }
        });
  }

  void submit(RoundTrip roundTrip) {
    unsent.add(roundTrip);
    Throwable cause = failure.get();
    if (cause != null) {
      roundTrip.fail(cause);
    }
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  boolean isWorking() {
    return everHeard && !hasFailed();
  }

  boolean isSilentSince(long time) {
    return !everHeard || lastHeard - time <= 0;
  }

  /** Called when a caller gives up. A connection that is only behind is left to catch up. */
  void failIfSilentSince(long time) {
    if (lastHeard - time <= 0) {
      fail(new SocketTimeoutException("no answer in time" + whyNoAnswer()));
    }
  }

  /** Returns nothing, or a colon and the step of connecting that is taking the time. */
  String whyNoAnswer() {
    String delay = socket.delay();
    return delay == null ? "" : ": " + delay;
  }

  void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    socket.close();
    Throwable first = failure.get();
    for (Queue<RoundTrip> queue : List.of(unsent, unanswered)) {
      for (RoundTrip roundTrip = queue.poll(); roundTrip != null; roundTrip = queue.poll()) {
        roundTrip.fail(first == null ? cause : first);
      }
    }
    unsent.add(new RoundTrip(List.of(), replies -> {})); // Wakes the writer.
  }

  /** A server that refuses the new login keeps the old one, and requests go on meanwhile. */
  private void logInAgain(Credentials next) throws IOException {
    var auth = new RoundTrip(List.<byte[][]>of(Resp.command(Greeting.auth(next))), replies -> {});
    submit(auth);
    List<?> replies = auth.await(System.nanoTime() + timeout.toNanos());
    if (replies == null) {
      throw new IOException("it did not answer", auth.failure());
    } else if (replies.get(0) instanceof Resp.Refusal refusal) {
      throw Greeting.explain("AUTH", refusal);
    }
  }

  private void writeCommands() throws IOException, InterruptedException {
    while (true) {
      RoundTrip roundTrip = unsent.poll();
      if (roundTrip == null) {
        socket.flush();
        roundTrip = unsent.take();
      }
      boolean wanted = !hasFailed() && roundTrip.take();
      if (wanted) {
        unanswered.add(roundTrip);
      }
      Throwable cause = failure.get();
      if (cause != null) {
        roundTrip.fail(cause);
        return;
      }
      for (int i = 0; wanted && i < roundTrip.commands.size(); i++) {
        socket.write(roundTrip.commands.get(i));
      }
    }
  }

  private void readReplies() {
    RoundTrip current = null;
    try {
      while (true) {
        Object reply = socket.read();
        lastHeard = System.nanoTime();
        if (!everHeard) {
          everHeard = true;
        }
        current = current == null ? unanswered.poll() : current;
        // After a failure the queue is being emptied, and its head may be somebody else.
        if (current == null || hasFailed()) {
          throw new IOException("a reply came that nobody was waiting for");
        }
        current = current.accept(reply) ? null : current;
      }
    } catch (Throwable e) {
      fail(e);
      if (current != null) {
        current.fail(e);
      }
    }
  }
}
