package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.LatchkeyStoreMXBean;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.CacheException;

/** Counts a client's requests, and reports its outages. */
final class ClientStatus implements LatchkeyStoreMXBean {
  private static final long PING_GAP_NANOS = SECONDS.toNanos(1);
  private static final RedisRequest PING =
      RedisRequest.reading("A health check", /* slot= */ 0, Resp.command("PING"));

  private final LongAdder requests = new LongAdder();
  private final LongAdder errors = new LongAdder();
  private final LongAdder nanos = new LongAdder();
  private final AtomicLong lastPing = new AtomicLong(System.nanoTime() - PING_GAP_NANOS);
  private final RedisTransport client;
  private final Executor threads;

  ClientStatus(RedisTransport client, Executor threads) {
    this.client = client;
    this.threads = threads;
  }

  /** Returns the reply to a request that began at that time, which is counted when it ends. */
  PendingReply<List<?>> counted(long start, PendingReply<List<?>> reply) {
    return () -> {
      try {
        return reply.await();
      } catch (RuntimeException e) {
        errors.increment();
        throw e;
      } finally {
        requests.increment();
        nanos.add(System.nanoTime() - start);
      }
    };
  }

  /**
   * Only a request shows an outage, and an idle client sends few, so this sends one for next time.
   */
  @Override
  public List<String> getOutages() {
    long last = lastPing.get();
    long now = System.nanoTime();
    if (now - last >= PING_GAP_NANOS && lastPing.compareAndSet(last, now)) {
      threads.execute(this::ping);
    }
    return client.outages().stream().map(Outage::toString).toList();
  }

  @Override
  public long getRequests() {
    return requests.sum();
  }

  @Override
  public long getErrors() {
    return errors.sum();
  }

  @Override
  public long getRequestNanos() {
    return nanos.sum();
  }

  private void ping() {
    try {
      client.send(PING).await();
    } catch (CacheException | IllegalStateException ignored) {
      // The client has noted the outage, or is closed.
    }
  }
}
