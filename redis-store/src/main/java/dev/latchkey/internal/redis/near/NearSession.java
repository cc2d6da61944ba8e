package dev.latchkey.internal.redis.near;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.script.NearGate;
import dev.latchkey.internal.redis.script.NearScripts;
import dev.latchkey.internal.redis.script.NearScripts.Position;
import dev.latchkey.internal.redis.script.NearScripts.SessionNews;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.store.NearClock;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Copies;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's right to use its copies of one partition's entries. {@link NearGate} has the protocol.
 *
 * <p>The lease is timed from when its renewal was <i>sent</i>, so it ends here before it does on
 * the server. A renewal counts only after the invalidations in its reply are applied, and the
 * replicas have it: a deposed primary would go on renewing sessions that no writer knows of.
 */
final class NearSession<K> implements NearGate.OwnSession {
  private static final int RENEWALS_PER_LEASE = 4;

  /** A lease is cut short by one part in this many, which is far more than clocks drift. */
  private static final int MARGIN_DIVISOR = 100;

  /** Without notices, this is how long a writer may have to wait. */
  private static final long UNSUBSCRIBED_RENEWAL_NANOS = MILLISECONDS.toNanos(50);

  private static final SecureRandom IDS = new SecureRandom();

  /** How often catching up was asked for since it last began. Whoever raises it from 0 runs it. */
  private final AtomicInteger catchUps = new AtomicInteger();

  /**
   * Keeps a renewal from following the request to leave. No request is sent under the other lock.
   */
  private final Object sending = new Object();

  private final NearScripts<K, ?> scripts;
  private final PartitionKeys partition;
  private final NearContext context;
  private final LeasedCopies<K> copies;
  private final NodeTasks.Job renewals;
  private final Acknowledgements acknowledgements;

  @GuardedBy("this")
  private long id;

  /** A session that was lost is renewed under another id, so that the gap is noticed. */
  @GuardedBy("this")
  private long spareId = newId();

  @GuardedBy("this")
  private long epoch;

  /** The last invalidation for which the copies have been dropped. */
  @GuardedBy("this")
  private long applied;

  private volatile boolean started;
  private volatile boolean closed;

  NearSession(
      NearScripts<K, ?> scripts,
      PartitionKeys partition,
      NearContext context,
      Supplier<Copies<K>> copies) {
    this.scripts = scripts;
    this.partition = partition;
    this.context = context;
    this.copies = new LeasedCopies<>(scripts, copies);
    this.acknowledgements = new Acknowledgements(scripts, partition);
    this.renewals = context.renewals().add(partition.slot, this::renew);
  }

  void start() {
    started = true;
    renewals.runWithin(0);
  }

  /** Returns the lease under which an entry that is read from now on can be kept, if any. */
  @Nullable NearLease leaseAt(long now) {
    return copies.leaseAt(now);
  }

  /** Gives up the copies, and then tells the server, so that no writer waits for them. */
  PendingReply<Boolean> close() {
    renewals.cancel();
    synchronized (sending) {
      synchronized (this) {
        closed = true;
        copies.endLease();
      }
      return started ? leave().map(receipt -> true) : () -> false;
    }
  }

  @Override
  public long leaseNanos() {
    return context.leaseNanos();
  }

  @Override
  public boolean lacksLease() {
    return leaseAt(NearClock.SYSTEM.now()) == null;
  }

  @Override
  public void invalidated(long itsEpoch, long number, byte[] key) {
    Position reached = null;
    synchronized (this) {
      boolean ours = id != 0 && itsEpoch == epoch;
      if (ours && number <= applied) {
        return; // Whoever fetched it acknowledges it.
      } else if (ours && number == applied + 1) {
        copies.drop(List.of(key));
        applied = number;
        reached = position();
      }
    }
    if (reached == null) {
      catchUpSoon(); // Notices can be lost, and this one does not follow the last.
    } else {
      acknowledgements.send(reached);
    }
  }

