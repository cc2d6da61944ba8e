package dev.latchkey.internal.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.concurrent.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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
  private static final int SLOT_STRIDE = 6257;
  private static final long POLL_NANOS = MILLISECONDS.toNanos(250);
  private static final long UNSUBSCRIBED_POLL_NANOS = MILLISECONDS.toNanos(25);

  private final List<Signal> topics = Stream.generate(Signal::new).limit(TOPICS).toList();
  private final AtomicInteger attempts = new AtomicInteger();
  private final Subscription subscription;
  private final List<Consumer<String>> noticeReceivers = new CopyOnWriteArrayList<>();

  /** Creates no thread or connection until somebody needs them. */
  Wakeups(
      Location location, Duration timeout, Topology topology, String channel, Executor threads) {
    // Any node will do, since a cluster passes each message to all of them.
    subscription =
        new Subscription(
            location,
            /* toSentinel= */ false,
            timeout,
            threads,
            () -> topology.primaryOf(nextSlot(), System.nanoTime() + timeout.toNanos()),
            List.of(channel),
            this::receive);
  }

  /** Returns the topic for a hash that is the same in every JVM. */
  public static int topic(int hash) {
    return Math.floorMod(hash ^ (hash >>> 12), TOPICS);
  }

  /** Returns the topic that is woken when a script publishes that number. */
  public static int topicWokenBy(long number) {
    return Math.floorMod(number, TOPICS);
  }

  /** Returns a latch that opens when the topic is next woken. */
  public CountDownLatch next(int topic) {
    return topics.get(topic).next();
  }

  /** Subscribes if need be, and returns the most nanoseconds to wait before looking again. */
  public long pollInterval() {
    return subscription.ensureStarted() ? POLL_NANOS : UNSUBSCRIBED_POLL_NANOS;
  }

  /**
   * Adds to what takes the messages that have several words, and so are no topics. Each byte is one
   * character.
   */
  public void onNotice(Consumer<String> receiver) {
    noticeReceivers.add(receiver);
  }

  /** Subscribes if need be, and returns whether messages are being received. */
  public boolean ensureSubscribed() {
    return subscription.ensureStarted();
  }

  /** Waits for a latch until a {@link System#nanoTime}, and leaves any interrupt for later. */
  public static void awaitUninterruptibly(CountDownLatch latch, long deadline) {
    RoundTrip.awaitUninterruptibly(latch, deadline);
  }

  /** Subscribes if need be, checks that the subscription is alive, and returns whether it is. */
  public boolean keepSubscribed() {
    subscription.checkPulse();
    return subscription.ensureStarted();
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

  Optional<Object> link() {
    return subscription.link();
  }

  /** Each attempt goes to another part of a cluster, so that a dead node is not tried for ever. */
  private int nextSlot() {
    return Math.floorMod(attempts.getAndIncrement() * SLOT_STRIDE, Topology.SLOTS);
  }

  private void receive(byte[] bytes) {
    String message = new String(bytes, ISO_8859_1);
    if (message.contains(" ")) {
      noticeReceivers.forEach(receiver -> receiver.accept(message));
    } else {
      wake(topicWokenBy(Long.parseLong(message)));
    }
  }
}
