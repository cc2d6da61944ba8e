package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.heap.budget.Allowance;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.LockResult;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.Write;
import dev.latchkey.support.MovedClock;
import dev.latchkey.support.Warnings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** States that a cache reaches only in a race, set up step by step with the sweeper held back. */
class HeapStoreTest {
  private static final long SECOND = 1_000_000_000;
  private static final Expiry ONE_SECOND = new Expiry(SECOND, SECOND, false);

  private final MovedClock clock = new MovedClock();
  private volatile boolean clockFails;
  private final AtomicInteger clockFailures = new AtomicInteger();
  private final Budget budget = Budget.ofCache(10_000);
  private final List<Runnable> sweeping = new ArrayList<>();
  private final StoreObserver<Object, String> observer = mock();
  @AutoClose private final ManagerThreads threads = new ManagerThreads(getClass().getClassLoader());

  @AutoClose
  private final HeapStore<Object, String> store =
      new HeapStore<>(
          "store",
          new LatchkeyConfiguration<Object, String>().setClock(this::now).setStoreByValue(false),
          observer,
          budget,
          new PeriodicTasks("Sweeping", ExpirySweeper.IDLE_NANOS, sweeping::add),
          CopyPlans.STANDARD,
          new LockOwners(Optional.empty()));

  @ParameterizedTest
  @ValueSource(strings = {"unlock", "sweeper", "read", "late unlock", "late renewal"})
  void anEvictionThatALockPutOffIsMadeWhoeverEndsTheLock(String ender) throws Exception {
    put("key", new Expiry(100 * SECOND, Expiry.KEEP, false));
    long token = lock();
    evictAll();
    assertThat(store.reads().contains("key")).isTrue();

    if (ender.equals("unlock")) {
      assertThat(store.claims().unlock("key", token, Expiry.KEEP)).isTrue();
      assertThat(store.usage().entries()).isZero();
    }
    clock.advance(Duration.ofSeconds(1));
    switch (ender) {
      case "read" -> store.reads().get("key", 100 * SECOND);
      case "late unlock" -> store.claims().unlock("key", token, Expiry.KEEP);
      case "late renewal" -> store.claims().renew("key", token, SECOND);
      default -> {}
    }
    sweeping.forEach(threads::execute);

    eventually("the entry is evicted", () -> store.usage().entries() == 0);
  }

  /** The row of a load is made before its lifetime is known. */
  @Test
  void loadsKeepTheirOwnLifetimesWhateverTheOneBeforeHad() {
    List<Expiry> expiries =
        List.of(ONE_SECOND, ONE_SECOND, Expiry.ETERNAL, Expiry.ETERNAL, ONE_SECOND);
    for (int key = 0; key < expiries.size(); key++) {
      try (Hold<Object, String> load = store.claims().hold(key, Intent.LOAD, 0, true, 0)) {
        var outcome =
            load.commit(Write.put(store.writes().pack("value"), expiries.get(key)), observer);
        var entry = store.reads().read(key, Expiry.KEEP, 0);
        assertThat(outcome.found()).isFalse();
        assertThat(outcome.version()).isEqualTo(entry.version());
        assertThat(outcome.deadline()).isEqualTo(entry.deadline());
      }
    }
    clock.advance(Duration.ofSeconds(1));
    sweeping.forEach(threads::execute);

    eventually("the three are freed", () -> store.usage().entries() == 2);
    assertThat(List.of(2, 3)).allMatch(store.reads()::contains);
  }

  @Test
  void aLoadReportsItsOwnDeadlineEvenIfItsEntryIsGoneAtOnce() {
    String oversized = "x".repeat(20_000);
    for (int key = 0; key < 3; key++) {
      try (Hold<Object, String> load = store.claims().hold(key, Intent.LOAD, 0, true, 0)) {
        var outcome = load.commit(Write.put(store.writes().pack(oversized), ONE_SECOND), observer);

        assertThat(store.reads().contains(key)).isFalse();
        assertThat(outcome.deadline()).isEqualTo(store.ticker.now() + SECOND);
      }
    }
  }

  @Test
  void aHoldThatHasCommittedCannotCommitAgain() {
    try (Hold<Object, String> load = store.claims().hold("key", Intent.LOAD, 0, true, 0)) {
      load.commit(Write.put(store.writes().pack("first"), Expiry.ETERNAL), observer);
      var again = load.commit(Write.put(store.writes().pack("second"), Expiry.ETERNAL), observer);

      assertThat(again.status()).isEqualTo(Outcome.Status.CANCELLED);
    }
    assertThat(store.reads().get("key", Expiry.KEEP)).isEqualTo("first");
    assertThat(store.usage().entries()).isEqualTo(1);
  }

  @Test
  void aRowThatAnErrorLeftEmptyTakesNoOthersPlaceInTheEvictionOrder() {
    put("held", Expiry.ETERNAL);
    put("other", Expiry.ETERNAL);
    try (Hold<Object, String> hold = store.claims().hold("held", Intent.WRITE, 0, true, 0)) {
      var interruptedRemoval =
          store.call(
              "held",
              (mutations, shard, row, now) -> {
                shard.values[row] = null;
                throw new StackOverflowError();
              });
      assertThatThrownBy(interruptedRemoval::run).isInstanceOf(StackOverflowError.class);

      hold.commit(Write.put(store.writes().pack("value"), ONE_SECOND), observer);
    }

    evictAll();
    assertThat(store.usage().entries()).isZero();
  }

