package dev.latchkey.examples;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.PrivateCacheManager;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheManager;
import javax.cache.integration.CacheLoader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The samples of docs/loading.md and docs/refresh.md. */
class LoadingSamplesTest {
  private static final class Prices {
    long priceOf(String article) {
      return 100L * article.charAt(1);
    }

    Map<String, Long> pricesOf(Set<String> articles) {
      return articles.stream().collect(toMap(article -> article, this::priceOf));
    }

    CompletableFuture<Long> priceOfAsync(String article) {
      return CompletableFuture.supplyAsync(() -> priceOf(article));
    }
  }

  @AutoClose private final CacheManager manager = new PrivateCacheManager();
  private final Prices database = new Prices();
  private final LockingCache<String, Long> prices =
      LockingCache.of(manager.createCache("prices", new LatchkeyConfiguration<String, Long>()));

  @Test
  void loadersFillTheCache() {
    Long price = prices.get("pen", database::priceOf);
    Map<String, Long> some = prices.getAll(Set.of("pen", "ink"), database::pricesOf);
    CompletableFuture<Long> later = prices.getAsync("pad", database::priceOfAsync);

    assertThat(some).containsEntry("pen", price).hasSize(2);
    assertThat(later.join()).isEqualTo(database.priceOf("pad"));
    assertThat(prices.getAll(Set.of("pen", "ink", "pad"))).hasSize(3);
  }

  @Test
  void anOldEntryIsRefreshedInTheBackground() {
    var now = new AtomicReference<>(Instant.now());
    var queued = new ArrayDeque<Runnable>();
    Executor executor = queued::add;
    CacheLoader<String, Long> loader =
        new CacheLoader<>() {
          @Override
          public Long load(String article) {
            return database.priceOf(article);
          }

          @Override
          public Map<String, Long> loadAll(Iterable<? extends String> articles) {
            throw new UnsupportedOperationException();
          }
        };
    var configuration =
        new LatchkeyConfiguration<String, Long>()
            .setRefreshAfterWrite(Duration.ofMinutes(1))
            .setExpireAfterWrite(Duration.ofHours(1))
            .setReadThrough(true)
            .setCacheLoaderFactory(() -> loader)
            .setRefreshExecutor(executor);
    var refreshed = manager.createCache("refreshed", configuration.setClock(now::get));
    refreshed.put("pen", 1L);
    now.set(now.get().plusSeconds(60));

    assertThat(refreshed.get("pen")).isOne();
    queued.remove().run();
    assertThat(refreshed.get("pen")).isEqualTo(database.priceOf("pen"));
  }

  @Test
  void aTicketFillsTheCache() {
    LoadTicket<Long> ticket = prices.beginLoad("pen");
    long cents = database.priceOf("pen");
    boolean stored = ticket.complete(cents);

    assertThat(stored).isTrue();
    assertThat(prices.get("pen")).isEqualTo(cents);
  }
}
