package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.eventually;
import static dev.latchkey.integration.Threads.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.Apps;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.cache.Cache;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Annotated methods with {@code refresh-after-write}, which is so short that a test can wait. */
class RefreshTest {
  private static final int AGE_MILLIS = 20;
  private static final String SETTING =
      "latchkey.defaults.refresh-after-write=" + AGE_MILLIS + "ms";

  private static ConfigurableApplicationContext context;
  private static PriceDatabase database;
  private static Catalog catalog;
  private static TaggedCatalog tagged;
  private static MoreResults more;
  private static LatchkeyCacheManager caches;

  @CacheConfig(cacheNames = Catalog.CACHE)
  static class MoreResults {
    @Cacheable(key = "#key")
    public Optional<String> optional(String key, Supplier<String> body) {
      return Optional.ofNullable(body.get());
    }

    @Cacheable(key = "#key", unless = "#result == 'secret'")
    public CompletableFuture<String> vetoedFuture(String key, String result) {
      return start(() -> result);
    }

    @Cacheable(key = "#key", unless = "#result == 'secret'")
    public Mono<String> vetoedMono(String key, String result) {
      return Mono.just(result);
    }
  }

  @BeforeAll
  static void startApplication() {
    database = new PriceDatabase(/* jpa= */ false);
    context =
        PriceService.startOn(
            database,
            PriceService.CacheAdviceInside.class,
            beans -> {
              beans.registerBean("plain", Catalog.class);
              beans.registerBean(TaggedCatalog.class);
              beans.registerBean(MoreResults.class);
            },
            SETTING);
    catalog = context.getBean("plain", Catalog.class);
    tagged = context.getBean(TaggedCatalog.class);
    more = context.getBean(MoreResults.class);
    caches = context.getBean(LatchkeyCacheManager.class);
  }

  @BeforeEach
  void empty() {
    List.of(Catalog.CACHE, "front", "failures").forEach(name -> caches.getCache(name).clear());
  }

  @AfterAll
  static void stop() {
    context.close();
    database.close();
  }

  @ParameterizedTest
  @EnumSource
  void oneCallerGetsTheNewValueWhileOthersGetTheOld(CallKind kind) throws Exception {
    cacheOld(kind);

    Supplier<String> reload =
        () -> "new, and meanwhile " + await(start(() -> kind.call(catalog, "k", () -> "rival")));

    assertThat(kind.call(catalog, "k", reload)).isEqualTo("new, and meanwhile old");
    assertThat(cached(kind)).isEqualTo("new, and meanwhile old");
  }

  @ParameterizedTest
  @EnumSource
  void aFailureGivesTheOldValueAndALaterCallTriesAgain(CallKind kind) throws Exception {
    cacheOld(kind);
    long before = figures().getRefreshFailures();

    assertThat(kind.<String>call(catalog, "k", RefreshTest::failing)).isEqualTo("old");

    assertThat(figures().getRefreshFailures()).isEqualTo(before + 1);
    assertThat(nativeCache("failures")).isEmpty();
    eventually(() -> kind.call(catalog, "k", () -> "new").equals("new"));
  }

  @ParameterizedTest
  @EnumSource
  void anEvictionDuringTheReloadWins(CallKind kind) throws Exception {
    cacheOld(kind);
    Supplier<String> outdated =
        () -> {
          catalog.evict("k");
          return "outdated";
        };

    assertThat(kind.call(catalog, "k", outdated)).isEqualTo("outdated");
    assertThat(nativeCache(Catalog.CACHE)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "SYNC", "STANDARD"})
  void anErrorReachesTheCaller(CallKind kind) throws Exception {
    cacheOld(kind);
    var error = new StackOverflowError();
    Supplier<String> body =
        () -> {
          throw error;
        };

    assertThatThrownBy(() -> kind.call(catalog, "k", body)).isSameAs(error);
  }

