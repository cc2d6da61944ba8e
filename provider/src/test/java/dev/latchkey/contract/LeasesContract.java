package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.EXPIRED;
import static dev.latchkey.locking.Change.Type.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How long a lock lasts, what it keeps alive meanwhile, and how it is counted. */
abstract class LeasesContract extends Topic {
  @Test
  void aLeaseIsWhatWasAskedForAndFifteenSecondsByDefault() throws Exception {
    var cache = cache();
    cache.put("default", "v");
    Instant start = now();
    cache.getAndLock("default");
    cache.lock("year", Duration.ofDays(365), Duration.ZERO);

    assertLease(cache, "default", Duration.ofSeconds(15), start);
    assertLease(cache, "year", Duration.ofDays(365), start);
  }

  @Test
  void aLeaseTooLongToRepresentHolds() throws Exception {
    var cache = cache();
    Duration forever = ChronoUnit.FOREVER.getDuration();
    LockHandle handle = cache.lock("k", forever, forever).handle();
    cache.renew("k", handle, forever);

    assertThat(remainingLease(cache, "k")).isGreaterThan(Duration.ofDays(365 * 100));
  }

  @Test
  void renewMovesTheEndEitherWay() throws Exception {
    var cache = cache();
    LockHandle extended = cache.lock("extended", units(2), Duration.ZERO).handle();
    cache.renew("extended", extended, LONG);
    cache.renew("shortened", lock(cache, "shortened"), units(1));
    pass(3);

    assertThat(isLocked(cache, "shortened")).isFalse();
    assertThat(cache.putAndUnlock("extended", "v", extended)).isPositive();
  }