  @Test
  void aVictimThatCouldNotBeEvictedIsChosenAgain() {
    put("key", ONE_SECOND);
    clockFails = true;
    assertThatThrownBy(this::evictAll).hasMessage("no time");
    clockFails = false;

    budget.enforce();
    assertThat(store.usage().entries()).isZero();
  }

  @Test
  void theSweeperPausesWhileTheClockThrows() {
    put("key", ONE_SECOND);
    clockFails = true;
    long start = System.nanoTime();
    try (var unused = new Warnings()) {
      sweeping.forEach(threads::execute);
      eventually(
          "it has had five turns", () -> clockFailures.get() > 4 * ExpirySweeper.STEPS_PER_TURN);
    } finally {
      clockFails = false;
    }

    assertThat(System.nanoTime() - start).isGreaterThan(4 * ExpirySweeper.IDLE_NANOS);
  }

  @Test
  void aRemovalDoesNotFindAValueThatExpiredUnderALoad() {
    put("key", ONE_SECOND);
    try (Hold<Object, String> load = store.claims().hold("key", Intent.LOAD, 0, true, 0)) {
      clock.advance(Duration.ofSeconds(1));

      assertThat(store.writes().write("key", Write.delete(), observer).found()).isFalse();
      assertThat(load.isCancelled()).isTrue();
    }
  }

  @Test
  void anEntryWhoseTimerFellDueWhileItWasHeldIsStillFreed() {
    put("held", ONE_SECOND);
    put("witness", ONE_SECOND);
    sweeping.forEach(threads::execute);
    try (Hold<Object, String> hold = store.claims().hold("held", Intent.WRITE, 0, true, 0)) {
      clock.advance(Duration.ofSeconds(1));
      eventually("the sweeper has passed", () -> store.usage().entries() == 1);
      assertThat(hold.isCancelled()).isFalse();
    }

    eventually("the entry is freed", () -> store.usage().entries() == 0);
  }

  @Test
  void aLeaseThatFellDueDuringItsHoldersFailedWriteStillLapses() throws Exception {
    long token = lock();
    put("witness", ONE_SECOND);
    sweeping.forEach(threads::execute);
    try (Hold<Object, String> hold = store.claims().hold("key", Intent.WRITE, token, true, 0)) {
      clock.advance(Duration.ofSeconds(1));
      eventually("the sweeper has passed", () -> store.usage().entries() == 0);
      assertThat(store.usage().locks()).isEqualTo(1);
      assertThat(hold.isCancelled()).isFalse();
    }

    eventually("the lease lapses", () -> store.usage().locks() == 0);
  }

  @Test
  void anEntryThatCouldNotBeFreedIsTriedAgain() {
    store.changes().report(true);
    put("key", ONE_SECOND);
    when(observer.isCongested()).thenThrow(new OutOfMemoryError("on purpose")).thenReturn(false);
    var key = new FailingKey();
    put(new FailingKey(), Expiry.ETERNAL);
    put(new FailingKey(), Expiry.ETERNAL);
    put(key, ONE_SECOND);
    key.callsUntilFailure = 1;
    clock.advance(Duration.ofSeconds(1));

    sweeping.forEach(threads::execute);

    eventually("both are freed", () -> store.usage().entries() == 2);
    assertThat(store.reads().contains(key)).isFalse();
  }

  @Test
  void aFailureWhileGivingAnEntryADeadlineLeavesItAsItWas() {
    // The index asks a key for its hash code again only if that is the third of its kind.
    put(new FailingKey(), Expiry.ETERNAL);
    put(new FailingKey(), Expiry.ETERNAL);
    long memory = store.usage().heapBytes();
    var key = new FailingKey();
    put(key, Expiry.ETERNAL);

    key.callsUntilFailure = 3;
    assertThatThrownBy(() -> store.writes().touch(key, StoreWrites.ANY_VERSION, SECOND))
        .isInstanceOf(OutOfMemoryError.class);

    assertThat(store.writes().write(key, Write.delete(), observer).found()).isTrue();
    assertThat(store.usage().entries()).isEqualTo(2);
    assertThat(store.usage().heapBytes()).isEqualTo(memory);
  }

  private void evictAll() {
    var locked = new Allowance(budget.open("another cache, all locked", () -> false));
    locked.add(20_000);
    locked.cover();
    budget.enforce();
  }

  private Instant now() {
    if (clockFails) {
      clockFailures.incrementAndGet();
      throw new IllegalStateException("no time");
    }
    return clock.instant();
  }

  private long lock() throws InterruptedException {
    return ((LockResult.LockGrant<String>) store.claims().lock("key", SECOND, 0, false)).token();
  }

  private void put(Object key, Expiry expiry) {
    store.writes().write(key, Write.put(store.writes().pack("value"), expiry), observer);
  }

  private static final class FailingKey {
    int callsUntilFailure;

    @Override
    public synchronized int hashCode() {
      if (--callsUntilFailure == 0) {
        throw new OutOfMemoryError("on purpose");
      }
      return 1;
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }
  }
}
