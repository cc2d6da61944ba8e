package dev.latchkey.internal.redis.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.redis.client.Resp.Refusal;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A request on its way, and the rules for trying it again. A write is sent again only if it is
 * certain that it did not run: it never left, or the server answered that it would not run it.
 */
final class RetryingCall implements PendingReply<List<?>> {
  private static final byte[][] ASKING = Resp.command("ASKING");
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(100);

  /** A request counts as slow once it has taken the timeout divided by this. */
  private static final int SLOW_FRACTION = 10;

  private final MultiplexingClient client;
  private final RedisRequest request;
  private final long start = System.nanoTime();
  private final long deadline;
  private @Nullable Endpoint server;
  private @Nullable SharedConnection connection;
  private @Nullable ReplicaWatch watch;
  private RoundTrip roundTrip;

  /** Kept for {@link #await}, since a caller that pipelines has other replies to collect. */
  private @Nullable CacheException abandoned;

  private long attemptStart;
  private boolean asking;
  private boolean withSource;
  private int retries;
  private volatile long answeredAt;

  RetryingCall(MultiplexingClient client, RedisRequest request) {
    this.client = client;
    this.request = request;
    this.deadline = start + client.timeout.toNanos();
    this.roundTrip = send(/* importer= */ null);
  }

  @Override
  public List<?> await() {
    while (abandoned == null) {
      List<?> replies = awaitAttempt();
      Refusal refusal = replies == null ? null : refusalIn(replies);
      if (replies != null && refusal == null) {
        return asking ? replies.subList(1, replies.size()) : replies;
      }
      roundTrip = refusal == null ? afterSilence() : afterRefusal(refusal);
    }
    throw abandoned;
  }

  /** Returns a confirmed primary's replies. If it is replaced meanwhile, its successor is asked. */
  List<?> awaitConfirmed() {
    while (true) {
      List<?> replies = await();
      try {
        receipt().confirmPrimary();
        return replies;
      } catch (StoreUnavailableException e) {
        if (!request.repeatable() || !requireNonNull(watch).isAbandoned()) {
          throw e;
        }
        client.topology.doubt();
        pause("answered, but may no longer be the primary", e.getCause());
        roundTrip = send(/* importer= */ null);
      }
    }
  }

  Receipt receipt() {
    return new Receipt(request.subject(), requireNonNull(watch), answeredAt, deadline);
  }

  private @Nullable List<?> awaitAttempt() {
    List<?> replies = roundTrip.await(start + client.timeout.toNanos() / SLOW_FRACTION);
    if (replies == null && roundTrip.failure() == null) {
      client.outages.suspect();
      return roundTrip.await(deadline);
    }
    return replies;
  }

  /** Sends to the node that an {@code ASK} named, or else to the slot's primary. */
  private RoundTrip send(@Nullable Endpoint importer) {
    asking = importer != null;
    attemptStart = System.nanoTime();
    connection = null;
    server = asking ? importer : client.topology.known(request.slot());
    try {
      // Asking around may mean waiting for a dead node, so a first attempt goes by the present map.
      if (!asking && (server == null || retries > 0) && client.outages.overdue(server) == null) {
        server = client.topology.primaryOf(request.slot(), deadline);
      }
    } catch (IOException e) {
      server = null;
      return unsent(e);
    }
    Outages.Away away = client.outages.overdue(server);
    if (away != null) {
      return abandon(givingUp(away.outage().problem(), away.cause()));
    }
    Endpoint to = requireNonNull(server);
    connection = client.servers.to(to);
    watch = client.replication.watch(to, connection);
    ServerClock clock = connection.clock;
    List<byte[][]> own;
    try {
      own = request.commands().apply(clock);
    } catch (CacheException e) {
      return abandon(e);
    }
    long sentAt = System.nanoTime();
    RoundTrip attempt =
        new RoundTrip(
            asRetried(own), replies -> showReplies(replies, own.size(), to, clock, sentAt));
    connection.submit(attempt);
    return attempt;
  }

  private RoundTrip abandon(CacheException failure) {
    abandoned = failure;
    return unsent(failure);
  }

  private static RoundTrip unsent(Throwable cause) {
    RoundTrip unsent = new RoundTrip(List.of(), replies -> {});
    unsent.fail(cause);
    return unsent;
  }

  private List<byte[][]> asRetried(List<byte[][]> own) {
    if (!asking && !withSource) {
      return own;
    }
    List<byte[][]> commands = new ArrayList<>(own);
    String script = request.script();
    if (withSource && script != null) {
      byte[][] eval = commands.get(0).clone();
      eval[0] = Resp.bytes("EVAL");
      eval[1] = Resp.bytes(script);
      commands.set(0, eval);
    }
    if (asking) {
      commands.add(0, ASKING);
    }
    return commands;
  }

