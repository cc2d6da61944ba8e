package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Listens on some channels, with a connection and a thread of its own, and subscribes again after a
 * failure. Messages can be lost, so whoever uses one also polls.
 */
final class Subscription implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Subscription.class.getName());
  private static final long FIRST_TRY_NANOS = MILLISECONDS.toNanos(25);
  private static final long RETRY_NANOS = SECONDS.toNanos(1);

  private static final long QUIET_NANOS = SECONDS.toNanos(5);

  /** Chooses the server, anew for each connection. */
  interface ServerChoice {
    Endpoint get() throws IOException;
  }

  private record Listening(Endpoint server, RedisConnection connection) {}

  private final PeriodicTasks.Task task = this::listenUntilDisconnected;
  private final PeriodicTasks subscriber;
  private final Location location;
  private final boolean toSentinel;
  private final Duration timeout;
  private final ServerChoice choice;
  private final List<String> channels;
  private final Consumer<byte[]> onMessage;
  private volatile @Nullable Listening listening;
  private volatile boolean active;
  private volatile boolean closed;
  private volatile long lastHeard;

  /** When the PING was sent that has had no answer yet. */
  private volatile @Nullable Long pinged;

  Subscription(
      Location location,
      boolean toSentinel,
      Duration timeout,
      Executor threads,
      ServerChoice choice,
      List<String> channels,
      Consumer<byte[]> onMessage) {
    this.location = location;
    this.toSentinel = toSentinel;
    this.timeout = timeout;
    this.choice = choice;
    this.channels = channels;
    this.onMessage = onMessage;
    this.subscriber = new PeriodicTasks("Subscribing to Redis", FIRST_TRY_NANOS, threads);
  }

  /** Begins to subscribe unless that has begun, and returns whether messages are being received. */
  boolean ensureStarted() {
    if (!active) {
      try {
        subscriber.add(task);
      } catch (RuntimeException | Error noThread) {
        LOG.log(DEBUG, "No thread to subscribe to " + channels + ".", noThread);
      }
    }
    return active;
  }

  /** Returns what stands for the present subscription, if messages are being received. */
  Optional<Object> link() {
    return active ? Optional.ofNullable(listening) : Optional.empty();
  }

  /**
   * Makes sure that silence means that there are no messages, and not that a firewall has forgotten
   * the connection or the server hangs. One thread at a time calls this, every so often.
   */
  void checkPulse() {
    Listening current = listening;
    Long asked = pinged;
    long now = System.nanoTime();
    if (current == null || !active) {
      return;
    }
    try {
      if (asked != null && now - asked > timeout.toNanos()) {
        current.connection().close();
      } else if (asked == null && now - lastHeard > QUIET_NANOS) {
        pinged = now;
        current.connection().write(Resp.command("PING"));
        current.connection().flush();
      }
    } catch (IOException e) {
      current.connection().close();
    }
  }

  /** Subscribes anew if it is at such a server. One that hangs would never end the connection. */
  void leave(Predicate<Endpoint> unwanted) {
    Listening current = listening;
    if (current != null && unwanted.test(current.server())) {
      current.connection().close();
    }
  }

  @Override
  public void close() {
    closed = true;
    subscriber.close();
    leave(server -> true);
  }

  private long listenUntilDisconnected() {
    try (RedisConnection connection = new RedisConnection()) {
      Endpoint server = choice.get();
      listening = new Listening(server, connection);
      if (!closed) {
        listen(server, connection);
      }
    } catch (IOException | RuntimeException e) {
      LOG.log(DEBUG, "Not subscribed to " + channels + ".", e);
    } finally {
      listening = null;
      active = false;
    }
    return RETRY_NANOS;
  }

  private void listen(Endpoint server, RedisConnection connection) throws IOException {
    connection.open(server, location, toSentinel, timeout);
    for (String channel : channels) {
      connection.write(Resp.command("SUBSCRIBE", channel));
    }
    connection.flush();
    while (!closed) {
      // After a refusal the connection stays, or a user who may not subscribe would keep trying.
      Object reply = connection.read();
      lastHeard = System.nanoTime();
      pinged = null;
      if (reply instanceof Resp.Refusal refusal) {
        LOG.log(
            WARNING,
            "Redis at "
                + server
                + " refused a subscription, so Latchkey polls instead: "
                + Greeting.withRemedy(refusal)
                + ".");
      } else if (reply instanceof List<?> message) {
        active = true;
        if (Resp.text(message.get(0)).equals("message")) {
          onMessage.accept((byte[]) message.get(2));
        }
      }
    }
  }
}
