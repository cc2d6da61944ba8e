package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.LockHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A slow listener holds writers back, and holds up nothing else. */
abstract class SlowListenersContract extends Topic {
  /** Large, so that few events fill whatever room a cache gives them. */
  private static final String LARGE = "x".repeat(100_000);

  /** Far more of them than any cache should queue. */
  private static final int FLOOD = 200;

  @Test
  void aSynchronousListenerHoldsUpOnlyTheWritersOfItsKey() {
    var cache = cache();
    Gate gate = gate();
    listen(
        cache,
        true,
        event -> {
          if (event.getValue().equals("slow")) {
            gate.pass();
          }
        });
    var first = Call.run(() -> cache.put("Aa", "slow"));
    gate.awaitArrival();

    assertThat(cache.get("Aa")).isEqualTo("slow");
    Call.run(() -> cache.put("BB", "v")).result();
    var second = Call.run(() -> cache.put("Aa", "next")).waiting();

    gate.open();
    first.result();
    second.result();
  }

  @Test
  void anAsynchronousListenerSlowsWritersAndLosesNothing() {
    var cache = cache();
    Gate gate = gate();
    List<String> heard = new CopyOnWriteArrayList<>();
    listen(cache, false, event -> heard.add(gate.pass(event.getKey())));

    var writer = floodUntilHeldBack(cache);
    assertThat(cache.get("k0")).isEqualTo(LARGE);
    gate.open();

    writer.result();
    eventually("all are heard", () -> heard.size() == FLOOD);
    assertThat(heard).doesNotHaveDuplicates();
  }

  @Test
  void writesUnderALockAreSlowedToo() {
    var cache = cache();
    Gate gate = gate();
    listen(cache, false, event -> gate.pass());

    var writer =
        Call.run(
            () -> {
              for (int i = 0; i < FLOOD; i++) {
                cache.putAndUnlock("k", LARGE, lock(cache, "k"));
              }
            });

    awaitHeldBack(writer);
    gate.open();
    writer.result();
  }

  @Test
  void aWriterThatIsHeldBackForTheBusyTimeoutFailsAndChangesNothing() {
    var cache = cache(strings().setBusyTimeout(Duration.ofMillis(30)));
    Gate gate = gate();
    listen(cache, false, event -> gate.pass());
    AtomicInteger written = new AtomicInteger();

    assertThatThrownBy(
            () -> {
              while (written.get() < FLOOD) {
                cache.put("k" + written, LARGE);
                written.incrementAndGet();
              }
            })
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll(cache.getName(), "listener");

    assertThat(cache.containsKey("k" + written)).isFalse();
  }

  @Test
  void aListenersOwnWriteIsNotHeldBack() {
    var cache = cache();
    Gate gate = gate();
    listen(
        cache,
        false,
        event -> {
          if (gate.pass(event.getKey()).equals("k0")) {
            cache.put("echo", "v");
          }
        });

    var writer = floodUntilHeldBack(cache);
    gate.open();

    writer.result();
    assertThat(cache.get("echo")).isEqualTo("v");
  }

  @Test
  void listenersOfTwoCongestedCachesMayWriteToEachOthers() {
    var left = cache();
    var right = cache();
    Gate gate = gate();
    Function<Cache<String, String>, Ear<String, String>> echoTo =
        other ->
            event -> {
              if (gate.pass(event.getKey()).equals("k0")) {
                other.put("echo", "v");
              }
            };
    listen(left, false, echoTo.apply(right));
    listen(right, false, echoTo.apply(left));

    var writers = List.of(floodUntilHeldBack(left), floodUntilHeldBack(right));
    gate.open();

    writers.forEach(Call::result);
    assertThat(left.get("echo")).isEqualTo("v");
    assertThat(right.get("echo")).isEqualTo("v");
  }

  @Test
  void aHolderCanCommitWhileTheListenerThatIsBehindWaitsForItsLock() throws Exception {
    var cache = cache();
    LockHandle handle = lock(cache, "total");
    listen(
        cache,
        false,
        event -> {
          if (event.getKey().equals("k0")) {
            try {
              cache.lock("total", LONG, LONG).close();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }
        });
    var writer = floodUntilHeldBack(cache);

    var commit = Call.start(() -> cache.putAndUnlock("total", "v", handle));

    assertThat(commit.result()).isPositive();
    writer.result();
  }

  @Test
  void removingAStuckListenerFreesTheWriters() {
    var cache = cache();
    Gate gate = gate();
    var stuck = listen(cache, false, event -> gate.pass());
    AtomicInteger heard = new AtomicInteger();
    listen(cache, true, event -> heard.incrementAndGet());
    var writer = floodUntilHeldBack(cache);

    cache.deregisterCacheEntryListener(stuck);

    writer.result();
    assertThat(heard).hasValue(FLOOD);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStuckListenerDoesNotDelayAnotherCachesExpiry(boolean synchronous) throws Exception {
    var stuck = cache();
    stuck.putAll(numbered("k", 20));
    Gate gate = gate();
    listen(stuck, synchronous, event -> gate.pass());
    numbered("k", 20).keySet().forEach(key -> stuck.touch(key, units(1)));
    pass(2);
    gate.awaitArrival();

    var other = cache();
    var heard = heard(other);
    other.withTimeToLive(units(1)).put("k", "v");
    pass(2);

    eventually("the other cache's entry expires", () -> heard.size() == 2);
  }

  private static Call<Void> floodUntilHeldBack(Cache<String, String> cache) {
    var writer = Call.run(() -> IntStream.range(0, FLOOD).forEach(i -> cache.put("k" + i, LARGE)));
    awaitHeldBack(writer);
    return writer;
  }

  /** A writer may park for a moment for other reasons, so it must be found parked many times. */
  private static void awaitHeldBack(Call<Void> writer) {
    AtomicInteger inARow = new AtomicInteger();
    eventually(
        "the writer is held back",
        () -> writer.isDone() || inARow.updateAndGet(n -> writer.isParked() ? n + 1 : 0) > 20);
    writer.waiting();
  }
}
