package dev.latchkey.benchmarks.redis;

import static dev.latchkey.benchmarks.redis.RedisContender.KEYS;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.locking.LockingCache;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.redisson.Redisson;
import org.redisson.api.RBucket;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;

/** Sixteen threads that read and write a value under a lock, with Latchkey or with Redisson. */
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class LockedUpdateBenchmark extends ServerBenchmark {
  private static final Duration AMPLE = Duration.ofSeconds(30);

  @Param({"LATCHKEY", "REDISSON"})
  public RedisContender client;

  private final AtomicInteger threads = new AtomicInteger();

  /** Each has its own connections, as another JVM would. */
  private List<LockUser> users;

  /** One client's ways to update a key. */
  private interface LockUser extends AutoCloseable {
    /** Updates it under a lock that has a fencing token. */
    long updateFenced(String key) throws InterruptedException;

    /** Updates it under a lock that serves its waiters in order. */
    long updateInTurn(String key) throws InterruptedException;

    @Override
    void close();
  }

  /** The client of one of the threads that contend. */
  @State(Scope.Thread)
  public static class Contestant {
    private LockUser user;

    @Setup
    public void choose(LockedUpdateBenchmark benchmark) {
      user = benchmark.users.get(benchmark.threads.getAndIncrement() % benchmark.users.size());
    }
  }

  @Setup
  public void open() {
    users = List.of(connect("first"), connect("second"));
  }

  @TearDown
  public void close() {
    users.forEach(LockUser::close);
  }

  /** On uniformly chosen keys, through one client. */
  @Benchmark
  public long fenced() throws InterruptedException {
    return users.get(0).updateFenced(KEYS[ThreadLocalRandom.current().nextInt(KEYS.length)]);
  }

  /** On one key, with half of the threads on each client. */
  @Benchmark
  public long contended(Contestant contestant) throws InterruptedException {
    return contestant.user.updateInTurn(KEYS[0]);
  }

  private LockUser connect(String name) {
    if (client == RedisContender.REDISSON) {
      Config config = new Config().setCodec(ByteArrayCodec.INSTANCE);
      config.useSingleServer().setAddress(address);
      return new OnRedisson(Redisson.create(config));
    }
    Properties properties = new Properties();
    properties.setProperty("latchkey.store", address);
    var manager = new LatchkeyCachingProvider().getCacheManager(URI.create(name), null, properties);
    var settings = new MutableConfiguration<String, byte[]>().setTypes(String.class, byte[].class);
    return new OnLatchkey(LockingCache.of(manager.createCache("benchmark", settings)));
  }

  private static byte[] changed(byte @Nullable [] old) {
    byte[] value = (old == null ? RedisContender.VALUE : old).clone();
    value[0]++;
    return value;
  }

  private record OnLatchkey(LockingCache<String, byte[]> cache) implements LockUser {
    @Override
    public long updateFenced(String key) throws InterruptedException {
      try (var locked = cache.lock(key, AMPLE, AMPLE)) {
        return cache.putAndUnlock(key, changed(locked.value()), locked.handle());
      }
    }

    @Override
    public long updateInTurn(String key) throws InterruptedException {
      return updateFenced(key);
    }

    @Override
    public void close() {
      cache.getCacheManager().close();
    }
  }

  /** The value is a plain string, and the lease is fixed, which are Redisson's cheapest ways. */
  private record OnRedisson(RedissonClient redisson) implements LockUser {
    @Override
    public long updateFenced(String key) {
      RFencedLock lock = redisson.getFencedLock("lock:" + key);
      long token = lock.lockAndGetToken(AMPLE.toSeconds(), TimeUnit.SECONDS);
      return token + updateAndUnlock(key, lock);
    }

    @Override
    public long updateInTurn(String key) {
      RLock lock = redisson.getFairLock("lock:" + key);
      lock.lock(AMPLE.toSeconds(), TimeUnit.SECONDS);
      return updateAndUnlock(key, lock);
    }

    @Override
    public void close() {
      redisson.shutdown();
    }

    private byte updateAndUnlock(String key, RLock lock) {
      try {
        RBucket<byte[]> bucket = redisson.getBucket(key);
        byte[] value = changed(bucket.get());
        bucket.set(value);
        return value[0];
      } finally {
        lock.unlock();
      }
    }
  }
}
