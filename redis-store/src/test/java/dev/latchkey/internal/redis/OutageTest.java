package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A server that is away, restarted or behind a broken network. */
class OutageTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());

  @Test
  void anApplicationStartsWithoutItsServerAndWorksOnceItIsThere() throws Exception {
    redis.kill();
    Properties properties = redis.properties();
    LockingCache<String, String> cache = cache(properties);
    var heard = new Heard<>(cache);
    assertEveryCallFails(
        cache, "Cache 'c': Redis at 127.0.0.1:" + redis.port() + " cannot be reached");

    redis.restart();

    cache.put("k", "mine");
    this.<String>cache(properties).put("k", "theirs");
    eventually("both changes are heard", () -> heard.changes.size() == 2);
    assertThat(heard.described()).containsExactly("CREATED k null>mine", "UPDATED k mine>theirs");
  }

  @Test
  void aRestartLosesDataAndLocksButNotTheOrderOfVersions() throws Exception {
    LockingCache<String, String> cache = cache(redis.properties());
    var heard = new Heard<>(cache);
    var feed = cache.changes(FeedStart.now());
    cache.put("k", "before");
    var lock = cache.getAndLock("k", LONG);
    take(feed, 1);

    redis.kill();
    assertEveryCallFails(cache, "Cache 'c': Redis at");
    redis.restart();

    assertThat(cache.get("k")).isNull();
    assertThatThrownBy(() -> cache.putAndUnlock("k", "late", lock.handle()))
        .isInstanceOf(LockLostException.class);
    assertThat(cache.putVersioned("k", "after")).isGreaterThan(lock.handle().fencingToken());
    assertThatThrownBy(() -> feed.poll(1, PATIENCE))
        .isInstanceOf(FeedGapException.class)
        .hasMessageContaining("restart");
    assertThat(heard.described()).containsExactly("CREATED k null>before", "CREATED k null>after");
    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getListenerGaps()).isOne();
  }

  @Test
  void aProcessorWhoseHoldWasLostRunsOnceAndChangesNothing() {
    LockingCache<String, String> cache = cache(redis.properties());
    AtomicInteger runs = new AtomicInteger();

    assertThatThrownBy(
            () ->
                cache.invoke(
                    "k",
                    (entry, arguments) -> {
                      entry.setValue("run " + runs.incrementAndGet());
                      return redis.cli("FLUSHALL");
                    }))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("was not changed");

    assertThat(runs).hasValue(1);
    assertThat(cache.get("k")).isNull();
  }

  @Test
  void aWriteWhoseReplyIsLostIsNotSentAgain() throws Exception {
    Proxy proxy = proxy();
    LockingCache<String, String> cache = cache(RedisServer.properties(proxy.address()), kept());
    var heard = new Heard<>(cache);
    cache.put("k", "first");

    proxy.dropReplyTo("second");
    assertThatThrownBy(() -> cache.put("k", "second"))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("outcome is unknown");

    eventually("the write has arrived", () -> cache.get("k").equals("second"));
    cache.put("k", "third");
    assertThat(heard.described())
        .containsExactly(
            "CREATED k null>first", "UPDATED k first>second", "UPDATED k second>third");
  }

  @Test
  void aReadWhoseReplyIsLostIsSentAgain() throws Exception {
    Proxy proxy = proxy();
    LockingCache<String, String> cache = cache(RedisServer.properties(proxy.address()));
    cache.put("wanted", "v");

    proxy.dropReplyTo("wanted");

    assertThat(cache.get("wanted")).isEqualTo("v");
  }

  @Test
  void aThreadDoesNotWaitForAHoldThatItNeverLearnedOf() throws Exception {
    Proxy proxy = proxy();
    LockingCache<String, Long> cache =
        cache(with(RedisServer.properties(proxy.address()), "hold-lease", "1h"), kept());
    incrementByInvoke(cache, "counter");

    proxy.dropReplyTo("counter");
    assertThatThrownBy(() -> incrementByInvoke(cache, "counter"))
        .isInstanceOf(CacheException.class);

    incrementByInvoke(cache, "counter");
    assertThat(cache.get("counter")).isEqualTo(2);
  }

  @Test
  void aSilentServerFailsCallsInTimeEvenWithTheSocketFull() throws Exception {
    Proxy proxy = proxy();
    LockingCache<String, byte[]> cache =
        cache(with(RedisServer.properties(proxy.address()), "store-timeout", "1s"));
    eventually("the first put succeeds", () -> cache.putVersioned("k", new byte[1]) > 0);

    proxy.stall(true);
    inParallel(
        4,
        () ->
            assertThatThrownBy(() -> cache.put("large", new byte[8 << 20]))
                .isInstanceOf(CacheException.class));
    assertThatThrownBy(() -> cache.get("k")).hasMessageContaining("Redis at");
    proxy.stall(false);

    eventually("the cache has recovered", () -> cache.get("k").length == 1);
  }

  @Test
  void aForwardedFeedGoesOnAfterAnOutageWithNothingMissed() throws Exception {
    Proxy proxy = proxy();
    Properties direct = redis.properties();
    LockingCache<String, String> writer = cache(direct);
    LockingCache<String, String> cutOff =
        cache(with(with(direct, "store", proxy.address()), "store-timeout", "1s"));
    List<String> values = new CopyOnWriteArrayList<>();
    var forwarding = cutOff.changes(FeedStart.now()).forEach(change -> values.add(change.value()));

    proxy.stall(true);
    writer.put("k", "1");
    assertThatThrownBy(() -> cutOff.get("k")).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> cutOff.get("k")).isInstanceOf(CacheException.class);
    proxy.stall(false);
    writer.put("k", "2");

    eventually("both changes are forwarded", () -> values.size() == 2 || forwarding.isDone());
    assertThat(values).containsExactly("1", "2");
  }

  private static <V> LatchkeyConfiguration<String, V> kept() {
    return new LatchkeyConfiguration<String, V>().setEvictable(false);
  }

  private Proxy proxy() throws IOException {
    return closing(new Proxy(redis.port()));
  }

  private static void assertEveryCallFails(LockingCache<String, String> cache, String message) {
    List<ThrowingCallable> calls =
        List.of(
            () -> cache.get("k"),
            () -> cache.getAll(Set.of("a", "b")),
            () -> cache.put("k", "v"),
            () -> cache.remove("k"),
            () -> cache.invoke("k", (entry, arguments) -> null),
            () -> cache.lock("other", LONG, Duration.ZERO),
            () -> cache.iterator().next(),
            () -> cache.changes(FeedStart.now()),
            cache::clear);
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(CacheException.class).hasMessageStartingWith(message);
    }
  }
}