  @Test
  void theOldValueTakesTheShapeOfAMethodThatThrowsAtOnce() throws Exception {
    List<String> keys =
        List.of("optional", "checked", "future", "sync future", "mono", "sync mono");
    keys.forEach(key -> catalog.put(key, "old"));
    catalog.put("null", null);
    List.of("flux", "partial").forEach(key -> catalog.put(key, List.of("a", "b")));
    becomeDue();
    Catalog.Body<String> checked =
        () -> {
          throw new IOException();
        };
    Flux<String> partial = Flux.just("new").concatWith(Mono.error(new IOException()));

    assertThat(more.optional("optional", RefreshTest::failing)).contains("old");
    assertThat(more.optional("null", RefreshTest::failing)).isEmpty();
    assertThat(catalog.syncChecked("checked", checked)).isEqualTo("old");
    assertThat(await(catalog.<String>future("future", RefreshTest::failing))).isEqualTo("old");
    assertThat(await(catalog.<String>syncFuture("sync future", RefreshTest::failing)))
        .isEqualTo("old");
    assertThat(catalog.<String>mono("mono", RefreshTest::failing).block()).isEqualTo("old");
    assertThat(catalog.<String>syncMono("sync mono", RefreshTest::failing).block())
        .isEqualTo("old");
    assertThat(catalog.<String>flux("flux", RefreshTest::failing).toIterable())
        .containsExactly("a", "b");
    assertThat(catalog.flux("partial", () -> partial).toIterable()).containsExactly("a", "b");
  }

  @Test
  void aResultThatIsNotToBeCachedEndsTheEntry() throws Exception {
    List.of("plain", "future", "mono").forEach(key -> catalog.put(key, "old"));
    becomeDue();

    assertThat(catalog.vetoed("plain", "secret")).isEqualTo("secret");
    assertThat(await(more.vetoedFuture("future", "secret"))).isEqualTo("secret");
    assertThat(more.vetoedMono("mono", "secret").block()).isEqualTo("secret");

    assertThat(nativeCache(Catalog.CACHE)).isEmpty();
  }

  @Test
  void aHitInTheSecondCacheDoesNotKeepTheFirstOld() throws Exception {
    caches.getCache("front").put("k", "old");
    becomeDue();
    catalog.put("k", "behind");

    assertThat(catalog.inTwo("k", () -> "new")).isEqualTo("new");
    assertThat(nativeCache("front").get("k")).isEqualTo("new");
  }

  @Test
  void aCachedExceptionIsNotRefreshed() throws Exception {
    var runs = new AtomicInteger();
    Supplier<String> body = () -> runs.incrementAndGet() + RefreshTest.<String>failing();
    assertThatThrownBy(() -> catalog.standard("k", body)).hasMessageContaining("away");
    becomeDue();

    assertThatThrownBy(() -> catalog.standard("k", body)).hasMessageContaining("away");
    assertThat(runs).hasValue(1);
  }

