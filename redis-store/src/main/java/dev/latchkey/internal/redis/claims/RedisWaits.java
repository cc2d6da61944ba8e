package dev.latchkey.internal.redis.claims;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.WaitQueues;
import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.store.WaitBudget;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * Repeats a script until the hold in its way has ended. The refusal asks the server for a wake-up,
 * so a waiter costs a request each time the key is freed and four a second besides.
 *
 * @param <V> the type of values
 */
public final class RedisWaits<V> {
  /**
   * Waiters behind the first also ask now and then, since the next hold may be of a kind that makes
   * the first wait and lets them through.
   */
  private static final long QUEUED_POLL_NANOS = SECONDS.toNanos(1);

  /**
   * One try at a script.
   *
   * @param <V> the type of values
   */
  public interface Attempt<V> {
    /** Runs the script for that owner. */
    KeyReply<V> run(long owner);
  }

  private final WaitQueues<EncodedKey> forHolds = new WaitQueues<>();

  private final CacheScripts<?, V> scripts;
  private final Keyspace keyspace;
  private final Wakeups wakeups;
  private final HoldRenewer renewer;
  private final long busyTimeoutNanos;

  /** Creates the waits of one cache. */
  public RedisWaits(CacheScripts<?, V> scripts, HoldRenewer renewer, Duration busyTimeout) {
    this.scripts = scripts;
    this.keyspace = scripts.keyspace;
    this.wakeups = keyspace.wakeups();
    this.renewer = renewer;
    this.busyTimeoutNanos = NANOSECONDS.convert(busyTimeout);
  }

  /** Returns the calling thread as an owner, for a script that is not repeated. */
  public long owner() {
    return renewer.owner();
  }

  /**
   * Returns the first reply that did not have to wait for a hold, within the busy timeout.
   *
   * @param token the token of a lock that the call ends, or 0. An interrupt does not stop such a
   *     call, since the key would stay locked.
   */
  public KeyReply<V> pastHolds(EncodedKey key, long token, Attempt<V> script) {
    KeyReply<V> reply = pastHolds(key, token, busyTimeoutNanos, script);
    if (reply.status() == Status.BUSY) {
      throw keyspace.errors.busy(key);
    }
    return reply;
  }

  /** Does the same, but returns {@code BUSY} once {@code maxWait} has passed. */
  KeyReply<V> pastHolds(EncodedKey key, long token, long maxWait, Attempt<V> script) {
    CountDownLatch freed = wakeups.next(key.topic());
    KeyReply<V> reply = attempt(key, script);
    if (reply.status() != Status.BUSY) {
      return reply;
    }
    String name = keyspace.errors.cacheName();
    WaitBudget budget =
        token != 0 ? WaitBudget.uninterruptible(name, maxWait) : WaitBudget.of(name, maxWait);
    try (WaitQueues.Place place = forHolds.join(key, new WaitQueues.Place())) {
      while (reply.status() == Status.BUSY) {

        keyspace.ensureOpen();
        boolean inTime =
            place.isFirst()
                ? budget.await(freed, wakeups.pollInterval())
                : budget.await(place.turn, QUEUED_POLL_NANOS);
        if (!inTime) {
          break;
        }
        freed = wakeups.next(key.topic());
        reply = attempt(key, script);
      }
    }
    return reply;
  }

  /** Returns what is left of a wait that began at that time. */
  static long left(long maxWait, long start) {
    return Math.max(0, maxWait - (System.nanoTime() - start));
  }

  /** Wakes the first waiters, who find that the cache is closed and so wake the next. */
  void close() {

    wakeups.wakeAll();
  }

  /**
   * An own hold that is not live was granted in a reply that got lost, and nothing runs under it.
   */
  private KeyReply<V> attempt(EncodedKey key, Attempt<V> script) {
    KeyReply<V> reply = script.run(owner());
    while (reply.status() == Status.REENTERED) {
      if (renewer.isLive(reply.ownHoldId())) {
        throw keyspace.errors.reentered(key);
      }
      scripts.keepHold(key, reply.ownHoldId(), /* lease= */ 0).await();
      reply = script.run(owner());
    }
    return reply;
  }
}
