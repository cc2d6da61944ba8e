package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.EXPIRED;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import javax.cache.event.EventType;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import javax.cache.integration.CacheWriter;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lifetimes of single entries, and what happens when one ends. */
abstract class TimeToLiveContract extends Topic {
  @OnEveryRoute
  void anExpiredEntryIsAbsentToEveryCall(Route route) throws Exception {
    var cache = cache(route);
    Map<String, Predicate<String>> findsIt = new LinkedHashMap<>();
    findsIt.put("get", key -> cache.get(key) != null);
    findsIt.put("getAll", key -> !cache.getAll(Set.of(key)).isEmpty());
    findsIt.put("containsKey", cache::containsKey);
    findsIt.put("getVersioned", key -> cache.getVersioned(key) != null);
    findsIt.put("getAndLock", key -> cache.getAndLock(key) != null);
    findsIt.put("getAndPut", key -> cache.getAndPut(key, "w") != null);
    findsIt.put("getAndRemove", key -> cache.getAndRemove(key) != null);
    findsIt.put("putIfAbsent", key -> !cache.putIfAbsent(key, "w"));
    findsIt.put("replace", key -> cache.replace(key, "v", "w"));
    findsIt.put("remove", cache::remove);
    findsIt.put("touch", key -> cache.touch(key, LONG));
    findsIt.put("invoke", key -> cache.invoke(key, (entry, arguments) -> entry.exists()));
    findsIt.put("iterator", key -> contents(cache).containsKey(key));
    findsIt.keySet().forEach(key -> cache.withTimeToLive(units(1)).put(key, "v"));
    pass(2);

    findsIt.forEach((call, finds) -> assertThat(finds.test(call)).as(call).isFalse());
  }

