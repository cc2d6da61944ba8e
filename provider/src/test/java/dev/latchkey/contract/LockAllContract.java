package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.support.Warnings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import javax.cache.Cache;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks on several keys, and their commit. */
abstract class LockAllContract extends Topic {
  private static final Set<String> KEYS = Set.of("a", "b", "c");

  @OnEveryRoute
  void theCommitWritesWhatItIsGivenAndUnlocksEveryKey(Route route) throws Exception {
    var cache = cache(route);
    cache.putAll(Map.of("a", "old", "c", "old"));
    var heard = heard(cache);
    Instant start = now();

    try (var locked = cache.withTimeToLive(LONG).lockAll(KEYS, LONG, Duration.ZERO)) {
      assertThat(locked.get("a").value()).isEqualTo("old");
      assertThat(locked.get("b").value()).isNull();
      assertThat(cache.locks(10)).hasSize(3);
      locked.putAllAndUnlock(Map.of("a", "1", "b", "2"));
      assertThat(cache.locks(10)).isEmpty();
    }

    assertThat(contents(cache)).isEqualTo(Map.of("a", "1", "b", "2", "c", "old"));
    assertThat(heard).hasSize(2);
    assertLifetime(cache.getVersioned("b"), LONG, start);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b", "c"})
  void aCallThatFailsKeepsNoKey(String taken) throws Exception {
    var cache = cache();
    lock(cache, taken);

    for (Duration maxWait : List.of(Duration.ZERO, Duration.ofMillis(10))) {
      assertThatThrownBy(() -> cache.lockAll(KEYS, LONG, maxWait))
          .isInstanceOf(EntryLockedException.class)
          .hasMessageContaining("'" + taken + "'");
    }
    var interrupted = Call.start(() -> cache.lockAll(KEYS, LONG, LONG)).waiting();
    interrupted.interrupt();

    assertThat(interrupted.failure()).isInstanceOf(InterruptedException.class);
    assertThat(cache.locks(10)).map(LockInfo::key).containsExactly(taken);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b", "c"})
  void nothingIsWrittenIfAnyLockIsLost(String lost) throws Exception {
    Database<String> database = new Database<>();
    var cache = cache(writingTo(database));
    try (var locked = cache.lockAll(KEYS, LONG, Duration.ZERO)) {
      cache.breakLock(lost, locked.get(lost).handle().fencingToken());

      assertThatThrownBy(() -> locked.putAllAndUnlock(Map.of("a", "1", "b", "2")))
          .isInstanceOf(LockLostException.class);
    }

    assertThat(contents(cache)).isEmpty();
    assertThat(database.rows).isEmpty();
    assertThat(cache.locks(10)).isEmpty();
  }

  @Test
  void nothingIsWrittenIfAnyKeyOrValueIsWrong() throws Exception {
    var cache = cache();
    var locked = cache.lockAll(KEYS, LONG, Duration.ZERO);
    Map<String, String> withNull = new HashMap<>(Map.of("a", "1"));
    withNull.put("b", null);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> locked.putAllAndUnlock(Map.of("a", "1", "stranger", "2")))
        .withMessageContaining("'stranger'");
    assertThatThrownBy(() -> locked.putAllAndUnlock(withNull))
        .isInstanceOf(NullPointerException.class);

    assertThat(contents(cache)).isEmpty();
    assertThat(cache.locks(10)).hasSize(3);
  }

  @Test
  void noKeysAreNoTrouble() throws Exception {
    try (var locked = cache().lockAll(Set.of(), LONG, Duration.ZERO)) {
      locked.putAllAndUnlock(Map.of());
      assertThat(locked.keepAlive()).isCompleted();
    }
  }

  @Test
  void noLeaseLapsesHalfWayThroughTheCommit() throws Exception {
    Gate gate = gate();
    var cache =
        cache(
            writingTo(
                new Database<>() {
                  @Override
                  public void write(Cache.Entry<? extends String, ? extends String> entry) {
                    gate.pass();
                  }
                }));
    var locked = cache.lockAll(KEYS, units(4), Duration.ZERO);
    var commit = Call.run(() -> locked.putAllAndUnlock(Map.of("a", "1", "b", "2")));
    gate.awaitArrival();
    pass(5);

    assertThat(KEYS).allMatch(key -> cache.tryLock(key, LONG) == null);
    gate.open();
    commit.result();
    assertThat(contents(cache)).isEqualTo(Map.of("a", "1", "b", "2"));
  }

  @Test
  void theCacheGetsWhatAFailingWriterWroteAndTheRestStaysLocked() throws Exception {
    var database =
        new Database<String>() {
          @Override
          public void write(Cache.Entry<? extends String, ? extends String> entry) {
            if (!rows.isEmpty()) {
              throw new IllegalStateException("full");
            }
            super.write(entry);
          }
        };
    var cache = cache(writingTo(database));
    var locked = cache.lockAll(KEYS, LONG, Duration.ZERO);

    assertThatThrownBy(() -> locked.putAllAndUnlock(Map.of("a", "1", "b", "2")))
        .isInstanceOf(CacheWriterException.class);

    assertThat(contents(cache)).hasSize(1).isEqualTo(database.rows);
    assertThat(cache.locks(10)).hasSize(2);
  }

  @Test
  void theWaitForOneKeyDoesNotUseUpTheLeasesOfOthers() throws Exception {
    var cache = cache();
    LockHandle last = lock(cache, "c");
    var call = Call.start(() -> cache.lockAll(KEYS, units(4), LONG)).waiting();
    pass(5);

    cache.unlock("c", last);

    call.result().putAllAndUnlock(Map.of("a", "1"));
    assertThat(cache.get("a")).isEqualTo("1");
  }

  @Test
  void theWaitForAProcessorDoesNotUseUpTheLeasesOfOtherKeys() throws Exception {
    Gate gate = gate();
    var cache = cache();
    Call.run(() -> cache.invoke("c", editing(entry -> gate.pass())));
    gate.awaitArrival();
    var call = Call.start(() -> cache.lockAll(KEYS, units(4), LONG)).waiting();
    pass(5);

    gate.open();

    assertThatNoException().isThrownBy(() -> call.result().putAllAndUnlock(Map.of("a", "1")));
  }

  @Test
  void closingWarnsOnceForAllTheLeasesThatLapsed() throws Exception {
    var cache = cache();
    var locked = cache.lockAll(KEYS, units(3), Duration.ZERO);
    pass(4);

    try (var warnings = new Warnings()) {
      locked.close();
      assertThat(warnings.messages())
          .filteredOn(message -> message.contains("'" + cache.getName() + "'"))
          .filteredOn(message -> message.contains("was closed after"))
          .singleElement()
          .asString()
          .contains("like 2 more");
    }
  }

  @Test
  void aKeyThatIsLostDuringTheWaitIsTakenAgain() throws Exception {
    var cache = cache();
    LockHandle last = lock(cache, "c");
    var call = Call.start(() -> cache.lockAll(KEYS, LONG, LONG)).waiting();
    LockInfo<String> early =
        cache.locks(10).stream().filter(lock -> lock.key().equals("a")).findAny().orElseThrow();
    cache.breakLock("a", early.fencingToken());
    cache.put("a", "meanwhile");

    cache.unlock("c", last);

    assertThat(call.result().get("a").value()).isEqualTo("meanwhile");
  }

  /** The first four keys have one hash code. */
  @Test
  void transfersInEveryOrderNeitherDeadlockNorLoseMoney() {
    List<String> accounts = List.of("AaAa", "AaBB", "BBAa", "BBBB", "x", "y");
    var cache = cache(this.<Integer>settings());
    accounts.forEach(account -> cache.put(account, 100));

    Call.race(
        8,
        thread -> {
          Random random = new Random(thread);
          List<String> order = new ArrayList<>(accounts);
          for (int i = 0; i < 40; i++) {
            Collections.shuffle(order, random);
            String from = order.get(0);
            String to = order.get(1);
            try (var locked = cache.lockAll(new LinkedHashSet<>(order.subList(0, 3)), LONG, LONG)) {
              locked.putAllAndUnlock(
                  Map.of(from, locked.get(from).value() - 1, to, locked.get(to).value() + 1));
            }
          }
        });

    assertThat(accounts.stream().mapToInt(cache::get).sum()).isEqualTo(600);
  }
}
