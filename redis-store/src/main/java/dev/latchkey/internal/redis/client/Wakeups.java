package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.Signal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Wakes those who wait for something to happen on the server. A waiter takes its topic's {@link
 * #next} latch, sends a request that asks to be woken, and waits. The script that ends the wait
 * publishes the topic.
 *
 * <p>Topics are few and shared, and messages can be lost. So waking is only a hint to look again,
 * and a waiter also does that after {@link #pollInterval}.
 */
public final class Wakeups {
  private static final int TOPICS = 4096;
  private static final long POLL_NANOS = MILLISECONDS.toNanos(250);
  private static final long UNSUBSCRIBED_POLL_NANOS = MILLISECONDS.toNanos(25);

  private final List<Signal> topics = Stream.generate(Signal::new).limit(TOPICS).toList();
  private final Subscription subscription;

  /** Creates no thread or connection until somebody has to wait. */
  Wakeups(
      Location location, Duration timeout, Topology topology, String channel, Executor threads) {
    // Any node will do, since a cluster passes each message to all of them.
    subscription =
        new Subscription(
            location,
            /* toSentinel= */ false,
            timeout,
            threads,
            () -> topology.primaryOf(/* slot= */ 0, System.nanoTime() + timeout.toNanos()),
            List.of(channel),
            topic -> wake(Math.floorMod(Long.parseLong(topic), TOPICS)));
  }

  /** Returns the topic for a hash that is the same in every JVM. */
  public static int topic(int hash) {
    return Math.floorMod(hash ^ (hash >>> 12), TOPICS);
  }

  /** Returns a latch that opens when the topic is next woken. */
  public CountDownLatch next(int topic) {
    return topics.get(topic).next();
  }

  /** Subscribes if need be, and returns the most nanoseconds to wait before looking again. */
  public long pollInterval() {
    return subscription.ensureStarted() ? POLL_NANOS : UNSUBSCRIBED_POLL_NANOS;
  }

  /** Wakes this JVM's waiters on a topic. */
  public void wake(int topic) {
    topics.get(topic).signalAll();
  }

  /** Wakes all of this JVM's waiters. */
  public void wakeAll() {
    topics.forEach(Signal::signalAll);
  }

  /** Moves the subscription if it is at such a server. */
  void leave(Predicate<Endpoint> unwanted) {
    subscription.leave(unwanted);
  }

  void close() {
    subscription.close();
  }
}
