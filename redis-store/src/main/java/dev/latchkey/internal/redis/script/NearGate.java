package dev.latchkey.internal.redis.script;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.SentRequest;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.client.Wakeups;
import java.util.concurrent.CountDownLatch;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The writer's side of the near cache, in one partition. Every script's reply passes through here,
 * and is held back until no JVM can read from its near cache what the script has outdated.
 *
 * <p>The protocol is that of Gray and Cheriton's "Leases" (1989), with one lease for all of a JVM's
 * copies, as in Chubby. Reading an entry into a near cache marks it. A change to a marked entry
 * takes the next number as an <b>invalidation</b>, and its writer waits until every <b>session</b>
 * has acknowledged that number or has run out. A session cannot renew its lease without learning of
 * the invalidation. So the wait has an end that is known from the start, and it never fails: if the
 * server goes away meanwhile, the writer lets that time pass.
 *
 * <p>All that rests on what the server remembers. So a writer has the history checked when it
 * reaches the partition over a new connection, finds another <b>epoch</b> than it knew, or finds no
 * trace of near caches though it knows of one. If anything can have been lost, the server then adds
 * a session that acknowledges nothing, for one lease.
 */
public final class NearGate {
  private static final long FIRST_POLL_NANOS = MILLISECONDS.toNanos(20);
  private static final long LAST_POLL_NANOS = MILLISECONDS.toNanos(100);

  /** This JVM's own near cache of the partition. */
  public interface OwnSession {
    /** Returns its lease in nanoseconds, or 0 if there is no such cache. */
    default long leaseNanos() {
      return 0;
    }

    /** Returns whether there is such a cache, and it has no lease now. */
    default boolean lacksLease() {
      return false;
    }

    /** Applies and acknowledges an invalidation of an encoded key. It does not block. */
    default void invalidated(long epoch, long number, byte[] key) {}

    /** Fetches and acknowledges the invalidations in the background. It does not block. */
    default void catchUpSoon() {}

    /** Returns once no copy is in use that the invalidations up to that number outdate. */
    default void catchUpTo(long epoch, long number) {}

    /** Drops the copy of an encoded key, or with null all copies. It does not block. */
    default void drop(byte @Nullable [] key) {}
  }

  /**
   * The history that this JVM knows of.
   *
   * @param checkedOn the connection on which it was found to be unbroken, if any
   */
  private record History(long epoch, @Nullable ServerClock checkedOn) {}

  private record Settled(long epoch, long number) {}

  private static final OwnSession NO_SESSION = new OwnSession() {};

  private final Signal progress = new Signal();
  private final Keyspace keyspace;
  private final PartitionKeys partition;
  private volatile OwnSession session = NO_SESSION;
  private volatile Settled settled = new Settled(/* epoch= */ 0, /* number= */ 0);
  private volatile @Nullable History history;
  private volatile long leaseNanos;

  /** Until then, a partition that has no trace of near caches has lost it. */
  private volatile long rememberedUntil;

  NearGate(Keyspace keyspace, PartitionKeys partition) {
    this.keyspace = keyspace;
    this.partition = partition;
  }

  /** Sets this JVM's own near cache. Call it before the first script. */
  public void setSession(OwnSession own) {
    session = own;
    leaseNanos = own.leaseNanos();
  }

  OwnSession session() {
    return session;
  }

  /** Returns whether any JVM is known to keep the partition near. */
  boolean isInUse() {
    return session.leaseNanos() != 0
        || (history != null && rememberedUntil - System.nanoTime() > 0);
  }

  /** Returns whether copies can still be in use that the server lost track of so long ago. */
  boolean mayHaveCopiesAfter(long nanos) {
    return isInUse() && nanos < withDrift(leaseNanos);
  }

  /**
   * Sends a read. A lease proves that no write has returned from a successor of the server. Without
   * one, a JVM with a near cache has the replicas prove it, as Raft's leader does before a read.
   */
  SentRequest read(RedisTransport client, RedisRequest request) {
    return session.lacksLease() ? client.sendToConfirmedPrimary(request) : client.send(request);
  }

  /** Returns the reply once the script's {@link NearDuty} is done. */
  ReplyReader pass(LuaScript script, ReplyReader reply) {
    NearState state = NearState.in(reply);
    if (state != null) {
      remember(state);
    } else if (!isInUse()) {
      return reply;
    }
    NearDuty duty = NearDuty.of(script);
    if (duty == NearDuty.AWAIT_ALL || duty == NearDuty.AWAIT_KEYS) {
      awaitAfterWrite(reply.receipt(), state, duty);
    } else if (state != null && duty == NearDuty.AWAIT_IF_SHORTENED) {
      await(state.shortened(), state, reply.receipt());
    } else if (state != null && duty != NearDuty.NONE) {
      session.catchUpTo(
          state.epoch(), duty == NearDuty.DROP_KEYS_HERE ? state.met() : state.last());
    }
    return reply.postponed();
  }

  /** Notes that every session has acknowledged the invalidations up to that number. */
  void settled(long epoch, long number) {
    if (!isSettled(epoch, number)) {
      synchronized (this) {
        if (!isSettled(epoch, number)) {
          settled = new Settled(epoch, number);
        }
      }
      progress.signalAll();
    }
  }

