package dev.latchkey.internal.methodlock;

import static dev.latchkey.support.Fixtures.eventually;
import static dev.latchkey.support.Fixtures.inParallel;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.CacheStore;
import dev.latchkey.HeldLock;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.methodlock.LockScope.Body;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.CacheLock.IfLocked;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import dev.latchkey.support.Warnings;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The rules that hold in every framework. */
class MethodLockTest {
  private static final Duration LONG = Duration.ofDays(1);

  private final MovedClock clock = new MovedClock();
  @AutoClose private final Warnings warnings = new Warnings();
  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final LockingCache<Object, Object> cache = create("c");

  interface Methods {
    @CacheLock(cacheName = "c", lease = "1h")
    Object once(String key);

    @CacheLock(cacheName = "c", maxWait = "1m")
    Object patient(String key);

    @CacheLock(cacheName = "c", maxWait = "20ms")
    Object hasty(String key);

    @CacheLock(cacheName = "c", ifLocked = IfLocked.SKIP)
    Optional<String> skipping(String key);

    @CacheLock(cacheName = "c", ifLocked = IfLocked.SKIP)
    CompletableFuture<Optional<String>> skippingLater(String key);

    @CacheLock(cacheName = "c", holdAtLeast = "10m")
    void job();

    @CacheLock(
        cacheName = " ",
        lease = "0s",
        maxWait = "5",
        holdAtLeast = "-1s",
        ifLocked = IfLocked.SKIP)
    int wrong();

    @CacheLock(cacheName = "c")
    Future<String> unfollowed();
  }

  @Test
  void theMethodRunsUnderTheLockAndKnowsItsToken() {
    Object token =
        run(
            "once",
            "k",
            () -> {
              assertThat(cache.locks(9))
                  .extracting(LockInfo::fencingToken)
                  .containsExactly(HeldLock.current().fencingToken());
              return HeldLock.current().fencingToken();
            });

    assertThat(cache.locks(9)).isEmpty();
    assertThat((long) run("once", "k", () -> HeldLock.current().fencingToken()))
        .isGreaterThan((long) token);
    assertThatThrownBy(HeldLock::current).hasMessageContaining("not in a @CacheLock method");
  }

  @Test
  void theLockOutlastsItsLeaseWhileTheMethodRuns() {
    Object result =
        run(
            "once",
            "k",
            () -> {
              for (int step = 0; step < 3; step++) {
                clock.advance(Duration.ofMinutes(30));
                eventually(
                    "a renewal", () -> cache.locks(1).get(0).remainingLease().toMinutes() > 50);
              }
              return "done";
            });

    assertThat(result).isEqualTo("done");
  }

  @Test
  void aTakenLockIsThrownOrSkipped() {
    cache.tryLock("k", LONG);

    assertThatThrownBy(() -> run("hasty", "k", () -> "ran"))
        .isInstanceOf(EntryLockedException.class)
        .hasMessageContainingAll("Methods.hasty(", "20 ms");
    assertThat(run("skipping", "k", () -> Optional.of("ran"))).isEqualTo(Optional.empty());
    assertThat(await(runAsync("skippingLater", "k", () -> completedFuture("ran"))))
        .isEqualTo(Optional.empty());
  }

  @Test
  void aRefusalThatTheMethodItselfMeetsIsNotSkipped() {
    cache.tryLock("other", LONG);

    assertThatThrownBy(() -> run("skipping", "k", () -> run("once", "other", () -> "ran")))
        .isInstanceOf(EntryLockedException.class);
    assertThat(cache.locks(9)).extracting(LockInfo::key).containsExactly("other");
  }

