package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.LockingCache;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A test that opens managers, servers and processes, which are closed for it in reverse order. */
@Timeout(120)
abstract class Managers {
  /** A lease, lifetime or wait that no test sees the end of. */
  static final Duration LONG = Duration.ofHours(1);

  /** How long a test waits for something that must happen. */
  static final Duration PATIENCE = Duration.ofSeconds(40);

  final ExecutorService threads = Executors.newCachedThreadPool();

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    threads.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  synchronized <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  CacheManager manager(Properties properties) {
    URI uri = URI.create("test:" + UUID.randomUUID());
    return closing(Caching.getCachingProvider().getCacheManager(uri, null, properties));
  }

  /** Opens the cache named "c" in a new manager. */
  <K, V> LockingCache<K, V> cache(Properties properties, LatchkeyConfiguration<K, V> settings) {
    return LockingCache.of(manager(properties).createCache("c", settings));
  }

  <V> LockingCache<String, V> cache(Properties properties) {
    return cache(properties, new LatchkeyConfiguration<String, V>());
  }

  /** Runs the task on that many threads, and waits for all. */
  void inParallel(int count, Callable<?> task) throws Exception {
    for (Future<?> done : IntStream.range(0, count).mapToObj(i -> threads.submit(task)).toList()) {
      done.get();
    }
  }

  /** Returns a copy with one more setting. */
  static Properties with(Properties properties, String name, String value) {
    Properties copy = (Properties) properties.clone();
    copy.setProperty("latchkey." + name, value);
    return copy;
  }

  /** Returns how the Redis keys of the cache "c" begin, outside a cluster. */
  static String prefix(Properties properties) {
    return properties.getProperty("latchkey.namespace") + ":{c:all}:";
  }

  /** Returns the entries from "k" + from up to "k" + to, in that order. */
  static Map<String, String> entries(int from, int to) {
    Map<String, String> entries = new LinkedHashMap<>();
    IntStream.range(from, to).forEach(i -> entries.put("k" + i, "v" + i));
    return entries;
  }

  /** Waits until the condition holds, taking a {@link CacheException} for "not yet". */
  static void eventually(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    CacheException failure = null;
    while (true) {
      try {
        if (condition.call()) {
          return;
        }
      } catch (CacheException e) {
        failure = e;
      }
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("the wait until %s (last failure: %s)", what, failure)
          .isLessThan(PATIENCE);
      Thread.sleep(10);
    }
  }

  /** Returns the first answer that the call gets from a server that has been away. */
  static <T> T onceBack(Callable<T> call) throws Exception {
    List<T> answer = new ArrayList<>();
    eventually("the server is back", () -> answer.add(call.call()));
    return answer.get(0);
  }

  static <K, V> List<Change<K, V>> take(ChangeFeed<K, V> feed, int count)
      throws InterruptedException {
    List<Change<K, V>> changes = new ArrayList<>();
    while (changes.size() < count) {
      List<Change<K, V>> batch = feed.poll(count - changes.size(), PATIENCE);
      assertThat(batch).as("change %d of %d", changes.size() + 1, count).isNotEmpty();
      changes.addAll(batch);
    }
    return changes;
  }

  static void incrementUnderLock(LockingCache<String, Long> cache, String key)
      throws InterruptedException {
    try (var locked = cache.lock(key, LONG, PATIENCE)) {
      cache.putAndUnlock(key, locked.value() == null ? 1 : locked.value() + 1, locked.handle());
    }
  }

  static void incrementByInvoke(LockingCache<String, Long> cache, String key) {
    cache.invoke(
        key,
        (entry, arguments) -> {
          entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
          return null;
        });
  }
}
