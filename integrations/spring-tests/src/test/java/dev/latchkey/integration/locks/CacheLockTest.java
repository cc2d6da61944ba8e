package dev.latchkey.integration.locks;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.eventually;
import static dev.latchkey.integration.Threads.together;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.reactive.TransactionSynchronizationManager.forCurrentTransaction;

import dev.latchkey.HeldLock;
import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.spring.ResourcelessManager;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.CacheLock.IfLocked;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import javax.cache.annotation.CacheKey;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class CacheLockTest {
  private static final Duration LONG = Duration.ofMinutes(5);

  private static ConfigurableApplicationContext context;
  private static Orders orders;
  private static LockingCache<Object, Object> locks;
  private static JdbcTemplate database;
  private static TransactionTemplate transactions;

  /** With the advice for transactions far out, where the lock's has to follow it. */
  @LockingApplication
  @EnableCaching
  @EnableAsync
  @EnableTransactionManagement(order = -1000)
  static class Application {
    private final DriverManagerDataSource source =
        new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");

    @Bean
    JdbcTemplate database() {
      return new JdbcTemplate(source);
    }

    @Bean
    @Primary
    JdbcTransactionManager jdbc() {
      return new JdbcTransactionManager(source);
    }

    @Bean
    ResourcelessManager reactive() {
      return new ResourcelessManager();
    }

    @Bean
    TransactionalOperator operator(ResourcelessManager manager) {
      return TransactionalOperator.create(manager);
    }
  }

  /** Its advice fails unless it finds its invocation on the thread. */
  @Aspect
  static class Audit {
    @Before("execution(* dev.latchkey.integration.locks.CacheLockTest.Orders.mono(..))")
    void note() {}
  }

  record Order(long id, String address) {}

  interface Shipping {
    @CacheLock(cacheName = "work", key = "'shipment-' + #asDeclared")
    Object onInterface(long asDeclared);
  }

  static class Orders implements Shipping {
    static final List<Long> TOKENS = new ArrayList<>();

    private static void dispatch(Order unused, long token) {
      TOKENS.add(token);
    }

    @CacheLock(cacheName = "work", key = "#order.id", maxWait = "5s")
    @Transactional
    public void ship(Order order) {
      dispatch(order, HeldLock.current().fencingToken());
    }

    @Override
    public Object onInterface(long renamed) {
      return HeldLock.current().key();
    }

    @CacheLock(cacheName = "${test.cache:work}")
    Object ofAll(String a, int b) {
      return HeldLock.current().key();
    }

    @CacheLock(
        cacheName = "work",
        key = "methodName + @environment.getProperty('nothing', '-') + #p0")
    Object ofRootAndBeans(int number) {
      return HeldLock.current().key();
    }

    @CacheLock(cacheName = "work")
    Object ofNone() {
      return HeldLock.current().key();
    }

    @CacheLock(cacheName = "work")
    <T> T plain(@CacheKey String key, Callable<T> body) throws Exception {
      return body.call();
    }

    @CacheLock(cacheName = "work", maxWait = "1m")
    @Transactional
    <T> T transactional(@CacheKey String key, Supplier<T> body) {
      return body.get();
    }

    @CacheLock(cacheName = "work", key = "#key", maxWait = "1m")
    @Cacheable(cacheNames = "receipts", key = "#key")
    int idempotent(String key, AtomicInteger runs) {
      return runs.incrementAndGet();
    }

    @CacheLock(cacheName = "work", key = "#key", maxWait = "1m")
    <T> CompletableFuture<T> future(String key, Supplier<CompletableFuture<T>> body) {
      return body.get();
    }

    @Async
    @CacheLock(cacheName = "work", maxWait = "1m")
    CompletableFuture<String> threadOfAsync(String key) {
      return completedFuture(Thread.currentThread().getName());
    }

    @CacheLock(cacheName = "work", key = "#key", maxWait = "1m", lease = "${test.lease:10s}")
    <T> Mono<T> mono(String key, Supplier<Mono<T>> body) {
      return body.get();
    }

    @CacheLock(cacheName = "work", key = "#key", ifLocked = IfLocked.SKIP)
    <T> Flux<T> flux(String key, Supplier<Flux<T>> body) {
      return body.get();
    }

    @CacheLock(cacheName = "work", key = "#key", holdAtLeast = "1h")
    void hourly(String key) {}

    @CacheLock(cacheName = "work", key = "#key", holdAtLeast = "50ms")
    void brief(String key) {}

    @CacheLock(cacheName = "work", key = "#key")
    @Transactional("reactive")
    <T> Mono<T> transactionalMono(String key, Mono<T> work) {
      return work;
    }

    @Transactional("reactive")
    <T> Mono<T> inReactiveTransaction(Mono<T> work) {
      return work;
    }
  }

  @BeforeAll
  static void start() {
    context = Apps.run(Apps.builder(Application.class, Audit.class, Orders.class));
    orders = context.getBean(Orders.class);
    locks =
        context
            .getBean(LatchkeyCacheManager.class)
            .getLockingCache("work", Object.class, Object.class);
    database = context.getBean(JdbcTemplate.class);
    transactions = new TransactionTemplate(context.getBean(JdbcTransactionManager.class));
    database.execute("create table stock as select 0 amount");
  }

  @AfterEach
  void nothingStaysLocked() {
    try {
      assertThat(locks.locks(9)).isEmpty();
    } finally {
      locks.clear();
      database.update("update stock set amount = 0");
    }
  }

  @AfterAll
  static void stop() {
    database.execute("shutdown");
    context.close();
  }

  @Test
  void theKeyIsAnExpressionOrTheParametersOrTheMethodsName() throws Exception {
    orders.ship(new Order(7, "here"));
    orders.ship(new Order(7, "there"));
    assertThat(Orders.TOKENS.get(0)).isLessThan(Orders.TOKENS.get(1));
    assertThat(orders.onInterface(7)).isEqualTo("shipment-7");
    assertThat(orders.ofRootAndBeans(7)).isEqualTo("ofRootAndBeans-7");
    assertThat(orders.ofAll("a", 1)).isEqualTo(new SimpleKey("a", 1));
    assertThat(orders.plain("k", () -> HeldLock.current().key())).isEqualTo("k");
    assertThat(orders.ofNone()).isEqualTo(Orders.class.getName() + ".ofNone");
  }

  @Test
  void aCheckedExceptionPassesAndARefusalNamesTheMethod() {
    assertThatThrownBy(
            () ->
                orders.plain(
                    "k",
                    () -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    try (var held = locks.tryLock("k", LONG)) {
      assertThatThrownBy(() -> orders.plain(held.key().toString(), () -> "ran"))
          .isInstanceOf(EntryLockedException.class)
          .hasMessageContaining("Orders.plain(");
    }
  }

  @Test
  void theLockSurroundsTheTransaction() {
    var lockedAtTheEnd = new AtomicBoolean();
    orders.transactional(
        "k",
        () -> {
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                  lockedAtTheEnd.set(isLocked());
                }
              });
          return null;
        });

    assertThat(lockedAtTheEnd).isTrue();
  }

  @Test
  void noUpdateIsLostAlsoInsideATransactionThatBeganEarlier() {
    together(
        4,
        () -> {
          for (int i = 0; i < 10; i++) {
            orders.transactional("k", CacheLockTest::increment);
            transactions.execute(
                status ->
                    orders.transactional("k", CacheLockTest::increment)
                        + orders.transactional("k", CacheLockTest::increment));
          }
          return null;
        });

    assertThat(amount()).isEqualTo(120);
  }

  @Test
  void anEarlierTransactionKeepsTheLockUntilItRollsBack() {
    transactions.executeWithoutResult(
        status -> {
          orders.transactional("k", CacheLockTest::increment);
          assertThat(isLocked()).isTrue();
          status.setRollbackOnly();
        });
  }

  @Test
  void aTransactionWhoseLockWasLostRollsBack() {
    assertThatThrownBy(() -> orders.transactional("k", () -> increment() + loseLock()))
        .isInstanceOf(LockLostException.class);
    assertThatThrownBy(
            () ->
                transactions.execute(
                    status -> orders.transactional("k", CacheLockTest::increment) + loseLock()))
        .isInstanceOf(LockLostException.class);

    assertThat(amount()).isZero();
  }

  @Test
  void theLockSurroundsTheCachingOfTheResult() {
    var runs = new AtomicInteger();

    assertThat(together(6, () -> orders.idempotent("k", runs))).containsOnly(1);
  }

  @Test
  void aFutureHoldsTheLockAndTheNextCallerDoesNotBlock() {
    var work = new CompletableFuture<String>();
    CompletableFuture<String> first = orders.future("k", () -> work);
    eventually(CacheLockTest::isLocked);
    CompletableFuture<Boolean> second = orders.future("k", () -> completedFuture(work.isDone()));

    work.complete("done");

    assertThat(await(first)).isEqualTo("done");
    assertThat(await(second)).isTrue();
  }

  @Test
  void aMethodStaysOnItsExecutorOrInItsTransaction() {
    assertThat(await(orders.threadOfAsync("k"))).doesNotStartWith("latchkey-");
    transactions.executeWithoutResult(
        status -> {
          assertThat(await(orders.future("k", () -> completedFuture(Thread.currentThread()))))
              .isSameAs(Thread.currentThread());
          assertThat(orders.mono("m", () -> Mono.just(Thread.currentThread())).block(LONG))
              .isSameAs(Thread.currentThread());
          assertThat(locks.locks(9)).hasSize(2);
        });
  }

  @Test
  void eachSubscriptionTakesTheLockAnew() {
    Mono<Long> token =
        orders.mono(
            "k",
            () ->
                Mono.just(HeldLock.current().fencingToken())
                    .delayElement(Duration.ofMillis(5))
                    .filter(any -> isLocked()));
    assertThat(isLocked()).isFalse();

    assertThat(token.repeat(2).collectList().block(LONG)).hasSize(3).doesNotHaveDuplicates();
    assertThatThrownBy(
            () -> orders.mono("k", () -> Mono.error(new ArithmeticException())).block(LONG))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void aLaterStageSharesTheLockAndAStrangerIsSkipped() {
    Mono<List<Integer>> nested =
        Mono.delay(Duration.ofMillis(1))
            .flatMap(later -> orders.flux("k", () -> Flux.just(1, 2)).collectList());

    assertThat(orders.mono("k", () -> nested).block(LONG)).containsExactly(1, 2);
    try (var unused = locks.tryLock("k", LONG)) {
      assertThat(nested.block(LONG)).isEmpty();
    }
  }

  @Test
  void cancellingReleasesTheLockAndTheOneThatWasWaitedFor() {
    var started = new AtomicBoolean();
    Disposable holder = orders.mono("k", Mono::never).subscribe();
    eventually(CacheLockTest::isLocked);

    orders.mono("k", () -> Mono.just(started.getAndSet(true))).subscribe().dispose();
    holder.dispose();

    assertThat(orders.mono("k", () -> Mono.just(started.get())).block(LONG)).isFalse();
  }

  @Test
  void aLostLockCancelsThePublisher() {
    var subscribed = new CompletableFuture<HeldLock>();
    var cancelled = new CompletableFuture<Boolean>();
    CompletableFuture<Object> result =
        orders
            .mono(
                "k",
                () -> {
                  HeldLock lock = HeldLock.current();
                  return Mono.never()
                      .doOnRequest(any -> subscribed.complete(lock))
                      .doOnCancel(() -> cancelled.complete(true));
                })
            .toFuture();

    locks.breakLock("k", await(subscribed).fencingToken());

    assertThatThrownBy(() -> await(result)).hasCauseInstanceOf(LockLostException.class);
    assertThat(await(cancelled)).isTrue();
  }

  @Test
  void aReactiveTransactionKeepsTheLockAndCannotCommitWithoutIt() {
    Mono<String> locked = orders.mono("k", () -> Mono.just("ran"));

    assertThat(orders.inReactiveTransaction(locked.then(locked).map(ran -> isLocked())).block(LONG))
        .isTrue();
    assertThat(isLocked()).isFalse();
    assertThatThrownBy(
            () -> orders.inReactiveTransaction(locked.map(ran -> loseLock())).block(LONG))
        .hasStackTraceContaining("LockLostException");
  }

  @Test
  void aReactiveTransactionThatBeginsInsideCannotCommitWithoutTheLock() {
    var outcomes = new CopyOnWriteArrayList<Integer>();
    Mono<Integer> work =
        onCompletion(status -> Mono.fromRunnable(() -> outcomes.add(status)))
            .then(Mono.fromSupplier(CacheLockTest::loseLock));
    Mono<Long> later = Mono.delay(Duration.ofMillis(1));
    var operator = context.getBean(TransactionalOperator.class);

    for (Mono<Integer> locked :
        List.of(
            orders.transactionalMono("k", work),
            orders.mono("k", () -> later.then(orders.inReactiveTransaction(work))),
            orders.mono("k", () -> later.then(operator.transactional(work))))) {
      assertThatThrownBy(() -> locked.block(LONG)).hasStackTraceContaining("LockLostException");
    }

    eventually(() -> outcomes.size() == 3);
    assertThat(outcomes).containsOnly(TransactionSynchronization.STATUS_ROLLED_BACK);
  }

  @Test
  void cancellingDuringACommitLeavesTheLockUntilThatEnds() {
    var committing = new CompletableFuture<Boolean>();
    var committed = new CompletableFuture<Void>();
    var slowCommit =
        new org.springframework.transaction.reactive.TransactionSynchronization() {
          @Override
          public Mono<Void> beforeCompletion() {
            committing.complete(true);
            return Mono.fromFuture(committed);
          }
        };
    Disposable call = orders.transactionalMono("k", register(slowCommit)).subscribe();
    await(committing);

    call.dispose();

    try {
      assertThatThrownBy(() -> locks.lock("k", LONG, Duration.ofMillis(50)))
          .isInstanceOf(EntryLockedException.class);
    } finally {
      committed.complete(null);
    }
    eventually(() -> !isLocked());
  }

  @Test
  void aLockThatIsHeldForAMinimumTimeDoesNotCountAsLapsed() throws Exception {
    var figures = locks.unwrap(LatchkeyCacheMXBean.class);
    long before = figures.getLocksLapsed();

    orders.brief("k");
    locks.lock("k", LONG, LONG).close();

    assertThat(figures.getLocksLapsed()).isEqualTo(before);
  }

  @Test
  void aMethodThatSharesALockStillHoldsItForItsMinimumTime() throws Exception {
    orders.plain("k", Executors.callable(() -> orders.hourly("k")));

    assertThat(locks.locks(9))
        .singleElement()
        .matches(lock -> lock.remainingLease().toMinutes() >= 58);
    locks.clear();
  }

  private static Mono<Void> onCompletion(IntFunction<Mono<Void>> action) {
    return register(
        new org.springframework.transaction.reactive.TransactionSynchronization() {
          @Override
          public Mono<Void> afterCompletion(int status) {
            return action.apply(status);
          }
        });
  }

  private static Mono<Void> register(
      org.springframework.transaction.reactive.TransactionSynchronization callbacks) {
    return forCurrentTransaction()
        .doOnNext(spring -> spring.registerSynchronization(callbacks))
        .then();
  }

  private static int increment() {
    return database.update("update stock set amount = ?", amount() + 1);
  }

  private static int amount() {
    return database.queryForObject("select amount from stock", Integer.class);
  }

  private static boolean isLocked() {
    return !locks.locks(1).isEmpty();
  }

  private static int loseLock() {
    locks.clear();
    return 0;
  }
}