  @Test
  void aNestedCallSharesTheLockAndAnotherThreadDoesNot() {
    run(
        "once",
        "k",
        () -> {
          long token = HeldLock.current().fencingToken();
          assertThat(run("hasty", "k", () -> HeldLock.current().fencingToken())).isEqualTo(token);
          assertThat(run("once", "other", () -> HeldLock.current().key())).isEqualTo("other");
          assertThat(HeldLock.current().key()).isEqualTo("k");
          inParallel(
              1,
              thread -> assertThat(run("skipping", "k", () -> "ran")).isEqualTo(Optional.empty()));
          return null;
        });

    assertThat(cache.locks(9)).isEmpty();
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // The outer method returns it.
  void aNestedFutureKeepsTheLockAfterTheOuterMethodHasReturned() {
    var work = new CompletableFuture<String>();
    var nested = (CompletableFuture<?>) run("once", "k", () -> runAsync("once", "k", () -> work));

    assertThatThrownBy(() -> run("once", "k", () -> "ran"))
        .isInstanceOf(EntryLockedException.class);
    work.complete("done");
    assertThat(await(nested)).isEqualTo("done");
    assertThat(cache.locks(9)).isEmpty();
  }

  @Test
  void aLostLockReplacesTheResultAndIsSuppressedByAFailure() {
    assertThatThrownBy(() -> run("once", "k", this::loseLock))
        .isInstanceOf(LockLostException.class)
        .hasMessageContaining("Methods.once(");
    assertThatThrownBy(() -> run("job", "k", this::loseLock)).isInstanceOf(LockLostException.class);
    assertThatThrownBy(() -> await(runAsync("once", "k", () -> completedFuture(loseLock()))))
        .hasCauseInstanceOf(LockLostException.class);

    Throwable thrown =
        catchThrowable(
            () ->
                run(
                    "once",
                    "k",
                    () -> {
                      loseLock();
                      throw new ArithmeticException();
                    }));
    assertThat(thrown).isInstanceOf(ArithmeticException.class);
    assertThat(thrown.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
  }

  @Test
  void theMethodMayEndItsLockWithAWrite() {
    run("once", "k", () -> cache.putAndUnlock("k", "written", HeldLock.current().handle()));

    assertThat(cache.get("k")).isEqualTo("written");
  }

  @Test
  void aKeyThatTheMethodChangesIsStillUnlocked() {
    List<String> key = new ArrayList<>(List.of("a"));

    run("once", key, () -> key.add("b"));

    assertThat(cache.locks(9)).isEmpty();
  }

  @Test
  void aKeyThatCouldExcludeNobodyIsRefused() {
    assertThatThrownBy(() -> run("once", null, () -> "ran"))
        .hasMessageContainingAll("Methods.once(", "null");
    assertThatThrownBy(() -> run("once", new int[] {1}, () -> "ran"))
        .hasMessageContaining("equals");
  }

  @Test
  void aShortJobLeavesItsLockForTheTimeThatItAsked() {
    run("job", "k", () -> "ran");

    clock.advance(Duration.ofMinutes(5));
    assertThatThrownBy(() -> run("job", "k", () -> "ran")).isInstanceOf(EntryLockedException.class);
    clock.advance(Duration.ofMinutes(6));
    assertThat(run("job", "k", () -> "ran")).isEqualTo("ran");
  }

  /** As a long Flux does that calls a method with the same lock for each of its values. */
  @Test
  void aShareThatStopsWatchingLeavesNothingOnTheLock() {
    LockShare share = lockOf("once").take("k", caller()).join().orElseThrow();
    CompletableFuture<Boolean> watching = share.whenLost();
    int before = share.lock.alive.getNumberOfDependents();

    for (int i = 0; i < 100; i++) {
      share.whenLost().cancel(/* mayInterruptIfRunning= */ false);
    }

    assertThat(share.lock.alive.getNumberOfDependents()).isEqualTo(before);
    loseLock();
    assertThat(await(watching)).isEqualTo(true);
  }

  @Test
  void aTransactionKeepsTheLockAndCannotCommitWithoutIt() {
    var transaction = new TransactionLocks();
    Body<Object, RuntimeException> token = () -> HeldLock.current().fencingToken();
    Object first = lockOf("once").run("k", transaction, token);
    assertThat(lockOf("once").run("k", transaction, token)).isEqualTo(first);
    transaction.confirm();
    assertThat(cache.locks(9)).hasSize(1);
    transaction.end();
    assertThat(cache.locks(9)).isEmpty();

    var unlucky = new TransactionLocks();
    lockOf("once").run("k", unlucky, token);
    loseLock();
    assertThatThrownBy(unlucky::confirm).isInstanceOf(LockLostException.class);
  }

  @Test
  void manyFuturesWaitInOrderWithoutAThreadEach() {
    MethodLock lock = lockOf("patient");
    LockedEntry<?, ?> held = cache.tryLock("k", LONG);
    List<Integer> order = new CopyOnWriteArrayList<>();
    int threadsBefore = Thread.activeCount();

    List<CompletableFuture<Object>> calls =
        IntStream.range(0, 300)
            .mapToObj(i -> lock.runAsync("k", caller(), () -> completedFuture(order.add(i))))
            .toList();

    assertThat(Thread.activeCount() - threadsBefore).isLessThan(50);
    assertThat(order).isEmpty();
    held.close();
    calls.forEach(MethodLockTest::await);
    assertThat(order).hasSize(300).isSorted();
  }

  @Test
  void everyWaitingFutureIsRefusedInTheEnd() {
    MethodLock lock = lockOf("hasty");
    cache.tryLock("k", LONG);

    var calls =
        Stream.generate(() -> lock.runAsync("k", caller(), () -> completedFuture("ran")))
            .limit(5)
            .toList();

    calls.forEach(
        call ->
            assertThatThrownBy(() -> await(call)).hasCauseInstanceOf(EntryLockedException.class));
  }

  @Test
  void cancellingKeepsAMethodFromStartingButNotItsLockFromWorkThatGoesOn() {
    var work = new CompletableFuture<String>();
    var started = new AtomicBoolean();
    MethodLock lock = lockOf("patient");
    lock.runAsync("k", caller(), () -> work).cancel(true);
    lock.runAsync("k", caller(), () -> completedFuture(started.getAndSet(true))).cancel(true);
    assertThat(cache.locks(9)).hasSize(1);

    work.complete("done");

    assertThat(await(lock.runAsync("k", caller(), () -> completedFuture(started.get()))))
        .isEqualTo(false);
  }

  @Test
  void aMethodThatThrowsInPlaceOfItsFutureIsUnlocked() {
    assertThatThrownBy(
            () ->
                runAsync(
                    "once",
                    "k",
                    () -> {
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);

    assertThat(cache.locks(9)).isEmpty();
  }

  @Test
  void eachMistakeIsNamed() {
    assertThat(String.join("\n", read("wrong").faults()))
        .contains(
            "cacheName = ",
            "lease = \"0s\"",
            "maxWait = \"5\"",
            "holdAtLeast = \"-1s\"",
            "no int to return");
    assertThat(read("unfollowed").faults())
        .singleElement()
        .asString()
        .contains("cannot follow a Future");

    Cache<Object, Object> ofNumbers =
        manager.getCache(
            manager
                .createCache(
                    "numbers",
                    new MutableConfiguration<Long, Long>().setTypes(Long.class, Long.class))
                .getName());
    assertThatThrownBy(() -> new MethodLock(read("once"), () -> ofNumbers, List.class))
        .hasMessageContainingAll("Methods.once(", "String", "Long");
  }

  @Test
  void locksOnTheHeapAreWarnedOfOnceUnlessTheCacheAsksForIt() {
    lockOf("once");
    lockOf("patient");
    LocalLocks.warnOnce(
        manager.createCache("local", new LatchkeyConfiguration<>().setStore(CacheStore.HEAP)),
        "a test");

    assertThat(warnings.messages())
        .singleElement()
        .asString()
        .contains("cache 'c'", "only this JVM");
  }

  private LockingCache<Object, Object> create(String name) {
    return LockingCache.of(
        manager.createCache(name, new LatchkeyConfiguration<>().setClock(clock)));
  }

  private Object loseLock() {
    cache.clear();
    return "lost";
  }

  private Object run(String method, Object key, Body<Object, RuntimeException> body) {
    return lockOf(method).run(key, null, body);
  }

  private CompletableFuture<Object> runAsync(
      String method, Object key, Body<CompletionStage<?>, RuntimeException> body) {
    return lockOf(method).runAsync(key, caller(), body);
  }

  private MethodLock lockOf(String method) {
    return new MethodLock(read(method), () -> cache, List.class);
  }

  private static LockCaller caller() {
    return new LockCaller(LockScope.current(), null, /* waits= */ false, Runnable::run);
  }

  private static Object await(CompletableFuture<?> future) {
    return future.orTimeout(60, SECONDS).join();
  }

  private static LockedMethod read(String name) {
    Method method =
        Stream.of(Methods.class.getMethods())
            .filter(m -> m.getName().equals(name))
            .findAny()
            .orElseThrow();
    return new LockedMethod(
        Methods.class,
        method,
        method.getAnnotation(CacheLock.class),
        position -> false,
        UnaryOperator.identity());
  }
}
