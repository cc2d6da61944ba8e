package dev.latchkey.internal.redis.client;

import dev.latchkey.LatchkeyStoreMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** All that the store needs of a Redis client. It connects on first use, and again as needed. */
public interface RedisTransport extends AutoCloseable {
  /**
   * Creates one cache manager's client.
   *
   * @param timeout the time within which each request ends, retries included
   * @param replicaDownAfter for how long a silent replica is waited for, where neither sentinels
   *     nor a cluster declare it down
   * @param wakeChannel the channel on which {@link #wakeups} listens
   */
  static RedisTransport open(
      Location location,
      Duration timeout,
      Duration replicaDownAfter,
      String wakeChannel,
      Executor threads) {
    return new MultiplexingClient(location, timeout, replicaDownAfter, wakeChannel, threads);
  }

  /** Returns the cluster slot of a Redis key. */
  static int slotOf(String redisKey) {
    return Topology.slotOf(redisKey);
  }

  /**
   * Sends the request without waiting, and returns a reply for each of its commands. A server gets
   * requests in the order of these calls, and never runs one twice unless it is repeatable.
   */
  SentRequest send(RedisRequest request);

  /** Does the same for a read, whose reply is held back for {@link Receipt#confirmPrimary}. */
  SentRequest sendToConfirmedPrimary(RedisRequest request);

  /** Returns the primaries that are away, as far as requests have shown. It sends nothing. */
  List<Outage> outages();

  /** Returns the outages and the count of requests, for monitoring. */
  LatchkeyStoreMXBean status();

  /** Returns a name that is the same for the slots of one server. It sends nothing. */
  String nodeOf(int slot);

  /** Returns whether the server with that name is among the {@link #outages}. */
  boolean isAway(String node);

  /**
   * Returns an object for each connection and subscription that works now. One that was not there
   * before may lead to a server that has lost data, or may have missed messages.
   */
  Set<Object> links();

  /** Returns the way to wait for what scripts publish. */
  Wakeups wakeups();

  /** Waits, for one timeout at most, until no {@link Receipt#ifLost} is undecided. */
  void settle();

  @Override
  void close();
}
