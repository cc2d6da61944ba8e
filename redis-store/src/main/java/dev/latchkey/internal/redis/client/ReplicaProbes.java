package dev.latchkey.internal.redis.client;

import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.client.Resp.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks one primary about its replicas, one question at a time, and never waits for the answer.
 *
 * <p>{@code WAIT} blocks its connection, so it gets one of its own, made when first needed. It
 * counts only the writes of that connection, so a write goes before it, which leaves nothing
 * behind.
 */
final class ReplicaProbes {
  /** Short, so that a replica that is declared down meanwhile is not waited for. */
  static final int WAIT_MILLIS = 100;

  private static final byte[][] INFO = Resp.command("INFO", "replication");
  private static final byte[] EMPTY_WRITE =
      Resp.bytes(
          "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], '') return redis.call('DEL', KEYS[1])");

  /**
   * An answer.
   *
   * @param confirmed how many replicas are known from {@code WAIT} to have all that went before
   * @param sameConnection whether it came on the shared connection
   * @param first whether it is the first answer
   * @param connectedAt the connection on which it came was made no earlier
   */
  record Result(
      long sentAt,
      ReplicationInfo info,
      long confirmed,
      boolean sameConnection,
      boolean first,
      long connectedAt) {}

  private final ThrottledLog refusals = new ThrottledLog(ReplicaProbes.class, WARNING);
  private final long createdAt = System.nanoTime();
  private final MultiplexingClient client;
  private final Endpoint server;
  private final SharedConnection shared;
  private final Consumer<Result> results;

  @GuardedBy("this")
  private @Nullable SharedConnection own;

  @GuardedBy("this")
  private long ownConnectedAt;

  /** The connection on which an answer is due, if one is. */
  @GuardedBy("this")
  private @Nullable SharedConnection asked;

  @GuardedBy("this")
  private long lastSentAt = createdAt;

  @GuardedBy("this")
  private boolean answered;

  /** Makes the hash tag of the write's key, which in a cluster must be one of this server's. */
  @GuardedBy("this")
  private int tag;

  /** The results are handed over on a connection's thread, with no lock held. */
  ReplicaProbes(
      MultiplexingClient client,
      Endpoint server,
      SharedConnection shared,
      Consumer<Result> results) {
    this.client = client;
    this.server = server;
    this.shared = shared;
    this.results = results;
  }

  /** Asks who the replicas are and how far they have come, unless a question is under way. */
  synchronized void look() {
    if (!isBusy()) {
      send(shared, createdAt, List.<byte[][]>of(INFO));
    }
  }

  /** Does the same when none is, after giving that many replicas a moment to catch up. */
  synchronized void await(int replicas) {
    if (!answered || (own != null && own.hasFailed())) {
      own = null;
      look(); // Replicas also report by themselves, so this gets there without a second connection.
      return;
    } else if (own == null) {
      ownConnectedAt = System.nanoTime();
      own = client.servers.separate(server);
    }
    byte[][] write = Resp.command("EVAL", EMPTY_WRITE, 1, keyOnThisServer());
    send(own, ownConnectedAt, List.of(write, Resp.command("WAIT", replicas, WAIT_MILLIS), INFO));
  }

  /** Ends the connection for {@code WAIT} if its answer is overdue. */
  synchronized void giveUpIfLate() {
    if (own != null && own.equals(asked)) {
      long waited = System.nanoTime() - lastSentAt;
      if (waited > client.timeout.plusMillis(WAIT_MILLIS).toNanos()) {
        own.fail(new IOException("no answer in time"));
      }
    }
  }

  /** Returns whether an answer is still expected. */
  synchronized boolean isBusy() {
    return asked != null && !asked.hasFailed();
  }

  synchronized long lastSentAt() {
    return lastSentAt;
  }

  /** Closes the connection for {@code WAIT}. The next one looks the server's address up anew. */
  synchronized void disconnect() {
    if (own != null) {
      own.fail(new IOException("it is no longer needed"));
      own = null;
    }
  }

  @GuardedBy("this")
  private void send(SharedConnection connection, long connectedAt, List<byte[][]> commands) {
    long sentAt = System.nanoTime();
    asked = connection;
    lastSentAt = sentAt;
    connection.submit(
        new RoundTrip(
            commands,
            replies -> {
              Result result = read(replies, connection, connectedAt, sentAt);
              if (result != null) {
                results.accept(result);
              }
            }));
  }

  private synchronized @Nullable Result read(
      List<?> replies, SharedConnection connection, long connectedAt, long sentAt) {
    if (!connection.equals(asked)) {
      return null;
    }
    asked = null;
    long confirmed = 0;
    if (replies.size() > 1) {
      if (replies.get(0) instanceof Refusal) {
        tag++; // Its slot may be moving.
      } else if (replies.get(1) instanceof Long count) {
        confirmed = count;
      } else {
        warnIfForbidden("WAIT", replies.get(1), "takes up to a second");
      }
    }
    Object text = replies.get(replies.size() - 1);
    ReplicationInfo info;
    if (!(text instanceof Refusal)) {
      info = ReplicationInfo.parse(Resp.text(text));
    } else if (warnIfForbidden("INFO", text, "may miss some")) {
      info = ReplicationInfo.HIDDEN;
    } else {
      return null;
    }
    boolean first = !answered;
    answered = true;
    return new Result(sentAt, info, confirmed, connection.equals(shared), first, connectedAt);
  }

  @GuardedBy("this")
  private String keyOnThisServer() {
    // A server that has lost its last slot is abandoned soon, and until then any key will do.
    for (int tries = 0; tries < 8 * Topology.SLOTS; tries++, tag++) {
      if (client.topology.serves(server, Topology.slotOf(Integer.toString(tag)))) {
        break;
      }
    }
    return client.wakeChannel + ":{" + tag + "}";
  }

  private boolean warnIfForbidden(String command, @Nullable Object reply, String consequence) {
    boolean forbidden = reply instanceof Refusal refusal && refusal.isForGood();
    if (forbidden) {
      refusals.log(
          "Redis at %s refuses %s, so waiting for its replicas %s. Allow that command."
              .formatted(server, command, consequence));
    }
    return forbidden;
  }
}
