package dev.latchkey.internal.heap.budget;

import static dev.latchkey.support.Fixtures.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.heap.budget.HeapFullness.Collector;
import dev.latchkey.internal.heap.budget.HeapFullness.Reading;
import dev.latchkey.support.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.DoubleConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  @AutoClose private final Warnings warnings = new Warnings();

  /** An account that frees a fixed number of bytes at a time, down to what is pinned. */
  private static final class User {
    final Budget budget;
    final BudgetAccount account;
    final Allowance allowance;
    long pinned;

    User(Budget budget, String name, long unit) {
      this.budget = budget;
      this.account = budget.open(name, () -> free(unit));
      this.allowance = new Allowance(account);
    }

    void take(long bytes) {
      allowance.add(bytes);
      allowance.cover();
      budget.enforce();
    }

    private boolean free(long unit) {
      if (allowance.giveBackSpare()) {
        return true;
      }
      allowance.add(-Math.min(unit, allowance.used() - pinned));
      return allowance.giveBackSpare();
    }
  }

  @Test
  void theLargestAccountGivesWayWhoeverAdds() {
    Budget budget = Budget.ofCache(1000);
    var large = new User(budget, "large", 10);
    var small = new User(budget, "small", 10);
    large.take(900);

    small.take(300);

    assertThat(small.allowance.used()).isEqualTo(300);
    assertThat(large.allowance.used()).isBetween(680L, 700L);
    assertThat(warnings.messages()).isEmpty();
  }

  @Test
  void anAccountThatCannotShrinkIsPassedOver() {
    Budget budget = Budget.ofCache(1000);
    var locked = new User(budget, "locked", 10);
    var other = new User(budget, "other", 10);
    locked.pinned = 800;
    locked.take(800);

    other.take(300);
    assertThat(other.allowance.used()).isBetween(180L, 200L);

    locked.pinned = 2000;
    locked.take(1200);
    assertThat(other.allowance.used()).isZero();
  }

  @Test
  void whatCannotBeFreedDoesNotMakeEveryWriteReadTheHeap() {
    var readings = new AtomicInteger();
    var jvm =
        new JvmBudget(
            1000,
            () -> {
              readings.incrementAndGet();
              return new Reading(Collector.STOPPING, 0.5, 0.5, /* collection= */ 0);
            });
    var locked = new User(jvm, "locked", 10);
    locked.pinned = 1_000_000;
    locked.take(locked.pinned);

    for (int write = 0; write < 100; write++) {
      jvm.enforce();
    }

    assertThat(readings).hasValue(1);
  }

  @Test
  void aLimitThatWasCutFarBelowWhatIsPinnedGrowsBackFromThere() {
    var heap = new AtomicReference<>(new Reading(Collector.STOPPING, 0.5, 0.5, 0));
    var jvm = new JvmBudget(10_000_000, heap::get);
    var locked = new User(jvm, "locked", 10);
    locked.pinned = 1_000_000;
    locked.take(locked.pinned);
    for (int collection = 1; collection <= 30; collection++) {
      heap.set(new Reading(Collector.STOPPING, 0.99, 0.99, collection));
      jvm.collected();
    }
    assertThat(jvm.limit()).isLessThan(1000);

    heap.set(new Reading(Collector.STOPPING, 0.5, 0.5, /* collection= */ 31));
    jvm.collected();

    assertThat(jvm.limit()).isGreaterThan(locked.pinned);
  }

  @Test
  void aClosedAccountTakesNothingEvenIfItIsStillWrittenTo() {
    Budget budget = Budget.ofCache(1000);
    var closed = new User(budget, "closed", 10);
    var open = new User(budget, "open", 10);
    closed.take(500);

    closed.account.close();
    closed.take(500);
    open.take(950);

    assertThat(open.allowance.used()).isEqualTo(950);
  }

  @Test
  void theReservationCoversTheUseAndDoesNotDriftUnderThreads() {
    BudgetAccount account = Budget.ofCache(Long.MAX_VALUE).open("shared", () -> false);

    inParallel(
        4,
        thread -> {
          var random = new Random(thread);
          var allowance = new Allowance(account);
          for (int i = 0; i < 50_000; i++) {
            allowance.add(random.nextInt(100_000) - allowance.used());
            assertThat(allowance.tryCover()).isTrue();
            assertThat(account.reserved()).isGreaterThanOrEqualTo(allowance.used());
          }
          allowance.add(-allowance.used());
          allowance.tryCover();
        });

    assertThat(account.reserved()).isZero();
  }

  @Test
  void inAFullBudgetTheLargestAccountMakesRoomByItselfAndASmallOneDoesNot() {
    Budget budget = Budget.ofCache(1000);
    var large = new User(budget, "large", 10);
    var small = new User(budget, "small", 10);
    large.take(900);
    small.take(100);
    for (User each : List.of(large, small)) {
      each.allowance.add(10);
      assertThat(each.allowance.tryCover()).isTrue();
      budget.enforce();
    }

    large.allowance.add(20);
    small.allowance.add(20);

    assertThat(large.allowance.tryCover()).isFalse();
    assertThat(small.allowance.tryCover()).isTrue();
  }

  @Test
  void anAccountOverdrawsAFullBudgetOnlyWhileItHasARival() {
    Budget budget = Budget.ofCache(1000);
    var user = new User(budget, "user", 10);
    user.take(1000);
    budget.open("gone", () -> false).close();
    user.allowance.add(10);
    assertThat(user.allowance.tryCover()).isFalse();

    budget.open("rival", () -> false);
    assertThat(user.allowance.tryCover()).isTrue();
  }

  @Test
  void thousandsOfAccountsSettleAtEqualShares() {
    Budget budget = Budget.ofCache(1_000_000);
    var users = IntStream.range(0, 2000).mapToObj(i -> new User(budget, "c" + i, 10)).toList();
    users.get(0).take(1_000_000);

    for (int round = 0; round < 100; round++) {
      users.forEach(user -> user.take(10));
    }

    assertThat(users).allSatisfy(user -> assertThat(user.allowance.used()).isBetween(470L, 530L));
  }

  @Test
  void theLimitIsCutWhileTheHeapStaysNearlyFullAndThenGrowsBack() {
    var heap = new AtomicReference<>(new Reading(Collector.STOPPING, 0.5, 0, 0));
    var jvm = new JvmBudget(1_000_000, heap::get);
    DoubleConsumer collect =
        share -> {
          heap.set(new Reading(Collector.STOPPING, share, share, heap.get().collection() + 1));
          jvm.collected();
        };
    var user = new User(jvm, "cache", 1000);
    user.take(800_000);

    DoubleStream.of(0.9, 0.5, 0.9).forEach(collect);
    assertThat(user.allowance.used()).isEqualTo(800_000);

    collect.accept(0.9);
    user.take(200_000);
    assertThat(user.allowance.used()).isBetween(590_000L, 610_000L);
    assertThat(warnings.messages()).anyMatch(message -> message.contains("heap stays nearly full"));

    DoubleStream.of(0.8, 0.5, 0.5).forEach(collect);
    user.take(500_000);
    assertThat(user.allowance.used()).isBetween(990_000L, 1_000_000L);
  }

  @Test
  void garbageIsNoFullnessAndOneCollectionIsNewsOnce() {
    var fullness = new HeapFullness();

    assertThat(fullness.judge(new Reading(Collector.STOPPING, 0.99, 0, 0), 100)).isEmpty();
    assertThat(fullness.judge(new Reading(Collector.STOPPING, 0.91, 0.9, 1), 100)).hasValue(0.9);
    assertThat(fullness.judge(new Reading(Collector.STOPPING, 0.97, 0.9, 1), 100)).isEmpty();
    assertThat(fullness.judge(new Reading(Collector.G1, 0.91, 0.9, 1), 100)).isEmpty();
    assertThat(fullness.judge(new Reading(Collector.G1, 0.93, 0.9, 1), 100)).hasValue(0.93);
    assertThat(fullness.judge(new Reading(Collector.CONCURRENT, 0.99, 0.5, 2), 128)).hasValue(0.5);
    assertThat(fullness.judge(new Reading(Collector.CONCURRENT, 0.9, 0.5, 2), 256)).hasValue(0.9);
  }

  @Test
  void managersWhoseSharesAddUpToMoreThanTheHeapShareFortyPercentOfIt() {
    List<User> users = new ArrayList<>();
    try {
      for (int i = 0; i < 8; i++) {
        users.add(new User(Budget.ofManager(HEAP / 4), "cache" + i, HEAP / 1000));
        users.get(i).take(HEAP / 5);
      }

      assertThat(users)
          .allSatisfy(user -> assertThat(user.allowance.used()).isBetween(HEAP / 25, HEAP / 19));
      assertThat(users.stream().mapToLong(user -> user.allowance.used()).sum())
          .isLessThanOrEqualTo(HEAP / 100 * 40);
    } finally {
      users.forEach(user -> user.account.close());
      users.forEach(user -> user.budget.close());
    }
  }

  @Test
  void oneManagerMayBeGivenMoreThanThat() {
    try (Budget budget = Budget.ofManager(HEAP / 10 * 7)) {
      var user = new User(budget, "large", HEAP / 1000);
      try (user.account) {
        user.take(HEAP / 10 * 6);

        assertThat(user.allowance.used()).isEqualTo(HEAP / 10 * 6);
      }
    }
  }
}
