package dev.latchkey.integration.spring;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.integration.Apps;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Transactions that live in a subscriber's context. */
class ReactiveTransactionsTest {
  private static ConfigurableApplicationContext context;
  private static Catalog catalog;
  private static TransactionalOperator operator;

  @BeforeAll
  static void startApplication() {
    context =
        Apps.run(
            Apps.builder(
                PriceService.CacheAdviceInside.class, Catalog.class, ResourcelessManager.class));
    catalog = context.getBean(Catalog.class);
    operator = TransactionalOperator.create(context.getBean(ResourcelessManager.class));
  }

  @BeforeEach
  void empty() {
    catalog.evictAll();
  }

  @AfterAll
  static void stop() {
    context.close();
  }

  @Test
  void anEvictionIsTheTransactionsOwnUntilItCommits() {
    catalog.put("key", "old");
    Mono<List<String>> work =
        catalog
            .evictMono("key", Mono.empty())
            .then(read("new"))
            .map(own -> List.of(own, othersSee("unused")));
    assertThat(await(operator.transactional(work).toFuture())).containsExactly("new", "old");
    assertThat(othersSee("new")).isEqualTo("new");
  }

  @Test
  void aLoadIsCachedAtTheCommitAndNotAfterARollback() {
    Mono<String> failing = read("uncommitted").then(Mono.error(new IllegalStateException("no")));
    assertThatThrownBy(() -> await(operator.transactional(failing).toFuture()))
        .hasRootCauseMessage("no");
    assertThat(await(operator.transactional(read("committed")).toFuture())).isEqualTo("committed");
    assertThat(othersSee("unused")).isEqualTo("committed");
  }

  @Test
  void callsOutsideATransactionAreCachedAtOnce() {
    assertThat(await(read("first").toFuture())).isEqualTo("first");
    assertThat(await(catalog.syncMono("key", () -> Mono.just("unused")).toFuture()))
        .isEqualTo("first");
    assertThat(await(catalog.flux("many", () -> Flux.just(1, 2)).collectList().toFuture()))
        .containsExactly(1, 2);
    assertThat(catalog.<List<Integer>>plain("many", List::of)).containsExactly(1, 2);
  }

  private static Mono<String> read(String ifMissing) {
    return catalog.mono("key", () -> Mono.just(ifMissing));
  }

  private static String othersSee(String ifMissing) {
    return await(start(() -> catalog.plain("key", () -> ifMissing)));
  }
}
