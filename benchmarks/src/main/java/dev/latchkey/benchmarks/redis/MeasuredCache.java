package dev.latchkey.benchmarks.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.time.Duration;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** The calls that are measured, on a cache named "benchmark". */
interface MeasuredCache extends AutoCloseable {
  byte @Nullable [] get(String key);

  void put(String key, byte[] value);

  /** Adds 1 to the value's first byte, atomically, and returns it. */
  byte increment(String key);

  @Override
  void close();

  /** A JCache provider's cache. */
  record OfCache(Cache<String, byte[]> cache) implements MeasuredCache {
    @Override
    public byte @Nullable [] get(String key) {
      return cache.get(key);
    }

    @Override
    public void put(String key, byte[] value) {
      cache.put(key, value);
    }

    @Override
    public byte increment(String key) {
      return cache.invoke(
          key,
          (entry, arguments) -> {
            byte[] value = entry.getValue();
            value[0]++;
            entry.setValue(value);
            return value[0];
          });
    }

    @Override
    public void close() {
      cache.getCacheManager().close();
    }
  }

  /** Bare commands on one shared connection, with keys named as Spring Data Redis names them. */
  final class OfLettuce implements MeasuredCache {
    private static final String PREFIX = "benchmark::";

    private final RedisClient client;
    private final RedisCommands<String, byte[]> commands;
    private final @Nullable SetArgs expiry;

    OfLettuce(String address, @Nullable Duration lifetime) {
      client = RedisClient.create(address);
      commands = client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE)).sync();
      expiry = lifetime == null ? null : SetArgs.Builder.px(lifetime);
    }

    @Override
    public byte @Nullable [] get(String key) {
      return commands.get(PREFIX + key);
    }

    @Override
    public void put(String key, byte[] value) {
      if (expiry == null) {
        commands.set(PREFIX + key, value);
      } else {
        commands.set(PREFIX + key, value, expiry);
      }
    }

    @Override
    public byte increment(String key) {
      throw new UnsupportedOperationException("No one command runs a processor.");
    }

    @Override
    public void close() {
      client.shutdown();
    }
  }
}
