package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.Signal;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which of the writes on one shared connection have reached the replicas.
 *
 * <p>Replicas get a primary's writes in order. So if they have one that was sent after a reply had
 * come, they also have the write of that reply. {@link ReplicaProbes} sends such a write, on
 * another connection, and asks who has it. One probe is under way at a time, and serves all the
 * writes that were answered before it began, much as a database commits a group of transactions
 * with one flush. The writes themselves stay on the shared connection, in their order, and nothing
 * there waits.
 *
 * <p>Once the connection is lost or the server is no longer the primary, the watch is abandoned for
 * good, and whatever it had not proved counts as lost.
 */
final class ReplicaWatch {
  /** For how long it is believed that a primary has no replica, or that it is one. */
  private static final long RECHECK_NANOS = SECONDS.toNanos(1);

  private static final long PROBE_NANOS = MILLISECONDS.toNanos(ReplicaProbes.WAIT_MILLIS);

  /** Replicas that reach the offset have all that was answered before the time. */
  private record Mark(long time, long offset) {}

  final Endpoint server;
  final SharedConnection connection;

  private final Replication replication;
  private final Signal progress = new Signal();

  @GuardedBy("this")
  private final UnreplicatedWrites unreplicated = new UnreplicatedWrites();

  @GuardedBy("this")
  private final ReplicaProbes probes;

  @GuardedBy("this")
  private final ExpectedReplicas expected;

  @GuardedBy("this")
  private @Nullable ReplicationInfo lastInfo;

  /** Lets a later probe prove what an earlier one could not, when replicas are always behind. */
  @GuardedBy("this")
  private @Nullable Mark unproved;

  /** Callers wait for the writes that were answered up to then, and no longer than until. */
  @GuardedBy("this")
  private long wantedUpTo = System.nanoTime();

  @GuardedBy("this")
  private long wantedUntil = wantedUpTo;

  /** The writes that were answered before this are safe. With no replica, it lies ahead. */
  private volatile long provedUpTo = System.nanoTime();

  private volatile int needed;
  private volatile boolean written;
  private volatile @Nullable String whyAbandoned;

  /** Takes over what the watch of an earlier connection, now abandoned, knew of the server. */
  ReplicaWatch(
      Replication replication,
      Endpoint server,
      SharedConnection connection,
      @Nullable ReplicaWatch earlier) {
    this.replication = replication;
    this.server = server;
    this.connection = connection;
    this.probes = new ReplicaProbes(replication.client, server, connection, this::evaluate);
    if (earlier == null) {
      expected = new ExpectedReplicas(replication.downAfter);
    } else {
      synchronized (earlier) {
        expected = earlier.expected;
        lastInfo = earlier.lastInfo;
      }
    }
  }

  /** Asks for the server's replicas, so that they are known by the reply to the first write. */
  synchronized void start() {
    recount();
    probes.look();
  }

  /** Returns once a write that was answered at that time is safe, or throws why it is not. */
  void await(long answeredAt, long deadline) throws IOException {
    written = true;
    if (!isProved(answeredAt)) {
      want(answeredAt, deadline);
    }
    while (true) {
      CountDownLatch changed = progress.next();
      String reason = whyAbandoned;
      if (isProved(answeredAt)) {
        return;
      } else if (reason != null) {
        throw new IOException(reason + " before its replicas were known to have it");
      } else if (!RoundTrip.awaitUninterruptibly(changed, deadline) && !isProved(answeredAt)) {
        throw new IOException(replication.explainDelay(server, needed));
      }
    }
  }

  void ifLost(long answeredAt, int keyBytes, Runnable makeUp, Runnable makeUpForAll) {
    if (!written) {
      written = true;
    }
    boolean isPrimary = replication.client.topology.isPrimary(server);
    if (isProved(answeredAt) || (needed == 0 && isPrimary && whyAbandoned == null)) {
      return;
    }
    synchronized (this) {
      unreplicated.add(answeredAt, keyBytes, makeUp, makeUpForAll);
      if (whyAbandoned != null) {
        unreplicated.lost();
      }
    }
    if (!isPrimary) {
      replication.leave(this, Replication.REPLACED);
    }
  }

  boolean isAbandoned() {
    return whyAbandoned != null;
  }

  synchronized boolean hasUnreplicatedWrites() {
    return !unreplicated.isEmpty();
  }

  /** Does what falls due with time. It never waits. */
  void tick() {
    Topology topology = replication.client.topology;
    if (connection.hasFailed()) {
      replication.leave(this, Replication.DISCONNECTED);
    } else if (isWanted() && !topology.isPrimary(server)) {
      replication.leave(this, Replication.REPLACED);
    } else {
      probeIfDue(/* evenIfIdle= */ !topology.canChange());
    }
  }