  @Test
  void aWaiterGetsTheLockWhenTheLeaseRunsOut() throws Exception {
    var cache = cache();
    LockHandle first = lock(cache, "k");
    var waiter = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();

    cache.renew("k", first, units(1));
    pass(2);

    assertThat(waiter.result().handle().fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void aLeaseCannotLapseWhileTheWriterRuns() throws Exception {
    Gate gate = gate();
    CacheWriter<String, String> writer = mock();
    doAnswer(call -> gate.pass(null)).when(writer).write(any());
    var cache = cache(writingTo(writer));
    LockHandle handle = cache.lock("k", units(2), Duration.ZERO).handle();
    var commit = Call.start(() -> cache.putAndUnlock("k", "v", handle));
    gate.awaitArrival();
    pass(3);

    var rival = Call.start(() -> cache.lock("k", LONG, LONG)).waiting();
    gate.open();

    assertThat(rival.result().value()).isEqualTo("v");
    assertThat(rival.result().version()).isEqualTo(commit.result());
  }

  @Test
  void aLockedEntryIsNotEvicted() throws Exception {
    assumeTrue(store.supportsEviction(), "the store refuses maximum-size");
    var cache = cache(strings().setMaximumSize(4));
    List<String> locked = List.of("a", "b", "c", "d", "e", "f");
    Map<String, LockHandle> handles = new HashMap<>();
    for (String key : locked) {
      cache.put(key, "v");
      handles.put(key, lock(cache, key));
    }
    Map<String, String> kept = cache.getAll(handles.keySet());

    IntStream.range(0, 200).forEach(i -> cache.put("k" + i % 20, "v"));

    assertThat(kept).hasSizeGreaterThanOrEqualTo(4);
    assertThat(cache.getAll(handles.keySet())).isEqualTo(kept);
    handles.forEach(cache::unlock);
    eventually("the limit holds again", () -> cache.estimatedSize() <= 4);
  }

  @OnEveryRoute
  void aLockedEntryOutlivesItsTimeUntilTheLockEnds(Route route) throws Exception {
    var cache = cache(route);
    Map<String, LockHandle> handles = new HashMap<>();
    for (String key : List.of("unlocked", "lapsed", "extended")) {
      cache.withTimeToLive(units(2)).put(key, "v");
      handles.put(key, lock(cache, key));
    }
    var heard = heard(cache);
    pass(3);
    assertThat(cache.getAll(handles.keySet())).hasSize(3);
    assertThat(contents(cache)).hasSize(3);
    assertThat(heard).isEmpty();

    cache.unlock("unlocked", handles.get("unlocked"));
    assertThat(cache.get("unlocked")).isNull();
    cache.unlock("extended", handles.get("extended"), LONG);
    cache.renew("lapsed", handles.get("lapsed"), units(1));
    pass(2);

    eventually("both expire", () -> heard.size() >= 2);
    assertThat(heard)
        .extracting(Change::type, Change::key)
        .containsExactlyInAnyOrder(tuple(EXPIRED, "unlocked"), tuple(EXPIRED, "lapsed"));
    assertThat(contents(cache)).containsOnlyKeys("extended");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void writingAnOverdueEntryIsAnUpdateWithTheExpiryForCreation(boolean custom) throws Exception {
    ExpiryPolicy policy =
        custom ? new Policy(LONG, null, null) : new CreatedExpiryPolicy(Policy.convert(LONG));
    var cache = cache(strings().setExpiryPolicyFactory(() -> policy));
    cache.withTimeToLive(units(2)).put("k", "old");
    LockHandle handle = lock(cache, "k");
    var heard = heard(cache);
    pass(3);

    Instant start = now();
    long version = cache.putAndUnlock("k", "new", handle);

    assertThat(heard).containsExactly(new Change<>(UPDATED, "k", "new", "old", version));
    assertLifetime(cache.getVersioned("k"), LONG, start);
  }

  @Test
  void figuresCountLocksHeldGrantedRefusedAndLapsed() throws Exception {
    var cache = cache();
    var figures = cache.unwrap(LatchkeyCacheMXBean.class);
    cache.put("present", "v");
    LockHandle handle = cache.getAndLock("present", LONG).handle();
    LockHandle brief = lock(cache, "absent");
    assertThat(cache.getAndLock("missing")).isNull();
    assertThat(isLocked(cache, "present")).isTrue();
    assertThat(figures.getLocksHeld()).isEqualTo(2);

    cache.unlock("present", handle);
    cache.renew("absent", brief, units(1));
    pass(2);

    eventually("the lapse is counted", () -> figures.getLocksLapsed() > 0);
    assertThat(figures.getLocksLapsed()).isEqualTo(1);
    assertThat(figures.getLocksGranted()).isEqualTo(2);
    assertThat(figures.getLocksRefused()).isEqualTo(1);
    assertThat(figures.getLocksHeld()).isZero();
  }

  @Test
  void anEndedLockLeavesNotEvenItsKeyBehind() throws Exception {
    var cache = cache(Route.BY_REFERENCE);
    List<WeakReference<String>> keys = new ArrayList<>();
    Supplier<String> newKey =
        () -> {
          String key = UUID.randomUUID().toString();
          keys.add(new WeakReference<>(key));
          return key;
        };

    cache.lock(newKey.get(), LONG, Duration.ZERO).close();
    cache.lock(newKey.get(), units(1), Duration.ZERO);
    pass(2);

    eventually(
        "the lease lapses", () -> cache.unwrap(LatchkeyCacheMXBean.class).getLocksHeld() == 0);
    eventually(
        "the keys are collected",
        () -> {
          System.gc();
          return keys.stream().allMatch(key -> key.get() == null);
        });
  }

  private void assertLease(
      LockingCache<String, String> cache, String key, Duration lease, Instant start) {
    Duration remaining = remainingLease(cache, key);
    assertThat(remaining)
        .isBetween(
            lease.minus(Duration.between(start, now())).minus(ROUNDING), lease.plus(ROUNDING));
  }

  private static Duration remainingLease(LockingCache<String, String> cache, String key) {
    return catchThrowableOfType(EntryLockedException.class, () -> cache.getAndLock(key))
        .remainingLease();
  }
}
