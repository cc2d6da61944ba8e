package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.assertCollected;
import static dev.latchkey.support.Fixtures.eventually;
import static dev.latchkey.support.Fixtures.figures;
import static dev.latchkey.support.Fixtures.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Conditional writes and locks that look at an entry first, and have no segment to guard them. */
class InPlaceWritesTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final OvertakingClock clock = new OvertakingClock();
  @AutoClose private final CacheManager manager = Fixtures.manager();
  private final LockingCache<Object, Object> cache =
      LockingCache.of(
          manager.createCache(
              "cache", new LatchkeyConfiguration<>().setStoreByValue(false).setClock(clock)));

  @Test
  void anExpiredEntryMeetsNoCondition() {
    List.of(1, 2, 3, 4).forEach(key -> cache.withTimeToLive(MINUTE).put(key, "old"));
    clock.advance(MINUTE);

    assertThat(cache.putIfAbsent(1, "new")).isTrue();
    assertThat(cache.getAndReplace(2, "new")).isNull();
    assertThat(cache.replace(3, "old", "new")).isFalse();
    assertThat(cache.getAndLock(4)).isNull();
  }

  @Test
  void aReplaceThatFindsItsObjectExpiredOutdatesNoLoad() {
    cache.withTimeToLive(MINUTE).put("key", "old");
    clock.advance(MINUTE);
    var load = cache.beginLoad("key");

    assertThat(cache.replace("key", "old", "new")).isFalse();
    assertThat(load.complete("loaded")).isTrue();
  }

  @Test
  void aWriteThatIsOvertakenMeetsTheNewEntry() {
    var timed = cache.withTimeToLive(MINUTE);
    long version = timed.putVersioned("key", "first");

    clock.afterNextReading(() -> timed.put("key", "second"));
    assertThat(timed.replaceIfVersion("key", version, "lost")).isEmpty();

    clock.afterNextReading(() -> timed.put("key", "third"));
    assertThat(timed.getAndPut("key", "fourth")).isEqualTo("third");

    clock.afterNextReading(() -> timed.put("key", "fifth"));
    assertThat(timed.replace("key", "fourth", "lost")).isFalse();
    assertThat(timed.get("key")).isEqualTo("fifth");
  }

  @Test
  void aLookAtAnEntryDoesNotPassItsClaims() {
    cache.put("locked", "old");
    cache.getAndLock("locked");
    cache.put("held", "old");

    assertThatThrownBy(() -> cache.replace("locked", "old", "new"))
        .isInstanceOf(EntryLockedException.class);
    assertThatThrownBy(() -> cache.invoke("held", (entry, none) -> cache.putIfAbsent("held", "")))
        .rootCause()
        .hasMessageContaining("would wait forever");
  }

  @Test
  void threadsThatTakeACachesFirstLocksAtOnceAllKeepThem() {
    List<LockingCache<Object, Object>> caches =
        IntStream.range(0, 500)
            .mapToObj(i -> manager.createCache("fresh" + i, new LatchkeyConfiguration<>()))
            .map(LockingCache::of)
            .toList();
    caches.forEach(each -> each.putAll(Map.of(0, "value", 1, "value")));
    var together = new Phaser(2);

    inParallel(
        2,
        thread -> {
          for (var each : caches) {
            together.arriveAndAwaitAdvance();
            each.getAndLock(thread, MINUTE);
          }
        });

    assertThat(caches).allSatisfy(each -> assertThat(each.locks(3)).hasSize(2));
  }

  @Test
  void aComparisonThatIsOvertakenIsMadeAgain() {
    var copying = manager.createCache("copying", new LatchkeyConfiguration<>());
    copying.put("key", "old");
    Runnable write = () -> copying.put("key", "other");

    assertThat(copying.replace("key", new Overtaken("old", write), "new")).isFalse();
    assertThat(copying.get("key")).isEqualTo("other");
    assertThat(copying.remove("key", new Overtaken("other", write))).isTrue();
    assertThat(copying.containsKey("key")).isFalse();
  }

  @Test
  void noProcessorChangesASharedValueDuringItsComparison() {
    cache.put("key", "old");
    Runnable process = () -> cache.invoke("key", (entry, arguments) -> null);

    assertThatThrownBy(() -> cache.remove("key", new Overtaken("old", process)))
        .hasMessageContaining("would wait forever");
  }

  @Test
  void anEntryThatWasSeenExpiredUnderAHoldStaysGone() {
    var timed = cache.withTimeToLive(MINUTE);
    Runnable expireUnderHold =
        () ->
            cache.invoke(
                "key",
                (entry, arguments) -> {
                  clock.advance(MINUTE);
                  return assertThat(cache.containsKey("key")).isFalse();
                });

    timed.put("key", "old");
    clock.afterNextReading(expireUnderHold);
    assertThat(cache.getAndLock("key")).isNull();

    timed.put("key", "old");
    clock.afterNextReading(expireUnderHold);
    assertThat(timed.replace("key", "new")).isFalse();
  }

  @Test
  void anEntryThatOnlyItsLockKeptAliveStaysGone() {
    cache.withTimeToLive(MINUTE).put("key", "old");
    clock.afterNextReading(
        () -> {
          LockHandle handle = cache.getAndLock("key", MINUTE.multipliedBy(2)).handle();
          clock.advance(MINUTE);
          cache.unlock("key", handle);
        });

    assertThat(cache.<Boolean>invoke("key", (entry, arguments) -> entry.exists())).isFalse();
  }

  @Test
  void aWriteThatIsOvertakenMeetsAShorterLifetime() {
    var timed = cache.withTimeToLive(MINUTE);
    timed.put("key", "old");

    clock.afterNextReading(
        () -> {
          cache.touch("key", Duration.ofSeconds(1));
          clock.advance(Duration.ofSeconds(1));
        });

    assertThat(timed.getAndReplace("key", "new")).isNull();
  }

  @Test
  void aLockThatIsOvertakenHasTheHigherToken() {
    cache.put("key", "value");
    long[] overtaking = new long[1];
    clock.afterNextReading(
        () -> {
          try (var locked = cache.getAndLock("key")) {
            overtaking[0] = locked.handle().fencingToken();
          }
        });

    long token = cache.getAndLock("key").handle().fencingToken();

    assertThat(overtaking[0]).isPositive().isLessThan(token);
  }

  @Test
  void aLockCannotCommitPastItsLeaseOrTwice() {
    cache.put("late", "old");
    LockHandle late = cache.getAndLock("late", MINUTE).handle();
    clock.advance(MINUTE);
    assertThatThrownBy(() -> cache.putAndUnlock("late", "new", late))
        .isInstanceOf(LockLostException.class);

    cache.put("twice", "old");
    LockHandle twice = cache.getAndLock("twice", MINUTE).handle();
    cache.putAndUnlock("twice", "first", twice);
    cache.getAndLock("twice", MINUTE);
    assertThatThrownBy(() -> cache.putAndUnlock("twice", "second", twice))
        .isInstanceOf(LockLostException.class);

    assertThat(List.of(cache.get("late"), cache.get("twice"))).containsExactly("old", "first");
  }

  @Test
  void aLockIsListedAndCountedAtOnce() {
    cache.put("key", "value");
    LockHandle handle = cache.getAndLock("key").handle();
    assertThat(cache.locks(10)).extracting(LockInfo::key).containsExactly("key");
    cache.putAndUnlock("key", "next", handle);
    assertThat(figures(cache).getLocksHeld()).isZero();

    cache.put("other", "value");
    cache.getAndLock("other");
    assertThat(figures(cache).getLocksHeld()).isOne();
  }

  @Test
  void anAbandonedLockLapsesAndLeavesNothingBehind() {
    Object key = new Object();
    var reference = new WeakReference<>(key);
    cache.withTimeToLive(MINUTE.multipliedBy(2)).put(key, "value");
    cache.getAndLock(key, MINUTE);
    key = null;

    clock.advance(MINUTE);
    eventually("the lease lapses", () -> figures(cache).getLocksLapsed() == 1);
    clock.advance(MINUTE);
    assertCollected("the key", reference);
  }

  @Test
  void aLockIsCountedOnceAfterItsSegmentHasSplit() {
    cache.put("key", "value");
    LockHandle handle = cache.getAndLock("key").handle();
    IntStream.range(0, 5000).forEach(key -> cache.put(key, key));

    assertThat(figures(cache).getLocksHeld()).isOne();
    cache.putAndUnlock("key", "next", handle);
    assertThat(figures(cache).getLocksHeld()).isZero();
  }

  @Test
  void racingLocksLoseNoUpdateAndLeaveNoCountWhileSegmentsSplit() {
    int rounds = 5000;
    var tokens = new ConcurrentLinkedQueue<Long>();
    cache.put("counter", 0);

    inParallel(
        4,
        thread -> {
          for (int done = 0; done < rounds; ) {
            try {
              var locked = cache.getAndLock("counter");
              tokens.add(locked.handle().fencingToken());
              cache.putAndUnlock("counter", (int) locked.value() + 1, locked.handle());
              cache.put(thread * rounds + done++, "filler");
            } catch (EntryLockedException refused) {
              Thread.onSpinWait();
            }
          }
        });

    assertThat(cache.get("counter")).isEqualTo(4 * rounds);
    assertThat(List.copyOf(tokens)).isSorted().doesNotHaveDuplicates();
    assertThat(figures(cache).getLocksHeld()).isZero();
  }

  /** Equals a value, and lets another call in during the first comparison. */
  private static final class Overtaken {
    private final String value;
    private final AtomicReference<Runnable> call;

    Overtaken(String value, Runnable call) {
      this.value = value;
      this.call = new AtomicReference<>(call);
    }

    @Override
    public boolean equals(Object other) {
      call.getAndSet(() -> {}).run();
      return value.equals(other);
    }

    @Override
    public int hashCode() {
      return value.hashCode();
    }
  }
}