  private void showReplies(
      List<?> replies, int count, Endpoint from, ServerClock clock, long sentAt) {
    long receivedAt = System.nanoTime();
    answeredAt = receivedAt;
    if (refusalIn(replies) == null) {
      client.outages.answered(from);
      int extra = replies.size() - count;
      List<?> own = extra == 0 ? replies : replies.subList(extra, replies.size());
      long serverTime = request.serverTime().applyAsLong(own);
      if (serverTime != 0) {
        clock.sample(sentAt, receivedAt, serverTime);
      }
      request.onReplies().accept(own);
    }
  }

  private RoundTrip afterSilence() {
    boolean sent = !roundTrip.take();
    Throwable cause = roundTrip.failure();
    client.topology.doubt();
    String problem = client.outages.problemOf(cause, sent, connection);
    // A server that is only behind is not away, nor is a primary that others are asking for.
    if (server == null
        ? cause instanceof SocketException || cause instanceof UnknownHostException
        : client.servers.isSilentSince(server, cause == null ? start : attemptStart)) {
      noteOutage(problem, cause);
    }
    if (cause == null && connection != null) {
      connection.failIfSilentSince(start);
    }
    if (cause instanceof RedisConnection.Misconfigured) {
      noteOutage(problem, cause);
      throw givingUp(problem, cause);
    } else if (sent && !request.repeatable()) {
      throw new StoreUnavailableException(
          about(problem + ". The outcome is unknown: the change may or may not have been made."),
          cause);
    }
    // A server that cannot be replaced gets one more try, on a new connection.
    if (!client.topology.canChange() && retries > 0) {
      throw givingUp(problem, cause);
    }
    pause(problem, cause);
    return send(/* importer= */ null);
  }

  private RoundTrip afterRefusal(Refusal refusal) {
    String problem = Outages.problemOf(refusal);
    if (Outages.meansAway(refusal)) {
      noteOutage(problem, /* cause= */ null);
    }
    switch (refusal.code()) {
      case "NOSCRIPT" -> {
        withSource = true;
        return send(asking ? server : null);
      }
      case "ASK" -> {
        pause(problem, /* cause= */ null);
        return send(target(refusal));
      }
      case "READONLY", "MASTERDOWN" -> {
        // A demoted primary keeps its clients, while its address may lead to the new one by now.
        client.replication.leave(requireNonNull(watch), Replication.REPLACED);
        client.topology.doubt();
      }
      case "MOVED", "CLUSTERDOWN" -> client.topology.doubt();
      case "TRYAGAIN", "LOADING", "BUSY" -> {}
      default -> throw new ErrorReplyException(refusal.code(), about(explain(refusal)));
    }
    pause(problem, /* cause= */ null);
    return send(/* importer= */ null);
  }

  /** The first retry is at once. After that the pauses grow, until the time is up. */
  private void pause(String problem, @Nullable Throwable cause) {
    long pause =
        retries == 0 ? 0 : Math.min(LONGEST_PAUSE_NANOS, 500_000L << Math.min(retries, 10));
    retries++;
    if (deadline - System.nanoTime() <= pause + LONGEST_PAUSE_NANOS / 10) {
      if (server == null) {
        noteOutage(problem, cause);
      }
      throw givingUp(problem, cause);
    }
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(pause);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private @Nullable Endpoint target(Refusal redirection) {
    String address = redirection.message().substring(redirection.message().lastIndexOf(' ') + 1);
    int colon = address.lastIndexOf(':');
    return server == null
        ? null
        : server.resolve(address.substring(0, colon), Long.parseLong(address.substring(colon + 1)));
  }

  private void noteOutage(String problem, @Nullable Throwable cause) {
    client.outages.failed(server, request.slot(), start, problem, cause);
  }

  private CacheException givingUp(String problem, @Nullable Throwable cause) {
    if (cause instanceof RedisConnection.Misconfigured) {
      return new UnusableServerException(about(problem + "."), cause);
    }
    return new StoreUnavailableException(
        about(problem + (request.repeatable() ? "." : ". The request was not carried out.")),
        cause);
  }

  private String about(String problem) {
    Object where = server == null ? client.location.seeds() : server;
    return request.subject() + ": Redis at " + where + " " + problem;
  }

  private static String explain(Refusal refusal) {
    return switch (refusal.code()) {
      case "OOM" -> "is full, and refused the write. Raise its maxmemory, or let entries expire.";
      case "FORMAT" -> "has this cache in a newer format. Upgrade Latchkey, or change namespace.";
      default -> "refused the request: " + Greeting.withRemedy(refusal);
    };
  }

  private static @Nullable Refusal refusalIn(List<?> replies) {
    for (Object reply : replies) {
      if (reply instanceof Refusal refusal) {
        return refusal;
      }
    }
    return null;
  }
}
