package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.cache.CacheException;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Taking a lock, what its handle can do, and the ways in which it ends. */
abstract class LockHandlesContract extends Topic {
  @OnEveryRoute
  void aLockBelongsToItsHandleAndNotToAThread(Route route) {
    var cache = cache(route);
    cache.put("k", "v");
    var locked = cache.getAndLock("k", LONG);

    assertThat(locked.key()).isEqualTo("k");
    assertThat(locked.value()).isEqualTo("v");
    assertThatThrownBy(() -> cache.getAndLock("k")).isInstanceOf(EntryLockedException.class);
    var rebuilt = new LockHandle(locked.handle().fencingToken());
    long version = Call.start(() -> cache.putAndUnlock("k", "w", rebuilt)).result();

    assertThat(cache.getVersioned("k")).isEqualTo(new Versioned<>("w", version, null));
    assertThat(cache.getAndLock("k").handle().fencingToken()).isGreaterThan(version);
  }

  @Test
  void getAndLockLeavesAnAbsentKeyAloneAndLockTakesIt() throws Exception {
    var cache = cache();

    assertThat(cache.getAndLock("k")).isNull();
    var locked = cache.lock("k", LONG, Duration.ZERO);

    assertThat(locked.value()).isNull();
    assertThat(locked.version()).isZero();
    assertThatThrownBy(() -> cache.getAndLock("k")).isInstanceOf(EntryLockedException.class);
  }