  @Test
  void aPublisherThatIsCancelledOrNeverSubscribedGivesUpItsTurn() throws Exception {
    List.of("ignored", "cancelled").forEach(key -> catalog.put(key, "old"));
    becomeDue();
    var started = new CompletableFuture<Object>();

    var unused = catalog.mono("ignored", () -> Mono.just("unseen"));
    var running =
        catalog.mono("cancelled", () -> Mono.never().doOnSubscribe(started::complete)).subscribe();
    await(started);
    running.dispose();

    for (String key : List.of("ignored", "cancelled")) {
      eventually(() -> catalog.plain(key, () -> "new").equals("new"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "SYNC", "STANDARD"})
  void aTransactionThatCanWriteRefreshesAtItsCommitAndHearsOfAFailure(CallKind kind)
      throws Exception {
    cacheOld(kind);
    var writing = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    var reading = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    reading.setReadOnly(true);

    writing.executeWithoutResult(
        status -> {
          assertThat(kind.call(catalog, "k", () -> "new")).isEqualTo("new");
          assertThat(kind.call(catalog, "k", () -> "again")).isEqualTo("new");
          assertThat(cached(kind)).isEqualTo("old");
        });
    assertThat(cached(kind)).isEqualTo("new");

    kind.call(catalog, "other", () -> "old");
    becomeDue();
    assertThatThrownBy(
            () -> writing.execute(status -> kind.call(catalog, "k", RefreshTest::failing)))
        .hasMessageContaining("away");
    assertThat(reading.<String>execute(status -> kind.call(catalog, "other", RefreshTest::failing)))
        .isEqualTo("old");
  }

  @ParameterizedTest
  @EnumSource
  void aReloadHasTheTagsOfItsResultAndGivesWayToAnEvictionOfOne(CallKind kind) throws Exception {
    kind.call(tagged, "k", () -> "old");
    becomeDue();
    assertThat(kind.call(tagged, "k", () -> "new")).isEqualTo("new");
    assertThat(LockingCache.of(nativeCache(Catalog.CACHE)).getTags("k"))
        .containsExactlyInAnyOrder("key:k", "new");

    becomeDue();
    Supplier<String> overtaken =
        () -> {
          tagged.change("outdated", () -> {});
          return "outdated";
        };
    assertThat(kind.call(tagged, "k", overtaken)).isEqualTo("outdated");
    assertThat(cached(kind)).isEqualTo("new");
  }

  @Test
  void aSubscribersTransactionRefreshesAtItsCommitAndNotAfterARollback() throws Exception {
    try (var reactive =
        Apps.run(
            Apps.builder(
                PriceService.CacheAdviceInside.class, Catalog.class, ResourcelessManager.class),
            SETTING)) {
      Catalog own = reactive.getBean(Catalog.class);
      var operator = TransactionalOperator.create(reactive.getBean(ResourcelessManager.class));
      List.of("committed", "rolled back", "failed").forEach(key -> own.put(key, "old"));
      Cache<Object, Object> cache =
          reactive.getBean(LatchkeyCacheManager.class).getCacheManager().getCache(Catalog.CACHE);
      becomeDue();
      Mono<String> away = Mono.error(new IllegalStateException("away"));

      Mono<List<Object>> committed =
          own.mono("committed", () -> Mono.just("new"))
              .map(seen -> List.of(seen, await(start(() -> cache.get("committed")))));
      assertThat(await(operator.transactional(committed).toFuture())).containsExactly("new", "old");
      assertThat(cache.get("committed")).isEqualTo("new");

      for (Mono<String> work :
          List.of(
              own.mono("rolled back", () -> Mono.just("new")).then(away),
              own.mono("failed", () -> away))) {
        assertThatThrownBy(() -> await(operator.transactional(work).toFuture()))
            .hasRootCauseMessage("away");
      }
      assertThat(cache.getAll(Set.of("rolled back", "failed")).values()).containsOnly("old");
      eventually(() -> own.plain("rolled back", () -> "later").equals("later"));
    }
  }

  private static void cacheOld(CallKind kind) throws InterruptedException {
    kind.call(catalog, "k", () -> "old");
    becomeDue();
  }

  private static void becomeDue() throws InterruptedException {
    Thread.sleep(AGE_MILLIS + 5);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  private static <T> T failing() {
    throw new IllegalStateException("The database is away.");
  }

  private static Object cached(CallKind kind) {
    Object value = nativeCache(Catalog.CACHE).get("k");
    return kind == CallKind.FLUX || kind == CallKind.SYNC_FLUX ? ((List<?>) value).get(0) : value;
  }

  private static Cache<Object, Object> nativeCache(String name) {
    return caches.getCacheManager().getCache(name);
  }

  private static LatchkeyCacheMXBean figures() {
    return nativeCache(Catalog.CACHE).unwrap(LatchkeyCacheMXBean.class);
  }
}