  @Override
  public void catchUpSoon() {
    if (catchUps.getAndIncrement() == 0) {
      try {
        context.threads().execute(this::catchUp);
      } catch (RuntimeException | Error noThread) {
        catchUps.set(0);
        renewals.runWithin(0);
      }
    }
  }

  @Override
  public void catchUpTo(long wantedEpoch, long number) {
    if (isBehind(wantedEpoch, number)) {
      tryFetch();
      synchronized (this) {
        if (isBehind(wantedEpoch, number)) {
          copies.endLease();
        }
      }
      catchUpSoon();
    }
  }

  @Override
  public synchronized void drop(byte @Nullable [] key) {
    if (key == null) {
      copies.dropAll();
    } else {
      copies.drop(List.of(key));
    }
  }

  private synchronized boolean isBehind(long wantedEpoch, long number) {
    return copies.mayExist() && (epoch != wantedEpoch || applied < number);
  }

  private void catchUp() {
    try {
      for (int asked = catchUps.get(); asked != 0; asked = catchUps.addAndGet(-asked)) {
        while (tryFetch()) {
          // Each request acknowledges what the one before it has brought.
        }
      }
    } catch (RuntimeException | Error e) {
      catchUps.set(0);
      throw e;
    }
  }

  /** Returns whether it has applied invalidations. After a failure the next renewal does that. */
  private boolean tryFetch() {
    acknowledgements.reset();
    Position sent = position();
    try {
      return sent.id() != 0
          && !closed
          && apply(sent.id(), scripts.sync(partition, sent, /* lease= */ 0).await());
    } catch (CacheException | IllegalStateException awayOrClosed) {
      return false;
    }
  }

  private PendingReply<Long> renew() {
    synchronized (sending) {
      long sentAt = NearClock.SYSTEM.now();
      acknowledgements.reset();
      Position sent = position();
      return closed
          ? () -> NodeTasks.IDLE
          : scripts
              .sync(partition, sent, leaseNanos())
              .map(news -> finishRenewal(sentAt, sent.id(), news));
    }
  }

  private long finishRenewal(long sentAt, long sentId, SessionNews news) {
    if (news.id() != sentId) {
      join(news);
    } else if (apply(sentId, news)) {
      catchUpSoon();
    }
    news.receipt().awaitReplicas();
    extendLease(news.id(), sentAt + leaseNanos() - leaseNanos() / MARGIN_DIVISOR);
    long interval = leaseNanos() / RENEWALS_PER_LEASE;
    return context.isSubscribed() ? interval : Math.min(interval, UNSUBSCRIBED_RENEWAL_NANOS);
  }

  private void join(SessionNews news) {
    synchronized (this) {
      copies.endLease();
      id = news.id();
      spareId = newId();
      epoch = news.epoch();
      applied = news.last();
    }
    if (closed) {
      leave().await(); // The renewal was sent again, and has overtaken the request to leave.
    } else {
      catchUpSoon(); // Notices that came before this reply found no session.
    }
  }

  /** Replies can be handled out of order, and a later one has all that an earlier one has. */
  private synchronized boolean apply(long sentId, SessionNews news) {
    if (sentId != id) {
      return false;
    } else if (news.id() != id) {
      id = 0;
      copies.endLease();
      renewals.runWithin(0);
      return false;
    } else if (news.last() <= applied) {
      return false;
    }
    List<byte[]> keys = news.keys();
    if (keys == null) {
      copies.dropAll();
    } else {
      copies.drop(keys);
    }
    applied = news.last();
    return true;
  }

  private synchronized void extendLease(long renewedId, long until) {
    if (renewedId == id && !closed) {
      copies.extendLease(until);
    }
  }

  private PendingReply<Receipt> leave() {
    return scripts.leave(partition, position());
  }

  private synchronized Position position() {
    return new Position(id, spareId, epoch, applied);
  }

  /** Lua's numbers have 53 bits. */
  private static long newId() {
    return IDS.nextLong(1, 1L << 53);
  }
}
