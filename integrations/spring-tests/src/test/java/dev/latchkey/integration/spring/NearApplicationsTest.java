package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.cache.Cache;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Two applications that keep their annotated methods' results near. */
@Tag(TestStore.SHARED)
class NearApplicationsTest {
  private final String[] settings = {
    "latchkey.cache.catalog.near-cache=true",
    "latchkey.near-cache-lease=1s",
    TestStore.newNamespace()
  };

  @Test
  void everyKindOfMethodHasNearHitsAndFollowsTheOtherApplication() {
    try (var first = Apps.withStarter(Catalog.class, settings);
        var second = Apps.withStarter(Catalog.class, settings)) {
      Catalog writer = first.getBean(Catalog.class);
      var cache = second.getBean(LatchkeyCacheManager.class).getCache(Catalog.CACHE);
      LatchkeyCacheMXBean figures =
          ((Cache<?, ?>) cache.getNativeCache()).unwrap(LatchkeyCacheMXBean.class);

      readsOf(second.getBean(Catalog.class))
          .forEach(
              (kind, read) -> {
                writer.evictAll();
                assertThat(read.apply("first")).as(kind).isEqualTo("first");
                keepNear(read, figures);
                writer.put("k", "put");
                assertThat(read.apply("unused")).as(kind).isEqualTo("put");
                keepNear(read, figures);
                writer.evict("k");
                assertThat(read.apply("loaded")).as(kind).isEqualTo("loaded");
                keepNear(read, figures);
              });
    }
  }

  /** Each takes what its method is to return if it runs. */
  private static Map<String, UnaryOperator<String>> readsOf(Catalog catalog) {
    Map<String, UnaryOperator<String>> reads = new LinkedHashMap<>();
    reads.put("plain", result -> catalog.plain("k", () -> result));
    reads.put("sync", result -> catalog.sync("k", () -> result));
    reads.put("future", result -> catalog.future("k", () -> completedFuture(result)).join());
    reads.put("syncMono", result -> catalog.syncMono("k", () -> Mono.just(result)).block());
    return reads;
  }

  private static void keepNear(UnaryOperator<String> read, LatchkeyCacheMXBean figures) {
    long before = figures.getNearHits();
    eventually(() -> !read.apply("unused").equals("unused") && figures.getNearHits() > before);
  }
}
