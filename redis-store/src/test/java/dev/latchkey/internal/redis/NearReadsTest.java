package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a near cache keeps, for how long, and what a hit hands out. */
class NearReadsTest extends NearCaches {
  private final RedisServer redis = RedisServer.shared();
  private final Properties plain = prepared(redis.properties());
  private final Proxy proxy = closing(new Proxy(redis.port()));
  private final Properties near = near(behind(proxy, plain), "1h");

  NearReadsTest() throws IOException {}

  @Test
  void noKindOfHitNeedsTheServerAndEachHasItsOwnCopy() throws Exception {
    LockingCache<String, List<String>> cache = cache(near);
    cache.put("k", new ArrayList<>(List.of("v")));
    keepNear(cache, "k");
    var known = cache.getVersioned("k");
    long hits = figures(cache).getNearHits();
    long misses = figures(cache).getNearMisses();

    proxy.stall(true);
    cache.get("k").add("mine");
    cache.get("k", key -> List.of()).add("mine");
    cache.getAll(Set.of("k")).get("k").add("mine");
    cache.getVersioned("k").value().add("mine");

    assertThat(cache.get("k")).containsExactly("v");
    assertThat(cache.getIfNewer("k", known)).isSameAs(known);
    assertThat(cache.containsKey("k")).isTrue();
    assertThat(figures(cache).getNearHits()).isEqualTo(hits + 6);
    assertThat(figures(cache).getNearMisses()).isEqualTo(misses);
    proxy.stall(false);
  }

  @Test
  void aBulkReadMixesHitsMissesAndAbsentKeys() throws Exception {
    LockingCache<String, String> cache = cache(near);
    cache.putAll(entries(0, 300));
    keepNear(cache, "k0");
    cache.getAll(entries(100, 200).keySet());
    long hits = figures(cache).getNearHits();

    assertThat(cache.getAll(entries(0, 400).keySet())).isEqualTo(entries(0, 300));

    assertThat(figures(cache).getNearHits()).isEqualTo(hits + 101);
  }

  @Test
  void aFillThatArrivesAfterItsInvalidationIsNotKept() throws Exception {
    var decoding = new CompletableFuture<Void>();
    var written = new CompletableFuture<Void>();
    Function<String, String> slowly =
        text -> {
          if (text.equals("old") && decoding.complete(null)) {
            written.join();
          }
          return text;
        };
    var reader = cache(near, decodingValues(slowly));
    var writer = cache(plain, decodingValues(text -> text));
    writer.putAll(Map.of("k", "old", "other", "v"));
    keepNear(reader, "other");

    Future<Object> fill = threads.submit(() -> reader.get("k"));
    decoding.get();
    writer.put("k", "new");
    written.complete(null);

    assertThat(fill.get()).isEqualTo("old");
    assertThat(reader.get("k")).isEqualTo("new");
  }

  @Test
  void aHitDecodesNothingUnlessOnlyTheCodecCanMakeACopy() throws Exception {
    var decoded = new AtomicInteger();
    var cache =
        cache(
            near,
            decodingValues(
                text -> {
                  decoded.incrementAndGet();
                  return text.equals("thread") ? new Thread(text) : new ArrayList<>(List.of(text));
                }));
    cache.putAll(Map.of("copied", "text", "decoded", "thread"));
    keepNear(cache, "copied");
    keepNear(cache, "decoded");
    decoded.set(0);

    assertThat(cache.get("copied")).isEqualTo(List.of("text")).isNotSameAs(cache.get("copied"));
    assertThat(decoded).hasValue(0);
    assertThat(cache.get("decoded")).isInstanceOf(Thread.class).isNotSameAs(cache.get("decoded"));
    assertThat(decoded).hasValue(2);
  }