  /** Fails those who wait, and makes up for the other writes. Returns false if done before. */
  synchronized boolean abandon(String reason) {
    if (whyAbandoned != null) {
      return false;
    }
    whyAbandoned = reason;
    probes.disconnect();
    progress.signalAll();
    unreplicated.lost();
    return true;
  }

  /** Abandons the watch, and makes up for nothing. */
  synchronized void close() {
    unreplicated.replicatedUpTo(System.nanoTime());
    abandon("the cache manager was closed");
  }

  private boolean isProved(long answeredAt) {
    return answeredAt - provedUpTo < 0;
  }

  private synchronized void want(long answeredAt, long deadline) {
    wantedUpTo = answeredAt - wantedUpTo > 0 ? answeredAt : wantedUpTo;
    wantedUntil = deadline - wantedUntil > 0 ? deadline : wantedUntil;
    probe();
  }

  private synchronized boolean isWanted() {
    return isAwaited() || !unreplicated.isEmpty();
  }

  @GuardedBy("this")
  private boolean isAwaited() {
    return !isProved(wantedUpTo) && wantedUntil - System.nanoTime() > 0;
  }

  private synchronized void probeIfDue(boolean evenIfIdle) {
    if (whyAbandoned != null) {
      return;
    }
    recount();
    probes.giveUpIfLate();
    if (isWanted()) {
      probe();
    } else if ((written || evenIfIdle) && System.nanoTime() - probes.lastSentAt() > RECHECK_NANOS) {
      written = false;
      probes.look();
    }
  }

  @GuardedBy("this")
  private void probe() {
    if (whyAbandoned != null || probes.isBusy()) {
      return;
    } else if (canWait()) {
      if (expected.awaitsAddressCheck(promotable(), System.nanoTime())) {
        probes.disconnect();
      }
      probes.await(needed);
    } else {
      probes.look();
    }
  }

  @GuardedBy("this")
  private boolean canWait() {
    return needed > 0 && lastInfo != null && lastInfo.replicating();
  }

  private void evaluate(ReplicaProbes.Result result) {
    if (!accept(result)) {
      replication.leave(this, Replication.REPLACED);
    }
  }

  /** Returns false if the server that answered is not the primary that took the writes. */
  private synchronized boolean accept(ReplicaProbes.Result result) {
    ReplicationInfo info = result.info();
    if (whyAbandoned != null || !info.primary()) {
      return info.primary();
    } else if (lastInfo != null && !info.sharesHistoryWith(lastInfo)) {
      // A server renames its history when it begins or ceases to replicate, and loses nothing.
      boolean renamed = result.sameConnection() && !(info.replicating() && lastInfo.replicating());
      if (!renamed && !result.first()) {
        return false;
      }
      expected.reset();
      unproved = null;
    }
    lastInfo = info;
    long now = System.nanoTime();
    expected.observe(info, result.connectedAt(), now);
    int neededBefore = needed;
    recount();
    boolean proved = replication.client.topology.isPrimary(server) && prove(result);
    // The same probe is not repeated before the next tick if it came back at once, and in vain.
    boolean nextDiffers = needed != neededBefore || (result.sameConnection() && canWait());
    if (isAwaited() && (proved || nextDiffers || now - result.sentAt() >= PROBE_NANOS)) {
      probe();
    }
    return true;
  }

  @GuardedBy("this")
  private boolean prove(ReplicaProbes.Result result) {
    ReplicationInfo info = result.info();
    Mark mark = new Mark(result.sentAt(), info.offset());
    long upTo;
    if (Math.max(result.confirmed(), info.replicasAt(mark.offset())) >= needed) {
      upTo = mark.time() + (needed == 0 && info.copying() == 0 ? RECHECK_NANOS : 0);
      unproved = null;
    } else if (unproved != null && info.replicasAt(unproved.offset()) >= needed) {
      upTo = unproved.time();
      unproved = mark;
    } else {
      unproved = unproved == null ? mark : unproved;
      return false;
    }
    provedUpTo = upTo - provedUpTo > 0 ? upTo : provedUpTo;
    progress.signalAll();
    unreplicated.replicatedUpTo(provedUpTo);
    return true;
  }

  @GuardedBy("this")
  private void recount() {
    needed = expected.count(promotable(), System.nanoTime());
  }

  private OptionalInt promotable() {
    return replication.client.topology.promotableReplicasOf(server);
  }
}
