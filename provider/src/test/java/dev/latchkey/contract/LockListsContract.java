package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.support.Warnings;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What an operator sees of locks, and can do about them. */
abstract class LockListsContract extends Topic {
  @Test
  void aLockIsListedWithItsOwnerAgeAndLease() throws Exception {
    var cache = cache();
    Instant start = now();
    LockHandle handle = Call.start(() -> lock(cache, "k")).result();
    Instant granted = now();
    pass(1);
    cache.renew("k", handle, LONG.multipliedBy(2));

    assertThat(cache.locks(10))
        .singleElement()
        .satisfies(
            lock -> {
              assertThat(lock.key()).isEqualTo("k");
              assertThat(lock.fencingToken()).isEqualTo(handle.fencingToken());
              assertThat(lock.owner())
                  .matches(".+:" + ProcessHandle.current().pid() + "/contract-call");
              assertThat(lock.since()).isBetween(start.minus(ROUNDING), granted.plus(ROUNDING));
              assertThat(lock.remainingLease()).isBetween(LONG, LONG.multipliedBy(2));
            });
  }

  @Test
  void onlyLocksThatHoldAreListedAndTheOldestComesFirst() throws Exception {
    var cache = cache();
    cache.putAll(numbered("k", 3));
    lock(cache, "k2");
    cache.lock("lapsed", units(1), Duration.ZERO);
    cache.unlock("k1", lock(cache, "k1"));
    pass(2);
    lock(cache, "absent");

    assertThat(cache.locks(10)).map(LockInfo::key).containsExactly("k2", "absent");
    cache.clear();
    assertThat(cache.locks(10)).isEmpty();
  }

  @Test
  void theListHasAsManyAsWereAskedFor() throws Exception {
    var cache = cache();
    var keys = numbered("k", 300).keySet();
    cache.lockAll(keys, LONG, Duration.ZERO);

    assertThat(cache.locks(Integer.MAX_VALUE))
        .map(LockInfo::key)
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(cache.locks(200)).hasSize(200).doesNotHaveDuplicates();
    assertThat(cache.locks(0)).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> cache.locks(-1));
  }

  @Test
  void breakLockEndsOnlyThatVeryLock() throws Exception {
    var cache = cache();
    cache.put("k", "v");
    LockHandle earlier = lock(cache, "k");
    cache.unlock("k", earlier);
    LockHandle stuck = lock(cache, "k");
    var waiter = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();

    assertThat(cache.breakLock("k", earlier.fencingToken())).isFalse();
    assertThat(cache.breakLock("k", 0)).isFalse();
    assertThat(cache.breakLock("other", stuck.fencingToken())).isFalse();
    assertThat(cache.breakLock("k", stuck.fencingToken())).isTrue();

    assertThat(waiter.result().value()).isEqualTo("v");
    assertThat(cache.breakLock("k", stuck.fencingToken())).isFalse();
    assertThatThrownBy(() -> cache.putAndUnlock("k", "late", stuck))
        .isInstanceOf(LockLostException.class);
  }

  @Test
  void onlyACloseThatFindsItsLeaseLapsedWarns() throws Exception {
    var cache = cache();
    var written = cache.lock("written", units(2), Duration.ZERO);
    cache.putAndUnlock("written", "v", written.handle());
    var removed = cache.lock("removed", units(2), Duration.ZERO);
    cache.removeAndUnlock("removed", removed.handle());
    var renewed = cache.lock("renewed", units(2), Duration.ZERO);
    cache.renew("renewed", renewed.handle(), LONG);
    var lapsed = cache.lock("lapsed", units(2), Duration.ZERO);
    pass(3);

    try (var warnings = new Warnings()) {
      written.close();
      removed.close();
      renewed.close();
      lapsed.close();
      assertThat(warnings.messages())
          .filteredOn(message -> message.contains("'" + cache.getName() + "'"))
          .filteredOn(message -> message.contains("was closed after"))
          .singleElement()
          .asString()
          .contains(cache.getName(), "'lapsed'", "keepAlive");
    }
  }

  @Test
  void aHolderThatCalledKeepAliveIsNotToldToCallIt() throws Exception {
    var cache = cache();
    var lapsed = cache.lock("k", units(1), Duration.ZERO);
    lapsed.keepAlive().cancel(/* mayInterruptIfRunning= */ false);
    pass(3);

    try (var warnings = new Warnings()) {
      lapsed.close();
      assertThat(warnings.messages())
          .filteredOn(message -> message.contains("'" + cache.getName() + "'"))
          .filteredOn(message -> message.contains("was closed after"))
          .singleElement()
          .asString()
          .contains("renewals")
          .doesNotContain("call keepAlive");
    }
  }

  @Test
  void figuresCountTheTimeHeldAndTheTimeWaited() throws Exception {
    var cache = cache();
    var figures = cache.unwrap(LatchkeyCacheMXBean.class);
    Instant start = now();
    var held = cache.lock("k", LONG, LONG);
    assertThat(figures.getLockWaits()).isZero();
    assertThatThrownBy(() -> cache.lock("k", LONG, Duration.ofMillis(20)));
    pass(1);
    held.close();

    assertThat(figures.getLockWaits()).isOne();
    assertThat(figures.getLockWaitMicros()).isBetween(20_000L, PATIENCE.toNanos() / 1000);
    assertThat(figures.getLocksEnded()).isOne();
    assertThat(Duration.ofNanos(1000 * figures.getLockHeldMicros()))
        .isBetween(units(1).minus(ROUNDING), Duration.between(start, now()).plus(ROUNDING));
  }
}