  @Test
  void aKeyThatAnInvalidationCouldNotFindIsNotKept() throws Exception {
    var cache = cache(near, decodingKeys(text -> text.toLowerCase(Locale.ROOT)));
    cache.putAll(Map.of("lower", "old", "UPPER", "old"));
    keepNear(cache, "lower");
    cache.get("UPPER");

    cache.put("UPPER", "new");

    assertThat(cache.get("UPPER")).isEqualTo("new");
    assertThat(isHit(cache, "UPPER")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInvalidationWhoseKeyFailsToDecodeStillEndsItsCopy(boolean throwing) throws Exception {
    var failing = new AtomicBoolean();
    var flaky =
        decodingKeys(
            text -> {
              if (failing.get() && throwing) {
                throw new IllegalStateException("The schema registry is away.");
              }
              return failing.get() ? null : text;
            });
    var cache = cache(near, flaky);
    cache.put("k", "old");
    keepNear(cache, "k");

    failing.set(true);
    cache.put("k", "new");
    failing.set(false);

    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void anInvalidationOfAKeyThatOnlyOthersCanHaveCostsNoCopy() throws Exception {
    var other = cache(near(plain, "1h"), decodingKeys(text -> text));
    LockingCache<String, String> cache = cache(near);
    for (var each : List.of(other, cache)) {
      each.put("k", "old");
      keepNear(each, "k");
    }

    other.put("k", "new");

    assertThat(isHit(cache, "k")).isTrue();
  }

  @Test
  void anExpiredCopyIsNotServedThoughNobodyHasSaidSo() throws Exception {
    LockingCache<String, String> cache = cache(near);
    eventually(
        "it is near before it expires",
        () -> {
          cache.withTimeToLive(Duration.ofMillis(500)).put("k", "v");
          return !isHit(cache, "k") && isHit(cache, "k");
        });
    proxy.stall(true);

    Thread.sleep(501);

    assertThat(readWhileStalled(cache, proxy, "k")).isNull();
  }

  @Test
  void hitsCountForAccessExpiryWhileTheCacheIsOpenAndWhenItCloses() throws Exception {
    LockingCache<String, String> observer = cache(plain);
    for (Duration lifetime : List.of(Duration.ofSeconds(4), LONG)) {
      var cache = cache(near, new LatchkeyConfiguration<>().setExpireAfterAccess(lifetime));
      cache.put("k", "v");
      keepNear(cache, "k");
      Thread.sleep(100);
      Instant wanted = Instant.now().plus(lifetime).minusMillis(5);

      cache.get("k");
      if (lifetime.equals(LONG)) {
        assertThat(observer.getVersioned("k").expiresAt()).isBefore(wanted);
        cache.close();
      }

      eventually("Redis knows", () -> observer.getVersioned("k").expiresAt().isAfter(wanted));
      observer.clear();
    }
  }

  @Test
  void aHitNoticesThatARefreshIsDueAndTheReloadReachesOtherNearCaches() throws Exception {
    var settings = new LatchkeyConfiguration<String, String>();
    var refreshing = cache(near, settings.setRefreshAfterWrite(Duration.ofMillis(300)));
    LockingCache<String, String> other = cache(near);
    other.put("k", "old");
    keepNear(other, "k");
    keepNear(refreshing, "k");
    long misses = figures(refreshing).getNearMisses();

    eventually("it is reloaded", () -> "new".equals(refreshing.get("k", key -> "new")));

    assertThat(figures(refreshing).getNearMisses()).isEqualTo(misses);
    assertThat(other.get("k")).isEqualTo("new");
  }

  @Test
  void copiesStayWithinTheBudgetAndAreFreedByAClear() throws Exception {
    LockingCache<String, String> cache = cache(with(near, "memory-budget", "1MiB"));
    Map<String, String> entries = entries(0, 400);
    entries.replaceAll((key, value) -> value.repeat(2500));
    cache.putAll(entries);
    keepNear(cache, "k0");

    assertThat(cache.getAll(entries.keySet())).isEqualTo(entries);

    assertThat(figures(cache).getEstimatedMemory()).isBetween(1L << 19, 1L << 20);
    assertThat(figures(cache).getEstimatedSize()).isEqualTo(400);
    assertThat(figures(cache).getEvictions()).isZero();
    cache.clear();
    eventually("they are freed", () -> figures(cache).getEstimatedMemory() == 0);
  }

  private static LatchkeyConfiguration<String, String> decodingKeys(
      Function<String, String> decoder) {
    return new LatchkeyConfiguration<String, String>()
        .setKeyCodecFactory(() -> new TextCodec<>(decoder));
  }

  private static LatchkeyConfiguration<String, Object> decodingValues(Function<String, ?> decoder) {
    return new LatchkeyConfiguration<String, Object>()
        .setValueCodecFactory(() -> new TextCodec<Object>(decoder));
  }

  private record TextCodec<T>(Function<String, ? extends T> decoder) implements Codec<T> {
    @Override
    public byte[] encode(T object) {
      return object.toString().getBytes(UTF_8);
    }

    @Override
    public T decode(byte[] bytes) {
      return decoder.apply(new String(bytes, UTF_8));
    }
  }
}