  @Test
  void lockWaitsForTheHolderAndSeesItsWrite() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "k");
    var next = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();

    long version = cache.putAndUnlock("k", "v", handle);

    assertThat(next.result().value()).isEqualTo("v");
    assertThat(next.result().version()).isEqualTo(version);
  }

  @Test
  void lockGivesUpAfterMaxWaitNamingCacheAndKey() throws Exception {
    var cache = cache();
    lock(cache, "alice");
    Duration maxWait = Duration.ofMillis(30);
    long start = System.nanoTime();

    assertThatThrownBy(() -> cache.lock("alice", LONG, maxWait))
        .isInstanceOf(EntryLockedException.class)
        .hasMessageContainingAll(cache.getName(), "alice");
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(maxWait.toNanos());
  }

  @Test
  void aWaitingLockerLeavesOnAnInterruptOrWhenTheCacheCloses() throws Exception {
    var cache = cache();
    lock(cache, "k");
    var interrupted = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();
    var stranded = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();

    interrupted.interrupt();
    assertThat(interrupted.failure()).isInstanceOf(InterruptedException.class);
    cache.close();
    assertThat(stranded.failure()).isInstanceOf(IllegalStateException.class);
  }

  @OnEveryRoute
  void everyWayToUnlockWorksOnAnInterruptedThread(Route route) throws Exception {
    var cache = cache(route);
    List<Consumer<LockedEntry<String, String>>> endings =
        List.of(
            locked -> cache.putAndUnlock("k", "v", locked.handle()),
            locked -> cache.unlock("k", locked.handle()),
            locked -> cache.unlock("k", locked.handle(), LONG),
            LockedEntry::close,
            locked -> cache.removeAndUnlock("k", locked.handle()));

    for (var ending : endings) {
      var locked = cache.lock("k", LONG, Duration.ZERO);
      Thread.currentThread().interrupt();
      ending.accept(locked);
      assertThat(Thread.interrupted()).isTrue();
      assertThat(isLocked(cache, "k")).isFalse();
    }
    assertThat(cache.containsKey("k")).isFalse();
  }

  @OnEveryRoute
  void aReleasedForeignOrMadeUpHandleChangesNothing(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    LockHandle released = lock(cache, "k");
    cache.unlock("k", released);
    var wrong = List.of(released, lock(cache, "other"), new LockHandle(0), new LockHandle(-1));

    wrong.forEach(handle -> assertLost(cache, "k", handle));
    LockHandle current = lock(cache, "k");
    wrong.forEach(handle -> assertLost(cache, "k", handle));

    cache.unlock("k", current);
  }

  @OnEveryRoute
  void aLapsedHandleChangesNothingThoughNobodyTookTheLock(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    LockHandle present = cache.getAndLock("k", units(1)).handle();
    LockHandle absent = cache.lock("absent", units(1), Duration.ZERO).handle();
    pass(2);

    assertLost(cache, "k", present);
    assertLost(cache, "absent", absent);
  }

  @Test
  void aLostHandleDoesNotReachTheWriter() throws Exception {
    CacheWriter<String, String> writer = mock();
    var cache = cache(writingTo(writer));
    LockHandle handle = lock(cache, "k");
    cache.unlock("k", handle);

    assertLost(cache, "k", handle);

    verifyNoInteractions(writer);
  }

  @Test
  void closingAnEndedLockLeavesTheNextHolderAlone() throws Exception {
    var cache = cache();
    var first = cache.lock("k", LONG, Duration.ZERO);
    first.close();
    var second = cache.lock("k", LONG, Duration.ZERO);

    first.close();

    assertThat(isLocked(cache, "k")).isTrue();
    cache.close();
    second.close();
  }

  @Test
  void aFailingWriterLeavesTheEntryAndTheLock() throws Exception {
    CacheWriter<String, String> writer = mock();
    var cache = cache(writingTo(writer));
    cache.put("k", "v");
    Versioned<String> before = cache.getVersioned("k");
    LockHandle handle = lock(cache, "k");
    doThrow(new IllegalStateException("down")).doNothing().when(writer).write(any());
    doThrow(new IllegalStateException("down")).when(writer).delete(any());

    assertThatThrownBy(() -> cache.putAndUnlock("k", "w", handle))
        .isInstanceOf(CacheWriterException.class);
    assertThatThrownBy(() -> cache.removeAndUnlock("k", handle))
        .isInstanceOf(CacheWriterException.class);

    assertThat(cache.getVersioned("k")).isEqualTo(before);
    assertThat(cache.putAndUnlock("k", "w", handle)).isGreaterThan(before.version());
  }

  @Test
  void aCommitThatFailsAfterTheWriterDropsTheEntryAndSaysSo() throws Exception {
    ExpiryPolicy policy = mock();
    when(policy.getExpiryForUpdate()).thenThrow(new NoClassDefFoundError("of the policy"));
    var cache = cache(writingTo(new Database<>()).setExpiryPolicyFactory(() -> policy));
    cache.put("k", "old");
    LockHandle handle = lock(cache, "k");

    assertThatThrownBy(() -> cache.putAndUnlock("k", "new", handle))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("dropped");

    assertThat(cache.get("k")).isNull();
  }

  @OnEveryRoute
  void onlyOneOfTwoRacingUsesOfAHandleSucceeds(Route route) throws Exception {
    var cache = cache(route);
    for (int round = 0; round < 20; round++) {
      LockHandle handle = lock(cache, "k");
      List<String> winners = new CopyOnWriteArrayList<>();

      Call.race(
          2,
          thread -> {
            if (catchThrowableOfType(
                    LockLostException.class, () -> cache.putAndUnlock("k", "v" + thread, handle))
                == null) {
              winners.add("v" + thread);
            }
          });

      assertThat(winners).containsExactly(cache.get("k"));
    }
  }

  @OnEveryRoute
  void clearEndsEveryLockAndWakesWaiters(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    LockHandle present = lock(cache, "k");
    LockHandle absent = lock(cache, "absent");
    var waiter = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();

    cache.clear();

    assertThat(waiter.result().value()).isNull();
    assertLost(cache, "k", present);
    assertLost(cache, "absent", absent);
  }

  @Test
  void destroyCacheEndsEveryLock() throws Exception {
    var cache = cache();
    cache.put("k", "v");
    LockHandle handle = lock(cache, "k");

    store.manager().destroyCache(cache.getName());
    var successor = LockingCache.of(store.manager().createCache(cache.getName(), strings()));

    assertThat(successor.get("k")).isNull();
    assertThat(isLocked(successor, "k")).isFalse();
    assertLost(successor, "k", handle);
  }

  private static void assertLost(
      LockingCache<String, String> cache, String key, LockHandle handle) {
    Versioned<String> before = cache.getVersioned(key);
    for (ThrowingCallable use :
        List.<ThrowingCallable>of(
            () -> cache.putAndUnlock(key, "late", handle),
            () -> cache.removeAndUnlock(key, handle),
            () -> cache.renew(key, handle, LONG),
            () -> cache.unlock(key, handle, LONG),
            () -> cache.unlock(key, handle))) {
      assertThatThrownBy(use).isInstanceOf(LockLostException.class);
    }
    assertThat(cache.getVersioned(key)).isEqualTo(before);
  }
}
