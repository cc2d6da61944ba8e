package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Starts servers on free ports of 127.0.0.1, and closes what a test opened, last first. */
@Timeout(120)
abstract class WithServers {
  final MovedClock clock = new MovedClock();
  final ExecutorService threads = Executors.newCachedThreadPool();

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    threads.shutdownNow();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  static ServerBuilder builder() {
    return MemcachedServer.builder().port(0).threads(1);
  }

  MemcachedServer start(ServerBuilder builder) throws IOException {
    return closing(builder.start());
  }

  Client connect(MemcachedServer server) throws IOException {
    return connect(server.port());
  }

  Client connect(int port) throws IOException {
    return closing(new Client(port));
  }

  CacheManager manager() {
    return closing(new LatchkeyCachingProvider()).getCacheManager();
  }

  LatchkeyConfiguration<Key, Item> onMovedClock() {
    return MemcachedServer.cacheConfiguration().setClock(clock);
  }

  LockingCache<Key, Item> cache(LatchkeyConfiguration<Key, Item> settings) {
    return LockingCache.of(manager().createCache("items", settings));
  }

  MemcachedServer startOnMovedClock() throws IOException {
    return start(builder().cache(cache(onMovedClock())));
  }

  <T> List<T> together(List<Callable<T>> tasks) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> future : threads.invokeAll(tasks)) {
      results.add(future.get());
    }
    return results;
  }

  static void eventually(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!condition.call()) {
      assertThat(deadline - System.nanoTime()).as(what).isPositive();
      Thread.sleep(10);
    }
  }

  static String set(String key, int size) {
    return "set " + key + " 0 0 " + size + "|" + "x".repeat(size);
  }
}