  private boolean isSettled(long epoch, long number) {
    Settled known = settled;
    return known.epoch() == epoch && known.number() >= number;
  }

  private void remember(NearState state) {
    long now = System.nanoTime();
    long memory = state.ends() + StoredFormat.NEAR_MEMORY_MICROS / 2 - state.now();
    History known = history;
    if (known == null || (known.epoch() != state.epoch() && !isInUse())) {
      history = new History(state.epoch(), /* checkedOn= */ null);
    }
    rememberedUntil = now + MICROSECONDS.toNanos(memory);
    // A new epoch does not know the leases of the one before, which may have been longer.
    boolean unbroken = requireNonNull(history).epoch() == state.epoch();
    long least = unbroken ? session.leaseNanos() : leaseNanos;
    leaseNanos = Math.max(least, MICROSECONDS.toNanos(state.lease()));
    settled(state.epoch(), state.settled());
  }

  private void awaitAfterWrite(Receipt write, @Nullable NearState state, NearDuty duty) {
    History known = history;
    if (state == null
        || known == null
        || known.epoch() != state.epoch()
        || !write.clock().equals(known.checkedOn())) {
      checkHistoryAndAwait(write, known);
    } else {
      await(duty == NearDuty.AWAIT_ALL ? state.last() : state.met(), state, write);
    }
    // A server whose clock was set forward has taken sessions for lapsed that are not.
    if (!write.clock().isSteadySince(write.answeredAt() - leaseNanos)) {
      waitOutLease(write);
    }
  }

  private void checkHistoryAndAwait(Receipt write, @Nullable History known) {
    boolean reconnected = known == null || !write.clock().equals(known.checkedOn());
    ReplyReader reply =
        trySettle(known == null ? 0 : known.epoch(), StoredFormat.micros(leaseNanos), reconnected);
    if (reply == null || !reply.receipt().clock().equals(write.clock())) {
      waitOutLease(write);
      return;
    }
    NearState checked = requireNonNull(NearState.in(reply));
    history = new History(checked.epoch(), write.clock());
    if (known != null && known.epoch() != checked.epoch() && checked.last() > checked.settled()) {
      checkNeighbors();
    }
    await(checked.last(), checked, reply.receipt());
  }

  /** A server loses its partitions together, and their leases should be waited out together. */
  private void checkNeighbors() {
    String node = keyspace.nodeOf(partition);
    for (PartitionKeys other : keyspace.partitions) {
      NearGate gate = keyspace.nearGates.of(other);
      History known = gate.history;
      if (gate != this && known != null && gate.isInUse() && keyspace.nodeOf(other).equals(node)) {
        gate.trySettle(
            known.epoch(), StoredFormat.micros(gate.leaseNanos), /* reconnected= */ false);
      }
    }
  }

  /** Waits until an invalidation is settled, or the leases in that reply have run out. */
  private void await(long number, NearState state, Receipt reply) {
    if (number <= state.settled() || state.ends() <= state.now()) {
      return;
    }
    long start = System.nanoTime();
    // The end is further off than a lease if the server's clock was set back.
    long left = Math.min(state.ends() - state.now(), state.lease());
    long end = reply.answeredAt() + withDrift(MICROSECONDS.toNanos(left));
    if (!keyspace.wakeups().ensureSubscribed()) {
      session.catchUpSoon();
    }
    long pause = FIRST_POLL_NANOS;
    long nextPoll = start + pause;
    while (true) {
      CountDownLatch changed = progress.next();
      long now = System.nanoTime();
      if (isSettled(state.epoch(), number) || end - now <= 0) {
        keyspace.nearGates.waited(now - start);
        return;
      } else if (nextPoll - now > 0) {
        Wakeups.awaitUninterruptibly(changed, now + Math.min(end - now, nextPoll - now));
      } else {
        session.catchUpSoon();
        trySettle(/* knownEpoch= */ 0, /* lease= */ 0, /* reconnected= */ false);
        pause = Math.min(2 * pause, LAST_POLL_NANOS);
        nextPoll = System.nanoTime() + pause;
      }
    }
  }

  /** Any session that renews after the write finds out for itself what was lost. */
  private void waitOutLease(Receipt write) {
    long start = System.nanoTime();
    Wakeups.awaitUninterruptibly(new CountDownLatch(1), write.answeredAt() + withDrift(leaseNanos));
    keyspace.nearGates.waited(System.nanoTime() - start);
  }

  /** Returns null if the server cannot be asked. What it answers passes this gate too. */
  private @Nullable ReplyReader trySettle(long knownEpoch, long lease, boolean reconnected) {
    try {
      long[] numbers = {knownEpoch, lease, StoredFormat.flag(reconnected)};
      return keyspace.send(LuaScript.NEAR_SETTLE, partition, Keyspace.NO_KEY, numbers).await();
    } catch (CacheException | IllegalStateException awayOrClosed) {
      return null;
    }
  }

  private static long withDrift(long nanos) {
    return nanos + MICROSECONDS.toNanos(ServerClock.driftMicros(nanos));
  }
}