  @Test
  void anEntryLivesUntilTheLastMomentAndNoLonger() throws Exception {
    assumeTrue(store.movedClock() != null, "the store runs on real time");
    var cache = cache();
    cache.withTimeToLive(units(1)).put("k", "v");

    store.pass(units(1).minusMillis(1));
    assertThat(cache.get("k")).isEqualTo("v");
    store.pass(Duration.ofMillis(1));
    assertThat(cache.get("k")).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void expiredEntriesAreFreedAndReportedWithoutATouch(boolean synchronous) throws Exception {
    var cache = cache(strings().setExpireAfterWrite(units(1)));
    List<String> expired = new CopyOnWriteArrayList<>();
    listen(
        cache,
        synchronous,
        event -> {
          if (event.getEventType() == EventType.EXPIRED) {
            expired.add(event.getKey() + "=" + event.getValue());
          }
        });
    cache.putAll(Map.of("a", "1", "b", "2"));
    pass(2);

    eventually("both are reported", () -> expired.size() >= 2);
    assertThat(expired).containsExactlyInAnyOrder("a=1", "b=2");
    assertThat(cache.estimatedSize()).isZero();
  }

  @OnEveryRoute
  void everyWriteThroughAViewSetsItsLifetime(Route route) throws Exception {
    var cache = cache(route);
    var view = cache.withTimeToLive(LONG);

    for (Mutation write : Mutation.writes()) {
      cache.withTimeToLive(LONG.multipliedBy(5)).put("k", "v");
      Instant start = now();
      write.apply(view, "k", write.name());
      assertThat(cache.get("k")).isEqualTo(write.name());
      assertLifetime(cache.getVersioned("k"), LONG, start);
    }

    Instant start = now();
    view.putIfAbsent("created", "v");
    view.putAndUnlock("unlocked", "v", lock(cache, "unlocked"));
    cache.put("plain", "v");
    assertLifetime(cache.getVersioned("created"), LONG, start);
    assertLifetime(cache.getVersioned("unlocked"), LONG, start);
    assertThat(cache.getVersioned("plain").expiresAt()).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void accessExpiryDoesNotExtendAGivenLifetime(boolean custom) {
    Duration day = Duration.ofDays(1);
    ExpiryPolicy policy =
        custom ? new Policy(day, day, null) : new AccessedExpiryPolicy(Policy.convert(day));
    var cache = cache(strings().setExpiryPolicyFactory(() -> policy));
    Instant start = now();
    cache.withTimeToLive(LONG).put("k", "v");

    cache.get("k");
    cache.getAll(Set.of("k"));
    cache.getAndLock("k").close();
    cache.invoke("k", (entry, arguments) -> entry.getValue());
    contents(cache);

    assertLifetime(cache.getVersioned("k"), LONG, start);
  }

  @Test
  void touchSetsTheLifetimeWithoutAWrite() throws Exception {
    CacheWriter<String, String> writer = mock();
    var cache = cache(writingTo(writer));
    cache.put("shortened", "v");
    var heard = heard(cache);
    cache.withTimeToLive(units(2)).put("extended", "v");

    assertThat(cache.touch("extended", LONG)).isTrue();
    assertThat(cache.touch("shortened", units(1))).isTrue();
    assertThat(cache.touch("absent", LONG)).isFalse();
    pass(3);

    assertThat(contents(cache)).containsOnlyKeys("extended");
    eventually("one expires", () -> heard.size() >= 2);
    assertThat(heard).extracting(Change::type).containsExactly(CREATED, EXPIRED);
    verify(writer, times(2)).write(any());
  }

  @Test
  void touchIfVersionGivesItsLifetimeToThatVersionAlone() throws Exception {
    var cache = cache(strings());
    long read = cache.putVersioned("read", "v");
    long outdated = cache.putVersioned("rewritten", "old");
    long current = cache.putVersioned("rewritten", "new");

    for (long other : new long[] {outdated, 0, -1, current + 1, Long.MAX_VALUE}) {
      assertThat(cache.touchIfVersion("rewritten", other, units(1))).as("%d", other).isFalse();
    }
    assertThat(cache.touchIfVersion("absent", read, LONG)).isFalse();
    assertThat(cache.touchIfVersion("read", read, LONG)).isTrue();
    assertThat(cache.touchIfVersion("read", read, units(1))).as("it keeps the version").isTrue();
    pass(2);

    assertThat(contents(cache)).containsOnlyKeys("rewritten");
  }

  @Test
  void touchIfVersionMeetsALockOnlyIfTheVersionFits() {
    var cache = cache(strings());
    long version = cache.putVersioned("k", "v");
    long token = cache.getAndLock("k", LONG).handle().fencingToken();

    assertThat(cache.touchIfVersion("k", token, LONG)).isFalse();
    assertThatThrownBy(() -> cache.touchIfVersion("k", version, LONG))
        .isInstanceOf(EntryLockedException.class);
    assertThat(cache.getVersioned("k").expiresAt()).isNull();
  }

  @Test
  void aLifetimeTooLargeToRepresentIsNever() throws Exception {
    var days = new javax.cache.expiry.Duration(DAYS, Long.MAX_VALUE);
    Duration forever = ChronoUnit.FOREVER.getDuration();
    var cache = cache(strings().setExpiryPolicyFactory(TouchedExpiryPolicy.factoryOf(days)));
    cache.put("policy", "v");
    cache.withTimeToLive(forever).put("view", "v");
    cache.withTimeToLive(LONG).putAll(Map.of("touched", "v", "unlocked", "v"));
    cache.touch("touched", forever);
    cache.unlock("unlocked", lock(cache, "unlocked"), forever);

    for (String key : List.of("policy", "view", "touched", "unlocked")) {
      assertThat(cache.getVersioned(key).expiresAt()).as(key).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1})
  void aLeaseOrLifetimeMustBePositive(long seconds) throws Exception {
    var cache = cache();
    cache.put("k", "v");
    LockHandle handle = lock(cache, "locked");
    Duration bad = Duration.ofSeconds(seconds);

    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> cache.getAndLock("k", bad),
            () -> cache.lock("k", bad, LONG),
            () -> cache.renew("locked", handle, bad),
            () -> cache.unlock("locked", handle, bad),
            () -> cache.touch("k", bad),
            () -> cache.touchIfVersion("k", 0, bad),
            () -> cache.withTimeToLive(bad))) {
      assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining("positive");
    }

    assertThat(isLocked(cache, "k")).isFalse();
    assertThat(isLocked(cache, "locked")).isTrue();
  }
}
