package dev.latchkey.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyCachingProvider;
import java.lang.ref.Reference;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** What the tests that go through the real provider share. */
public final class Fixtures {
  public static final URI NAME = URI.create("test");

  private Fixtures() {}

  /** Opens a manager that nobody else has, with those {@link #properties}. */
  public static CacheManager manager(String... settings) {
    return new LatchkeyCachingProvider().getCacheManager(NAME, null, properties(settings));
  }

  /** Each line is {@code key=value}, with the key's {@code latchkey.} left off. */
  public static Properties properties(String... settings) {
    var properties = new Properties();
    for (String line : settings) {
      int equals = line.indexOf('=');
      properties.setProperty("latchkey." + line.substring(0, equals), line.substring(equals + 1));
    }
    return properties;
  }

  public static LatchkeyCacheMXBean figures(Cache<?, ?> cache) {
    return cache.unwrap(LatchkeyCacheMXBean.class);
  }

  /** Waits for what a background thread is to bring about. */
  public static void eventually(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - start).as(what).isLessThan(SECONDS.toNanos(20));
      LockSupport.parkNanos(MILLISECONDS.toNanos(10));
    }
  }

  public static void assertCollected(String what, Reference<?> reference) {
    eventually(
        what + " is collected",
        () -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  /** Runs the task on that many threads, each with its number, and fails if any of them does. */
  public static void inParallel(int threads, IntConsumer task) {
    List<CompletableFuture<Void>> results = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int number = i;
      results.add(
          CompletableFuture.runAsync(() -> task.accept(number), r -> new Thread(r).start()));
    }
    results.forEach(result -> result.orTimeout(120, SECONDS).join());
  }
}
