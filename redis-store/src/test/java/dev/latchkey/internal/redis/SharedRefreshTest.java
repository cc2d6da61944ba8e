package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Refresh between managers. The entry is always put by one that does not have the setting. */
class SharedRefreshTest extends Managers {
  private static final Duration AGE = Duration.ofMillis(50);

  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();
  private final LockingCache<String, String> plain = cache(properties);
  private final CompletableFuture<String> started = new CompletableFuture<>();
  private final CompletableFuture<String> loaded = new CompletableFuture<>();

  @AfterEach
  void endTheLoader() {
    loaded.complete("too late");
  }

  @Test
  void ofManyReadersInManyManagersOneReloadsAndTheOthersSeldomAsk() throws Exception {
    List<LockingCache<String, String>> caches =
        Stream.generate(() -> refreshing(properties)).limit(3).toList();
    putOld();
    var reloads = new AtomicInteger();
    var finished = new AtomicInteger();
    Function<String, String> loader = key -> reloads.incrementAndGet() + loaded.join();
    long scriptsBefore = scriptCalls();
    long start = System.nanoTime();

    for (int i = 0; i < 9; i++) {
      var cache = caches.get(i % 3);
      threads.execute(
          () -> {
            if (Stream.generate(() -> cache.get("k", loader)).limit(200).allMatch("old"::equals)) {
              finished.incrementAndGet();
            }
          });
    }
    eventually("all but the reloader are through", () -> finished.get() == 8);

    long pauses = 2 + (System.nanoTime() - start) / AGE.toNanos();
    assertThat(scriptCalls() - scriptsBefore).isLessThan(20 + 9 * pauses);
    assertThat(reloads).hasValue(1);
    loaded.complete(" new");
    eventually("the reload is stored", () -> plain.get("k").endsWith(" new"));
  }

  @Test
  void aSlowReloadKeepsItsTurnAndADeadOneDoesNot() throws Exception {
    var proxy = closing(new Proxy(redis.port()));
    Properties shortLease = with(properties, "hold-lease", "1s");
    var dying = refreshing(with(shortLease, "store", proxy.address()));
    var rival = refreshing(shortLease);
    Future<String> unused = startReload(dying);

    Thread.sleep(1300);
    assertThat(rival.get("k", key -> "rival")).isEqualTo("old");

    proxy.cutOff(true);
    eventually("the claim has lapsed", () -> rival.get("k", key -> "rival").equals("rival"));
  }

  @Test
  void aBackOffHoldsForEveryManager() throws Exception {
    var failing = refreshing(properties);
    var other = refreshing(properties);
    putOld();
    var tries = new AtomicInteger();
    Function<String, String> loader =
        key -> {
          throw new IllegalStateException("Try " + tries.incrementAndGet());
        };
    long start = System.nanoTime();

    eventually(
        "there have been four tries",
        () ->
            failing.get("k", loader).equals("old")
                && other.get("k", loader).equals("old")
                && tries.get() >= 4);

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(AGE.multipliedBy(7));
  }

  @Test
  void aWriteOfAnotherManagerWinsAndAReloadLeavesNothingBehind() throws Exception {
    var cache = refreshing(properties);
    Future<String> reload = startReload(cache);

    plain.put("k", "written");
    loaded.complete("reloaded");

    assertThat(reload.get()).isEqualTo("reloaded");
    assertThat(plain.get("k")).isEqualTo("written");
    eventually("the next reload", () -> cache.get("k", key -> "new").equals("new"));
    eventually("no claim is left", () -> redis.cli("KEYS", prefix(properties) + "r:*").isBlank());
  }

  @Test
  void aServerThatRefusesWritesFailsNoHit() throws Exception {
    var cache = refreshing(with(properties, "store-timeout", "500ms"));
    Future<String> reload = startReload(cache);
    plain.put("unclaimed", "old");
    Thread.sleep(AGE.toMillis() + 5);
    redis.cli("CONFIG", "SET", "min-replicas-to-write", 1);

    loaded.complete("new");
    assertThat(reload.get()).isEqualTo("new");
    assertThat(cache.get("unclaimed", key -> "new")).isEqualTo("old");

    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getRefreshFailures()).isEqualTo(2);
    redis.cli("CONFIG", "SET", "min-replicas-to-write", 0);
    assertThat(onceBack(() -> cache.get("k"))).isEqualTo("old");
  }

  private LockingCache<String, String> refreshing(Properties manager) {
    return cache(manager, new LatchkeyConfiguration<String, String>().setRefreshAfterWrite(AGE));
  }

  private void putOld() throws InterruptedException {
    plain.put("k", "old");
    Thread.sleep(AGE.toMillis() + 5);
  }

  private Future<String> startReload(LockingCache<String, String> cache) throws Exception {
    putOld();
    Future<String> reload =
        threads.submit(() -> cache.get("k", key -> started.complete(key) ? loaded.join() : null));
    started.get();
    return reload;
  }

  private long scriptCalls() {
    Matcher calls =
        Pattern.compile("cmdstat_evalsha:calls=(\\d+)").matcher(redis.cli("INFO", "commandstats"));
    return calls.find() ? Long.parseLong(calls.group(1)) : 0;
  }
}
