package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.eventually;
import static dev.latchkey.integration.Threads.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import dev.latchkey.integration.spring.TaggedCatalog.Item;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.spring.CacheEvictTags;
import dev.latchkey.spring.CacheTags;
import dev.latchkey.spring.LatchkeyCacheManager;
import dev.latchkey.store.StoreUnavailableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@code @CacheTags}, {@code @CacheEvictTags} and {@code evictByTag}. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class AnnotatedTagsTest {
  private static final String NAMESPACE = TestStore.newNamespace();

  private static ConfigurableApplicationContext context;
  private static PriceDatabase database;
  private static TaggedCatalog catalog;
  private static LatchkeyCacheManager caches;

  record Product(String brand) {}

  /** The sample of docs/tags.md. */
  static class Products {
    private final Map<Long, Product> repository = new HashMap<>(Map.of(7L, new Product("acme")));

    @Cacheable("products")
    @CacheTags({"'product:' + #id", "'brand:' + #result.brand"})
    public Product find(long id) {
      return repository.get(id);
    }

    @CacheEvictTags("'brand:' + #brand")
    public void recall(String brand) {
      repository.values().removeIf(product -> product.brand().equals(brand));
    }
  }

  @Lazy
  static class Broken {
    @Cacheable("c")
    @CacheTags({"'a:' + #idd", "'b:' + id", "#id +", "#result.brnad"})
    Item misspelt(long id) {
      return null;
    }

    @CacheTags("'a'")
    void cachesNothing() {}

    @CacheEvictTags(value = "#result", beforeInvocation = true)
    String tooEarly() {
      return "";
    }

    @CacheEvictTags("products")
    private void hidden() {}
  }

  static class OwnInterceptor extends CacheInterceptor {
    private static final long serialVersionUID = 1;

    OwnInterceptor() {
      setCacheOperationSource(new AnnotationCacheOperationSource());
    }
  }

  @BeforeAll
  static void startApplication() {
    database = new PriceDatabase(/* jpa= */ false);
    context =
        PriceService.startOn(
            database,
            PriceService.CacheAdviceOutside.class,
            beans -> {
              beans.registerBean(TaggedCatalog.class);
              beans.registerBean(Products.class);
            },
            TestStore.isHeap() ? new String[0] : new String[] {NAMESPACE});
    catalog = context.getBean(TaggedCatalog.class);
    caches = context.getBean(LatchkeyCacheManager.class);
  }

  @BeforeEach
  void empty() {
    caches.resetCaches();
  }

  @AfterAll
  static void stop() {
    context.close();
    database.close();
  }

  @ParameterizedTest
  @EnumSource
  void aResultIsEvictedByEachOfItsTagsAndNoOther(CallKind kind) {
    kind.call(catalog, "k", () -> "first");
    catalog.change(List.of("other", "key:other"), () -> {});
    assertThat(kind.call(catalog, "k", () -> "unused")).isEqualTo("first");

    catalog.change("first", () -> {});
    assertThat(kind.call(catalog, "k", () -> "second")).isEqualTo("second");
    caches.evictByTag("key:k");
    assertThat(kind.call(catalog, "k", () -> "third")).isEqualTo("third");
  }

  @ParameterizedTest
  @EnumSource
  void aResultWhoseMethodBeganBeforeTheEvictionIsReturnedAndNotCached(CallKind kind) {
    Supplier<String> overtaken =
        () -> {
          catalog.change("old", () -> {});
          return "old";
        };

    assertThat(kind.call(catalog, "k", overtaken)).isEqualTo("old");

    assertThat(kind.call(catalog, "k", () -> "new")).isEqualTo("new");
  }

  @Test
  void aMethodEvictsWhatAnotherHasCachedWithoutKnowingItsKey() {
    Products products = context.getBean(Products.class);
    assertThat(products.find(7)).isNotNull();

    products.recall("acme");

    assertThat(products.find(7)).isNull();
    assertThat(cache("products").getTags(7L)).containsExactly("product:7");
  }

  @Test
  void anExpressionGivesAnyNumberOfTagsAndNoneOfANullResult() {
    catalog.save(1, new Item("acme", List.of(7, 8)));
    catalog.save(2, null);

    assertThat(cache("items").getTags(1L)).isEqualTo(Set.of("item:1", "acme", "part:7", "part:8"));
    assertThat(cache("items").getTags(2L)).containsExactly("item:2");
    catalog.changeItem(null);
    catalog.changeItem(new Item("-acme", List.of()));
    assertThat(cache("items").containsKey(1L)).isFalse();
    catalog.change(new String[] {"x", "item:2"}, () -> {});
    assertThat(cache("items")).isEmpty();
  }

  @Test
  void aTagThatCannotBeMadeFailsNoMethodAndLeavesNoOldValue() {
    catalog.save(1, new Item("acme", List.of()));
    catalog.plain("k", () -> "always");
    long before = cache("items").unwrap(LatchkeyCacheMXBean.class).getAnnotationFailures();

    assertThat(catalog.save(1, new Item("x".repeat(2000), List.of()))).isPresent();
    assertThat(catalog.changeItem(new Item(null, List.of()))).isPresent();
    catalog.change(new Object(), () -> {});

    assertThat(cache("items")).isEmpty();
    assertThat(cache(Catalog.CACHE)).isEmpty();
    assertThat(cache("items").unwrap(LatchkeyCacheMXBean.class).getAnnotationFailures())
        .isEqualTo(before + 3);
  }

  @Test
  void aMethodThatFailsEvictsOnlyIfThatComesFirst() {
    Runnable failing =
        () -> {
          throw new IllegalStateException("the method's own");
        };
    catalog.plain("k", () -> "a");

    assertThatThrownBy(() -> catalog.change("a", failing)).hasMessage("the method's own");
    assertThat(cache(Catalog.CACHE)).hasSize(1);
    assertThatThrownBy(() -> catalog.changeEvictingFirst("a", failing))
        .hasMessage("the method's own");
    assertThat(cache(Catalog.CACHE)).isEmpty();
  }

  @Test
  void aFutureOrPublisherEvictsAtItsEndAndBeforeItsCallerGoesOn() {
    List.of("future", "mono", "flux").forEach(key -> catalog.plain(key, () -> key));
    var pending = new CompletableFuture<String>();
    CompletableFuture<String> future = catalog.changeFuture(pending);
    Mono<String> mono = catalog.changeMono(Mono.just("mono"));
    Flux<String> flux = catalog.changeFlux("flux", Flux.just("a", "b", "c"));
    assertThat(cache(Catalog.CACHE)).hasSize(3);

    pending.complete("future");
    assertThat(await(future.thenApply(cache(Catalog.CACHE)::containsKey))).isFalse();
    assertThat(mono.map(tag -> tag).block()).isEqualTo("mono");
    assertThat(flux.collectList().block()).containsExactly("a", "b", "c");

    assertThat(cache(Catalog.CACHE)).isEmpty();
  }

  @Test
  void aTransactionSeesItsOwnEvictionAndOthersSeeItAtTheCommit() {
    var transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    for (Runnable eviction :
        List.<Runnable>of(
            () -> catalog.change("key:k", () -> {}), () -> caches.evictByTag("key:k"))) {
      catalog.plain("k", () -> "old");

      transaction.executeWithoutResult(
          status -> {
            eviction.run();
            assertThat(catalog.plain("k", () -> "own")).isEqualTo("own");
            assertThat(await(start(() -> catalog.plain("k", () -> "unused")))).isEqualTo("old");
          });

      assertThat(cache(Catalog.CACHE)).isEmpty();
    }
  }

  @Test
  void whatOthersCacheBeforeTheMethodsOwnCommitIsEvicted() {
    Runnable othersRead = () -> await(start(() -> catalog.plain("k", () -> "old")));

    catalog.changeInTransaction("old", othersRead);
    assertThat(cache(Catalog.CACHE)).isEmpty();
    catalog.changeEvictingFirst("old", othersRead);
    assertThat(cache(Catalog.CACHE)).isEmpty();
  }

  @Test
  void aSubscribersTransactionHoldsTheEvictionBack() {
    try (var reactive =
        Apps.run(
            Apps.builder(
                PriceService.CacheAdviceInside.class,
                TaggedCatalog.class,
                ResourcelessManager.class))) {
      TaggedCatalog own = reactive.getBean(TaggedCatalog.class);
      own.plain("k", () -> "old");
      Mono<List<String>> work =
          own.changeMono(Mono.just("old"))
              .then(own.mono("k", () -> Mono.just("own")))
              .map(seen -> List.of(seen, await(start(() -> own.plain("k", () -> "unused")))));

      var operator = TransactionalOperator.create(reactive.getBean(ResourcelessManager.class));

      assertThat(await(operator.transactional(work).toFuture())).containsExactly("own", "old");
      assertThat(own.plain("k", () -> "new")).isEqualTo("new");
    }
  }

  @Test
  void aLockedEntryRefusesTheEviction() {
    catalog.plain("k", () -> "a");
    try (var locked = cache(Catalog.CACHE).getAndLock("k", Duration.ofHours(1))) {
      assertThatThrownBy(() -> catalog.change("a", () -> {}))
          .isInstanceOf(EntryLockedException.class);
    }
  }

  @Test
  void everyMistakeFailsTheStartAndIsNamedWithItsMethod() {
    assertThatThrownBy(
            () -> Apps.run(Apps.builder(PriceService.CacheAdviceInside.class, Broken.class)))
        .hasMessageContainingAll(
            "Broken.misspelt(long): its tag has #idd, which is no parameter",
            "Broken.misspelt(long): its tag id is neither a parameter",
            "Broken.misspelt(long): its tag is no expression",
            "Broken.misspelt(long): its tag has #result.brnad, but Item has no property 'brnad'",
            "Broken.cachesNothing(): it caches nothing to tag",
            "Broken.tooEarly(): its tag has #result, but there is no result",
            "Broken.hidden(): its tag products is neither",
            "Broken.hidden(): Spring cannot intercept a private method");
    assertThatThrownBy(
            () ->
                Apps.run(
                    Apps.builder(
                        PriceService.CacheAdviceInside.class,
                        TaggedCatalog.class,
                        OwnInterceptor.class)))
        .hasMessageContainingAll("TaggedCatalog.", "would ignore");
  }

  @Test
  @Tag(TestStore.SHARED)
  void anEvictionReachesACacheThatOnlyAnotherInstanceHasOpened() {
    catalog.save(1, new Item("acme", List.of()));
    try (var other =
        Apps.run(
            Apps.builder(PriceService.CacheAdviceInside.class, TaggedCatalog.class), NAMESPACE)) {
      other.getBean(TaggedCatalog.class).change("acme", () -> {});

      assertThat(other.getBean(LatchkeyCacheManager.class).getCacheNames()).isEmpty();
      assertThat(cache("items")).isEmpty();
    }
  }

  @Test
  @Tag(TestStore.SHARED)
  void anOutageFailsNoMethodAndTheEvictionIsMadeUpFor() {
    try (RedisServer redis = RedisServer.start();
        var cutOff =
            Apps.run(
                Apps.builder(PriceService.CacheAdviceInside.class, TaggedCatalog.class),
                "latchkey.store=" + redis.address())) {
      TaggedCatalog own = cutOff.getBean(TaggedCatalog.class);
      own.plain("k", () -> "old");
      own.plain("stays", () -> "cached");
      redis.cli("SAVE");
      redis.kill();

      own.change("old", () -> {});
      assertThat(own.changeMono(Mono.just("x")).block()).isEqualTo("x");
      assertThatThrownBy(() -> cutOff.getBean(LatchkeyCacheManager.class).evictByTag("y"))
          .isInstanceOf(StoreUnavailableException.class);

      redis.restart();
      eventually(() -> own.plain("stays", () -> null) != null);
      assertThat(own.plain("k", () -> "new")).isEqualTo("new");
    }
  }

  private static LockingCache<Object, Object> cache(String name) {
    return caches.getLockingCache(name, Object.class, Object.class);
  }
}
