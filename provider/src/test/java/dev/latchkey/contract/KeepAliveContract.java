package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks that are renewed in the background. */
abstract class KeepAliveContract extends Topic {
  @Test
  void locksOutliveTheirLeasesUntilTheirFuturesAreCancelled() throws Exception {
    var cache = cache();
    var one = cache.lock("k", units(6), Duration.ZERO);
    var group = cache.lockAll(Set.of("a", "b"), units(6), Duration.ZERO);
    var futures = List.of(one.keepAlive(), group.keepAlive());

    for (int i = 0; i < 4; i++) {
      pass(2);
      awaitRenewals(cache, units(5));
    }

    assertThat(cache.locks(10)).hasSize(3);
    assertThat(futures).noneMatch(CompletableFuture::isDone);
    assertThat(one.keepAlive()).isSameAs(futures.get(0));
    assertThat(group.keepAlive()).isSameAs(futures.get(1));
    futures.forEach(future -> future.cancel(false));
    while (!cache.locks(10).isEmpty()) {
      pass(6);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"close", "unlock", "put", "remove", "unlock with a lifetime"})
  void theFutureHasCompletedWhenAnUnlockReturns(String way) {
    var cache = cache();
    var lock = cache.tryLock("k", LONG);
    var alive = lock.keepAlive();

    switch (way) {
      case "close" -> lock.close();
      case "unlock" -> cache.unlock("k", lock.handle());
      case "put" -> cache.withTimeToLive(LONG).putAndUnlock("k", "v", lock.handle());
      case "remove" -> cache.removeAndUnlock("k", lock.handle());
      default -> cache.unlock("k", lock.handle(), LONG);
    }

    assertThat(alive).isCompleted();
  }

  @Test
  void aGroupsFutureCompletesWithItsCommitAndFailsWithAnyOfItsLocks() throws Exception {
    var cache = cache();
    var committed = cache.lockAll(Set.of("a", "b"), LONG, Duration.ZERO);
    var broken = cache.lockAll(Set.of("c", "d"), LONG, Duration.ZERO);
    var first = committed.keepAlive();
    var second = broken.keepAlive();

    committed.putAllAndUnlock(Map.of("a", "v"));
    cache.breakLock("d", broken.get("d").handle().fencingToken());

    assertThat(first).isCompleted();
    assertLost(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"break", "clear", "close the cache"})
  void theFutureFailsWhenTheLockIsLost(String way) {
    var cache = cache();
    var lock = cache.tryLock("k", units(3));
    var alive = lock.keepAlive();

    switch (way) {
      case "break" -> cache.breakLock("k", lock.handle().fencingToken());
      case "clear" -> cache.clear();
      default -> cache.close();
    }

    assertLost(alive);
  }

  @Test
  void aLockThatHasLapsedIsNotRevived() throws Exception {
    var cache = cache();
    var lock = cache.tryLock("k", units(1));
    pass(2);

    assertLost(lock.keepAlive());
    assertThat(isLocked(cache, "k")).isFalse();
  }

  @Test
  void aRenewalByHandNeitherEndsTheLockNorIsCutShort() {
    var cache = cache();
    var lock = cache.tryLock("k", LONG);
    var alive = lock.keepAlive();

    cache.renew("k", lock.handle(), units(8));
    awaitRenewals(cache, LONG.dividedBy(2));
    cache.renew("k", lock.handle(), LONG.multipliedBy(9));
    IntStream.range(0, 200).forEach(i -> giveWay());

    assertThat(cache.locks(1).get(0).remainingLease()).isGreaterThan(LONG.multipliedBy(8));
    assertThat(alive).isNotDone();
  }

  @Test
  void aFailedWriteLeavesTheLockAlive() {
    CacheWriter<String, String> writer = mock();
    doThrow(new IllegalStateException()).when(writer).write(any());
    var cache = cache(writingTo(writer));
    var lock = cache.tryLock("k", LONG);
    var alive = lock.keepAlive();

    assertThatThrownBy(() -> cache.putAndUnlock("k", "v", lock.handle()))
        .isInstanceOf(CacheWriterException.class);

    assertThat(alive).isNotDone();
    lock.close();
    assertThat(alive).isCompleted();
  }

  @Test
  void aRenewalThatRacesWithTheCommitIsNoLoss() {
    var cache = cache();
    for (int i = 0; i < 200; i++) {
      var lock = cache.tryLock("k", LONG);
      var alive = lock.keepAlive();
      cache.renew("k", lock.handle(), LONG); // Has the next renewal begin at once.

      cache.putAndUnlock("k", "v", lock.handle());

      assertThat(alive).isCompleted();
    }
  }

  @Test
  void manyLocksNeedFewThreads() throws Exception {
    var cache = cache();
    int before = ManagementFactory.getThreadMXBean().getThreadCount();
    var group = cache.lockAll(numbered("k", 300).keySet(), LONG, Duration.ZERO);
    var alive = group.keepAlive();

    cache
        .locks(300)
        .forEach(lock -> cache.renew(lock.key(), new LockHandle(lock.fencingToken()), units(40)));
    awaitRenewals(cache, LONG.dividedBy(2));

    assertThat(ManagementFactory.getThreadMXBean().getThreadCount() - before).isLessThan(100);
    group.close();
    assertThat(alive).isCompleted();
  }

  private static void awaitRenewals(LockingCache<String, ?> cache, Duration least) {
    eventually(
        "the locks are renewed",
        () ->
            cache.locks(1000).stream()
                .map(LockInfo::remainingLease)
                .allMatch(left -> left.compareTo(least) > 0));
  }

  private static void assertLost(CompletableFuture<Void> alive) {
    assertThat(alive.handle((done, failure) -> failure))
        .succeedsWithin(PATIENCE)
        .isInstanceOf(LockLostException.class);
  }
}
