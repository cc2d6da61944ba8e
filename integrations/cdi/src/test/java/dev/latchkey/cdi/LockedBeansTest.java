package dev.latchkey.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.HeldLock;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.CacheLock.IfLocked;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(StoreUnderTest.class)
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class LockedBeansTest {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final TransactionManager jta =
      com.arjuna.ats.jta.TransactionManager.transactionManager();

  private static SeContainer container;
  private static Orders orders;
  private static LockingCache<Object, Object> locks;

  @Parameter StoreUnderTest store;

  abstract static class Base {
    @CacheLock(cacheName = "work")
    Object inherited() {
      return HeldLock.current().key();
    }
  }

  @ApplicationScoped
  static class Orders extends Base implements Function<String, Object> {
    @CacheLock(cacheName = "work", maxWait = "5s")
    public long ship(@CacheKey long orderId, String address) {
      return HeldLock.current().fencingToken();
    }

    @Override
    @CacheLock(cacheName = "work")
    public Object apply(String key) {
      return HeldLock.current().key();
    }

    @CacheLock(cacheName = "work")
    Object ofAll(String a, int b) {
      return HeldLock.current().key();
    }

    @CacheLock(cacheName = "work", key = "'k'")
    <T> T plain(Callable<T> body) throws Exception {
      return body.call();
    }

    @CacheLock(cacheName = "work", key = "'k'", maxWait = "1m")
    <T> CompletionStage<T> stage(Supplier<CompletionStage<T>> body) {
      return body.get();
    }

    @CacheLock(cacheName = "work", key = "'k'", maxWait = "1m")
    <T> Uni<T> uni(Supplier<Uni<T>> body) {
      return body.get();
    }

    @CacheLock(cacheName = "work", key = "'k'", ifLocked = IfLocked.SKIP)
    Uni<String> skipping() {
      return Uni.createFrom().item("ran");
    }
  }

  static class Broken extends Base {
    @Override
    Object inherited() {
      return "unlocked";
    }

    @CacheLock(cacheName = "c")
    private void hidden() {}

    @CacheLock(cacheName = "c", key = "#id")
    void expression(long id) {}

    @CacheLock(cacheName = "c", lease = "soon")
    void badLease() {}

    @CacheLock(cacheName = "c")
    Multi<String> many() {
      return Multi.createFrom().empty();
    }

    @CacheLock(cacheName = "c")
    @CacheRemove(cacheName = "c")
    void removing(long id) {}
  }

  static class Mistyped {
    @Inject
    @NamedCache("accounts")
    LockingCache<String, Long> accounts;

    @CacheLock(cacheName = "accounts")
    void debit(long id) {}
  }

  @BeforeParameterizedClassInvocation
  static void start(StoreUnderTest store) {
    container = store.start(Orders.class, JtaTest.RegistryBean.class);
    orders = container.select(Orders.class).get();
    locks = LockingCache.of(Containers.cache(container, "work"));
  }

  @AfterEach
  void nothingStaysLocked() {
    assertThat(locks.locks(9)).isEmpty();
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    if (container != null && container.isRunning()) {
      container.close();
    }
  }

  @Test
  void theKeyIsAConstantOrTheParametersOrTheMethodsName() throws Exception {
    Function<String, Object> throughItsBridge = orders;

    assertThat(orders.ship(7, "here")).isLessThan(orders.ship(7, "there"));
    assertThat(throughItsBridge.apply("a")).isEqualTo("a");
    assertThat(orders.ofAll("a", 1)).isEqualTo(ParameterKey.of("a", 1));
    assertThat(orders.plain(() -> HeldLock.current().key())).isEqualTo("k");
    assertThat(orders.inherited()).isEqualTo(Orders.class.getName() + ".inherited");
  }

  @Test
  void aTakenLockIsThrownOrSkipped() {
    try (var unused = locks.tryLock("k", LONG)) {
      assertThatThrownBy(() -> orders.plain(() -> "ran")).isInstanceOf(EntryLockedException.class);
      assertThat(orders.skipping().await().atMost(LONG)).isNull();
    }
  }

  @Test
  void aJtaTransactionKeepsTheLockAndCannotCommitWithoutIt() throws Exception {
    jta.begin();
    long token = orders.ship(7, "here");
    assertThat(orders.ship(7, "there")).isEqualTo(token);
    assertThat(locks.locks(9)).hasSize(1);
    jta.commit();
    assertThat(locks.locks(9)).isEmpty();

    jta.begin();
    locks.breakLock(7L, orders.ship(7, "here"));
    assertThatThrownBy(jta::commit)
        .isInstanceOf(RollbackException.class)
        .hasCauseInstanceOf(LockLostException.class);
  }

  @Test
  void aStageHoldsTheLockAndTheNextCallerDoesNotBlock() throws Exception {
    var work = new CompletableFuture<String>();
    CompletionStage<String> first = orders.stage(() -> work);
    CompletionStage<Boolean> second = orders.stage(() -> completedFuture(work.isDone()));

    work.complete("done");

    assertThat(first.toCompletableFuture().get(60, SECONDS)).isEqualTo("done");
    assertThat(second.toCompletableFuture().get(60, SECONDS)).isTrue();
  }

  @Test
  void eachSubscriptionTakesTheLockAndItsLaterStagesShareIt() {
    Uni<Long> token = orders.uni(() -> Uni.createFrom().item(HeldLock.current().fencingToken()));
    assertThat(locks.locks(9)).isEmpty();
    assertThat(token.await().atMost(LONG)).isLessThan(token.await().atMost(LONG));

    Uni<String> later =
        Uni.createFrom()
            .item(1)
            .onItem()
            .delayIt()
            .by(Duration.ofMillis(1))
            .chain(orders::skipping);
    assertThat(orders.uni(() -> later).await().atMost(LONG)).isEqualTo("ran");
  }

  @Test
  void theSubscribersContextPassesBothWays() {
    Context context = Context.of("in", "question");

    Uni<String> answer =
        orders.uni(
            () ->
                Uni.createFrom()
                    .context(
                        own -> Uni.createFrom().item(own.put("out", "answer").<String>get("in"))));

    assertThat(answer.awaitUsing(context).atMost(LONG)).isEqualTo("question");
    assertThat(context.keys()).containsExactlyInAnyOrder("in", "out");
  }

  @Test
  void cancellingStopsTheWorkAndReleasesTheLock() throws Exception {
    var subscribed = new CompletableFuture<Boolean>();
    var cancelled = new AtomicBoolean();
    Cancellable holder =
        orders
            .uni(
                () ->
                    Uni.createFrom()
                        .nothing()
                        .onSubscription()
                        .invoke(() -> subscribed.complete(true))
                        .onCancellation()
                        .invoke(() -> cancelled.set(true)))
            .subscribe()
            .with(item -> {});
    subscribed.get(60, SECONDS);

    holder.cancel();

    assertThat(orders.uni(() -> Uni.createFrom().item(cancelled.get())).await().atMost(LONG))
        .isTrue();
  }

  @Test
  void mistakesFailTheDeployment() {
    assumeTrue(store == StoreUnderTest.HEAP);

    assertThatThrownBy(() -> Containers.start(Broken.class))
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "Base.inherited(): @CacheLock is not inherited",
            "Broken.hidden(): CDI cannot intercept a private method",
            "Broken.expression(long): CDI has no expressions",
            "Broken.badLease(): @CacheLock cannot have lease",
            "Broken.many(): @CacheLock cannot follow a publisher",
            "Broken.removing(long): its lock would refuse");
    assertThatThrownBy(() -> Containers.start(Mistyped.class))
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll("Mistyped.debit(long)", "keys of java.lang.String");
  }
}
