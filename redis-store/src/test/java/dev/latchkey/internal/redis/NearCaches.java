package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.cache.Cache;

/**
 * A test of near caches. A reader behind a {@link Proxy} that stalls hears nothing. If its lease is
 * {@link #LONG}, whether a call waits for it does not depend on the speed of the machine.
 */
abstract class NearCaches extends Managers {
  /** Returns the settings with a near cache, whose lease is that long. */
  static Properties near(Properties properties, String lease) {
    Properties near = with(properties, "defaults.near-cache", "true");
    return with(with(near, "near-cache-lease", lease), "store-timeout", "40s");
  }

  static Properties behind(Proxy proxy, Properties properties) {
    return with(properties, "store", proxy.address());
  }

  /** On a server that has just started, a cache's first near cache makes writes wait one lease. */
  Properties prepared(Properties properties, String cacheName) {
    try (var manager = manager(near(properties, "50ms"))) {
      manager.createCache(cacheName, new LatchkeyConfiguration<>()).clear();
    }
    return properties;
  }

  Properties prepared(Properties properties) {
    return prepared(properties, "c");
  }

  static LatchkeyCacheMXBean figures(Cache<?, ?> cache) {
    return cache.unwrap(LatchkeyCacheMXBean.class);
  }

  /** Reads the key until its near cache answers. */
  static <K> void keepNear(Cache<K, ?> reader, K key) throws Exception {
    eventually("the near cache has " + key, () -> isHit(reader, key));
  }

  static <K> boolean isHit(Cache<K, ?> reader, K key) {
    long before = figures(reader).getNearHits();
    reader.get(key);
    return figures(reader).getNearHits() > before;
  }

  static void assertStillWaiting(Future<?> call) {
    assertThatThrownBy(() -> call.get(100, MILLISECONDS)).isInstanceOf(TimeoutException.class);
  }

  /** Checks that a call does not return until the reader behind the proxy can acknowledge it. */
  void assertWaitsFor(Proxy reader, Runnable call) throws Exception {
    reader.stall(true);
    Future<?> pending = threads.submit(call);
    assertStillWaiting(pending);
    reader.stall(false);
    pending.get();
  }

  /** Reads while the proxy stalls, which ends only once the near cache has had its say. */
  String readWhileStalled(LockingCache<String, String> reader, Proxy proxy, String key)
      throws Exception {
    long misses = figures(reader).getNearMisses();
    Future<String> read = threads.submit(() -> reader.get(key));
    eventually("it has begun", () -> read.isDone() || figures(reader).getNearMisses() > misses);
    proxy.stall(false);
    assertThat(figures(reader).getNearMisses()).as("misses").isGreaterThan(misses);
    return read.get();
  }
}
