package dev.latchkey.internal.redis.client;

import dev.latchkey.LatchkeyStoreMXBean;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.CacheException;

/** Counts a client's requests, and reports its outages. */
final class ClientStatus implements LatchkeyStoreMXBean {
  private static final RedisRequest PING =
      RedisRequest.reading("A health check", /* slot= */ 0, Resp.command("PING"));

  private final LongAdder requests = new LongAdder();
  private final LongAdder errors = new LongAdder();
  private final LongAdder nanos = new LongAdder();
  private final AtomicBoolean pinging = new AtomicBoolean();
  private final RedisTransport client;
  private final Executor threads;
  private volatile long requestsAtLastLook;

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

  /** Only a request shows an outage, so a client that has sent none sends one for the next look. */
  @Override
  public List<String> getOutages() {
    long seen = requests.sum();
    if (seen == requestsAtLastLook && !pinging.get()) {
      threads.execute(this::ping);
    }
    requestsAtLastLook = seen;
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
    if (pinging.compareAndSet(false, true)) {
      try {
        client.send(PING).await();
      } catch (CacheException | IllegalStateException ignored) {
        // The client has noted the outage, or is closed.
      } finally {
        requestsAtLastLook = requests.sum();
        pinging.set(false);
      }
    }
  }
}
