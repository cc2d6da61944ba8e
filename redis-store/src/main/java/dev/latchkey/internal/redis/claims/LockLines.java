package dev.latchkey.internal.redis.claims;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.internal.redis.script.LockScripts.LockRequest;
import dev.latchkey.internal.redis.script.LockScripts.Ticket;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreUnavailableException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Serves the waiters for a lock in order of arrival, across JVMs.
 *
 * <p>Each JVM queues its own. The server's line has only the first of each, ordered by when they
 * arrived on the server's clock, so it is a merge of those queues. The request that takes a waiter
 * out of the line puts its successor in, and an unlock wakes only the head of the line. Passing a
 * lock on thus costs one message and one request, however many wait.
 *
 * <p>A waiter in the line asks again four times a second, and the server drops one that has fallen
 * silent. So a dead JVM holds the others up once, and not once for each of its threads. A waiter
 * that was only paused, or whose line a failover has lost, comes back at its old place.
 */
final class LockLines<V> {
  private static final System.Logger LOG = System.getLogger(LockLines.class.getName());
  private static final long SHORTEST_WAIT_NANOS = MILLISECONDS.toNanos(1);

  private final WaitQueues<EncodedKey> queues = new WaitQueues<>();
  private final CacheScripts<?, V> scripts;
  private final RedisWaits<V> waits;
  private final StoreObserver<?, V> observer;
  private final Wakeups wakeups;

  /** The last reply to a request, and the lease that it asked for. */
  record LockAnswer<V>(KeyReply<V> reply, OwnLocks.Term term) {}

  /** What a waiter in the line sleeps on, and how soon the lock ahead of it can lapse. */
  private record Alarm(CountDownLatch called, long lease) {}

  LockLines(CacheScripts<?, V> scripts, RedisWaits<V> waits, StoreObserver<?, V> observer) {
    this.scripts = scripts;
    this.waits = waits;
    this.observer = observer;
    this.wakeups = scripts.keyspace.wakeups();
  }

  /** Returns the first reply past holds and locks, or {@code LOCKED} after {@code maxWait}. */
  LockAnswer<V> request(LockRequest request, long maxWait) throws InterruptedException {
    if (maxWait == 0) {
      return ask(request, /* ticket= */ null, /* stays= */ false, /* successor= */ null);
    }
    Waiter waiter = queues.join(request.key(), new Waiter());
    try (waiter) {
      return await(request, waiter, maxWait);
    } catch (StoreUnavailableException e) {
      waiter.dropAlarm(); // Withdrawing would only wait for the server once more.
      throw e;
    } finally {
      if (waiter.leave()) {
        withdraw(request.key(), waiter);
      }
      if (waiter.hasWaited) {
        observer.lockAwaited(System.nanoTime() - waiter.ticket.arrivedAt());
      }
    }
  }

  private LockAnswer<V> await(LockRequest request, Waiter waiter, long maxWait)
      throws InterruptedException {
    long start = waiter.ticket.arrivedAt();
    waiter.hasWaited = !waiter.isFirst();
    boolean isFirst = waiter.awaitTurn(maxWait);
    while (true) {
      sleep(waiter.alarm(), RedisWaits.left(maxWait, start));
      boolean stays = isFirst && RedisWaits.left(maxWait, start) > 0;
      Waiter next = isFirst ? (Waiter) queues.second(request.key()) : null;
      CountDownLatch nextCalled = next == null ? null : wakeups.next(next.topic());
      CountDownLatch called = wakeups.next(waiter.topic());
      waiter.dropAlarm();
      LockAnswer<V> answer;
      try {
        answer = ask(request, waiter.ticket, stays, next == null ? null : next.ticket);
      } catch (RuntimeException e) {
        waiter.enlisted(new Alarm(called, 0)); // It may be in line, behind a hold.
        throw e;
      }
      boolean refused = answer.reply.status() == Status.LOCKED;
      long lease = refused ? answer.reply.remainingLease() : request.lease();
      waiter.hasWaited |= refused;
      if (refused && stays) {
        waiter.enlisted(new Alarm(called, lease));
        continue;
      } else if (next != null && nextCalled != null) {
        if (!next.enlisted(new Alarm(nextCalled, lease))) {
          withdraw(request.key(), next);
        }
      }
      return answer;
    }
  }

  private void sleep(@Nullable Alarm alarm, long left) throws InterruptedException {
    scripts.keyspace.ensureOpen();
    if (alarm != null) {
      long pause = Math.min(Math.max(SHORTEST_WAIT_NANOS, alarm.lease), wakeups.pollInterval());
      var unused = alarm.called.await(Math.min(left, pause), NANOSECONDS);
    }
  }

  private LockAnswer<V> ask(
      LockRequest request, @Nullable Ticket ticket, boolean stays, @Nullable Ticket successor) {
    long[] askedAt = {0};
    KeyReply<V> reply =
        waits.pastHolds(
            request.key(),
            /* token= */ 0,
            owner -> {
              askedAt[0] = System.nanoTime();
              return scripts.locks.lock(request, ticket, stays, successor, owner);
            });
    return new LockAnswer<>(reply, new OwnLocks.Term(askedAt[0], request.lease()));
  }

  private void withdraw(EncodedKey key, Waiter waiter) {
    try {
      scripts.locks.withdraw(key, waiter.ticket);
    } catch (CacheException | IllegalStateException e) {
      LOG.log(DEBUG, scripts.keyspace.errors.aboutCache("a waiter is left to lapse."), e);
    }
  }

  /** A thread that wants a lock. It has an alarm for as long as it is in the server's line. */
  private static final class Waiter extends WaitQueues.Place {
    final Ticket ticket =
        new Ticket(ThreadLocalRandom.current().nextLong(1, StoredFormat.NEVER), System.nanoTime());

    boolean hasWaited;

    @GuardedBy("this")
    private @Nullable Alarm alarm;

    @GuardedBy("this")
    private boolean gone;

    int topic() {
      return Wakeups.topicWokenBy(ticket.id());
    }

    /** Notes that a request has put it in line, and returns false if it has left meanwhile. */
    synchronized boolean enlisted(Alarm newAlarm) {
      alarm = newAlarm;
      return !gone;
    }

    synchronized @Nullable Alarm alarm() {
      return alarm;
    }

    /** Notes that a request is going to decide anew whether it is in line. */
    synchronized void dropAlarm() {
      alarm = null;
    }

    /** Returns whether it is still in line. */
    synchronized boolean leave() {
      gone = true;
      return alarm != null;
    }
  }
}
