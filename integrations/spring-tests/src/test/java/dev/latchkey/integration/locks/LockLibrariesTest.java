package dev.latchkey.integration.locks;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.eventually;
import static dev.latchkey.integration.Threads.start;
import static dev.latchkey.integration.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.LockLibrariesFilter;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import dev.latchkey.spring.LatchkeyLockRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import net.javacrumbs.shedlock.core.LockAssert;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockExtender;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.store.SimpleMessageStore;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.test.util.ReflectionTestUtils;

/** ShedLock and Spring Integration, in an application with all of its auto-configuration. */
@SuppressWarnings({
  "rawtypes",
  "unchecked",
  "LockNotBeforeTry"
}) // LockRegistry is generic only on Spring Boot 4.
class LockLibrariesTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private static ConfigurableApplicationContext context;
  private static Jobs jobs;
  private static LockProvider provider;
  private static LockRegistry registry;
  private static LockingCache<String, Object> ofJobs;
  private static LockingCache<String, Object> ofRegistry;

  @EnableSchedulerLock(defaultLockAtMostFor = "10m")
  static class Jobs {
    @SchedulerLock(name = "plain")
    public void plain(Runnable body) {
      LockAssert.assertLocked();
      body.run();
    }

    @SchedulerLock(name = "spaced", lockAtLeastFor = "2m")
    public void spaced(Runnable body) {
      body.run();
    }
  }

  @BeforeAll
  static void startApplication() {
    context = Apps.withStarter(Jobs.class, LockLibrariesFilter.WANTED + "=true");
    jobs = context.getBean(Jobs.class);
    provider = context.getBean(LockProvider.class);
    registry = context.getBean(LockRegistry.class);
    var caches = context.getBean(LatchkeyCacheManager.class);
    ofJobs = caches.getLockingCache("shedlock", String.class, Object.class);
    ofRegistry = caches.getLockingCache("lock-registry", String.class, Object.class);
  }

  @AfterEach
  void unlockAll() {
    ofJobs.clear();
    ofRegistry.clear();
  }

  @AfterAll
  static void stop() {
    context.close();
  }

  @Test
  void aJobIsSkippedWhileItRunsElsewhere() {
    List<String> runs = new CopyOnWriteArrayList<>();

    jobs.plain(
        () -> {
          assertThat(lease(ofJobs)).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
          await(CompletableFuture.runAsync(() -> jobs.plain(() -> runs.add("meanwhile"))));
        });
    jobs.plain(() -> runs.add("afterwards"));

    assertThat(runs).containsExactly("afterwards");
    assertThat(ofJobs.locks(9)).isEmpty();
  }

  @Test
  void aShortJobStaysLockedForLockAtLeastFor() {
    var runs = new AtomicInteger();

    jobs.spaced(runs::incrementAndGet);
    jobs.spaced(runs::incrementAndGet);

    assertThat(runs).hasValue(1);
    assertThat(lease(ofJobs)).isBetween(Duration.ofMinutes(1), Duration.ofMinutes(2));
  }

  @Test
  void aJobExtendsBothOfItsTimes() {
    jobs.plain(
        () -> {
          LockExtender.extendActiveLock(HOUR, Duration.ofMinutes(30));
          assertThat(lease(ofJobs)).isGreaterThan(Duration.ofMinutes(59));
        });

    assertThat(lease(ofJobs)).isBetween(Duration.ofMinutes(29), Duration.ofMinutes(30));
  }

  @Test
  void aJobThatOverranLeavesItsSuccessorAlone() {
    SimpleLock unlocking = provider.lock(job(Duration.ZERO)).orElseThrow();
    eventually(() -> ofJobs.locks(1).isEmpty());
    SimpleLock extending = provider.lock(job(Duration.ofMillis(1))).orElseThrow();
    eventually(() -> provider.lock(job(HOUR)).isPresent());

    try (var log = new LoggedWarnings().attach()) {
      unlocking.unlock();
      assertThat(log.messages()).singleElement().asString().contains("'job'", "lockAtMostFor");
    }
    assertThat(extending.extend(Duration.ofDays(1), Duration.ZERO)).isEmpty();
    assertThat(lease(ofJobs)).isBetween(Duration.ofMinutes(59), HOUR);
  }

  @Test
  void aRegistrysLockIsReentrantAndItsThreadsOwn() throws Exception {
    Lock lock = registry.obtain("k");
    lock.lock();
    assertThat(registry.obtain("k").tryLock()).isTrue();
    lock.unlock();

    assertThat(await(start(() -> lock.tryLock()))).isFalse();
    assertThat(await(start(() -> catchThrowable(lock::unlock))))
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThat(
            await(
                start(
                    () ->
                        catchThrowable(
                            () -> registry.executeLocked("k", Duration.ofMillis(5), () -> "ran")))))
        .isInstanceOf(TimeoutException.class);

    lock.unlock();
    assertThat(ofRegistry.locks(9)).isEmpty();
    assertThatThrownBy(() -> registry.obtain(new Object())).hasMessageContaining("String");
  }

  @Test
  void onlyLockWaitsThroughAnInterrupt() {
    Lock lock = registry.obtain("k");
    lock.lock();
    var waiter = new CompletableFuture<Thread>();
    CompletableFuture<Boolean> interrupted =
        start(
            () -> {
              Thread.currentThread().interrupt();
              assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
              waiter.complete(Thread.currentThread());
              lock.lock();
              lock.unlock();
              return Thread.interrupted();
            });
    eventually(() -> await(waiter).getState() != Thread.State.RUNNABLE);

    await(waiter).interrupt();
    lock.unlock();

    assertThat(await(interrupted)).isTrue();
  }

  @Test
  void aMessageStoreLosesNoMessage() {
    var store = new SimpleMessageStore(0, 0, 0, registry);
    UUID group = UUID.randomUUID();

    together(
        4,
        () -> {
          IntStream.range(0, 20)
              .forEach(i -> store.addMessageToGroup(group, new GenericMessage<>(i)));
          return null;
        });

    assertThat(store.messageGroupSize(group)).isEqualTo(80);
    assertThat(ofRegistry.unwrap(LatchkeyCacheMXBean.class).getLocksGranted())
        .isGreaterThanOrEqualTo(80);
  }

  @Test
  void aLeaderWhoseLockIsBrokenStepsDown() {
    LockRegistryLeaderInitiator first = candidate();
    eventually(() -> first.getContext().isLeader());
    LockRegistryLeaderInitiator second = candidate();
    try {
      LockInfo<String> lock = ofRegistry.locks(1).get(0);
      assertThat(second.getContext().isLeader()).isFalse();

      ofRegistry.breakLock(lock.key(), lock.fencingToken());

      eventually(() -> second.getContext().isLeader() && !first.getContext().isLeader());
    } finally {
      first.destroy();
      second.destroy();
      eventually(() -> ofRegistry.locks(1).isEmpty());
    }
  }

  @Test
  void aRegistrysLockIsKeptAliveAndTellsOfItsLoss() {
    Lock lock = new LatchkeyLockRegistry(ofRegistry, Duration.ofSeconds(3)).obtain("k");
    lock.lock();
    var shortest = new AtomicReference<>(HOUR);
    eventually(
        () -> {
          Duration left = lease(ofRegistry);
          return left.minus(shortest.getAndSet(left)).toMillis() > 100;
        });

    ofRegistry.clear();

    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void onVersion7ALockTakesATimeToLive() {
    assumeTrue(SpringBootVersion.getVersion().startsWith("4"));
    Lock lock = registry.obtain("k");

    assertThat(ReflectionTestUtils.<Boolean>invokeMethod(lock, "tryLock", Duration.ZERO, HOUR))
        .isTrue();

    lock.lock();

    assertThat(lease(ofRegistry)).isGreaterThan(Duration.ofMinutes(59));
    lock.unlock();
    lock.unlock();
  }

  private static LockRegistryLeaderInitiator candidate() {
    var initiator = new LockRegistryLeaderInitiator(registry, new DefaultCandidate());
    initiator.setHeartBeatMillis(50);
    initiator.setBusyWaitMillis(60_000);
    initiator.start();
    return initiator;
  }

  private static LockConfiguration job(Duration lockAtMostFor) {
    return new LockConfiguration(Instant.now(), "job", lockAtMostFor, Duration.ZERO);
  }

  private static Duration lease(LockingCache<String, Object> cache) {
    return cache.locks(1).get(0).remainingLease();
  }
}
