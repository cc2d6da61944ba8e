package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Who gets a lock that several want. */
abstract class LockWaitersContract extends Topic {
  private final List<Integer> served = new CopyOnWriteArrayList<>();

  @Test
  void tryLockTakesAnyKeyThatIsNotLockedAndNeverLoads() {
    Database<String> database = new Database<>();
    database.rows.put("absent", "row");
    var cache = cache(loadingFrom(database));
    cache.put("present", "v");

    assertThat(cache.tryLock("present", LONG).value()).isEqualTo("v");
    assertThat(cache.tryLock("absent", LONG).value()).isNull();
    assertThat(cache.tryLock("present", LONG)).isNull();
    assertThat(cache.tryLock("absent", LONG)).isNull();
    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getLocksRefused()).isEqualTo(2);
  }

  @Test
  void waitersAreServedInOrderOfArrival() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "k");
    var waiters = queue(cache, 32);

    cache.unlock("k", handle);
    cache.lock("k", LONG, LONG).close();

    assertThat(served).isEqualTo(IntStream.range(0, 32).boxed().toList());
    waiters.forEach(Call::result);
  }

  @Test
  void waitersKeepTheirOrderBehindAProcessor() {
    Gate gate = gate();
    var cache = cache();
    Call.run(() -> cache.invoke("k", editing(entry -> gate.pass())));
    gate.awaitArrival();
    var waiters = queue(cache, 8);

    gate.open();

    waiters.forEach(Call::result);
    assertThat(served).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void nobodyGetsAheadOfAWaiter() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "k");
    for (int round = 0; round < 20; round++) {
      var waiter = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();
      cache.unlock("k", handle);

      assertThat(cache.tryLock("k", LONG)).isNull();
      handle = waiter.result().handle();
    }
  }

  @Test
  void waitersThatGiveUpLeaveNoPlaceBehind() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "k");
    var waiters = queue(cache, 4);
    var impatient = Call.start(() -> cache.lock("k", LONG, Duration.ofMillis(20)));
    assertThat(impatient.failure()).isInstanceOf(EntryLockedException.class);
    for (int leaver : List.of(0, 2)) {
      waiters.get(leaver).interrupt();
      assertThat(waiters.get(leaver).failure()).isInstanceOf(InterruptedException.class);
    }

    cache.unlock("k", handle);

    waiters.get(3).result();
    assertThat(served).containsExactly(1, 3);
    assertThat(cache.tryLock("k", LONG)).isNotNull();
  }

  @Test
  void manyThatGiveUpAtOnceLeaveTheKeyFree() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "k");
    Call.race(
        16,
        thread -> {
          for (int i = 0; i < 10; i++) {
            assertThatThrownBy(() -> cache.lock("k", LONG, Duration.ofMillis(2)))
                .isInstanceOf(EntryLockedException.class);
          }
        });

    cache.unlock("k", handle);

    assertThat(cache.tryLock("k", LONG)).isNotNull();
  }

  @Test
  void closingTheCacheEndsEveryWait() throws Exception {
    var cache = cache();
    lock(cache, "k");
    var waiters = queue(cache, 3);

    cache.close();

    assertThat(waiters).map(Call::failure).hasOnlyElementsOfType(IllegalStateException.class);
  }

  /** Starts calls that wait for "k", one after the other. */
  private List<Call<Void>> queue(LockingCache<String, String> cache, int count) {
    List<Call<Void>> waiters = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      Call.Step waiter =
          () -> {
            try (var unused = cache.lock("k", LONG, LONG)) {
              served.add(number);
            }
          };
      waiters.add(Call.run(waiter).waiting());
    }
    return waiters;
  }
}
