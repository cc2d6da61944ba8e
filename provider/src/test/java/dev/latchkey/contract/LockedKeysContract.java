package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;

import dev.latchkey.LockedWrites;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.Versioned;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CompletionListenerFuture;
import javax.cache.processor.EntryProcessorException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What those without the handle can and cannot do to a locked key. */
abstract class LockedKeysContract extends Topic {
  @OnEveryRoute
  void everyChangeIsRefusedAndUnheard(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    Versioned<String> before = cache.getVersioned("k");
    LockHandle handle = lock(cache, "k");
    var heard = heard(cache);

    for (Mutation mutation : Mutation.values()) {
      assertRefused(() -> mutation.apply(cache, "k", "w"));
    }
    assertRefused(() -> cache.touch("k", LONG));

    assertThat(cache.getVersioned("k")).isEqualTo(before);
    assertThat(heard).isEmpty();
    cache.unlock("k", handle);
  }

  @Test
  void aRefusedChangeDoesNotReachTheWriter() throws Exception {
    CacheWriter<String, String> writer = mock();
    var cache = cache(writingTo(writer));
    cache.put("k", "v");
    verify(writer).write(any());
    lock(cache, "k");

    for (Mutation mutation : Mutation.values()) {
      assertRefused(() -> mutation.apply(cache, "k", "w"));
    }

    verifyNoMoreInteractions(writer);
  }

  @OnEveryRoute
  void aLockedAbsentKeyRefusesCreationAndRemoval(Route route) throws Exception {
    var cache = cache(route);
    lock(cache, "k");

    assertRefused(() -> cache.put("k", "v"));
    assertRefused(() -> cache.putIfAbsent("k", "v"));
    assertRefused(() -> cache.remove("k"));
    assertRefused(() -> cache.removeAll(Set.of("k")));

    assertThat(contents(cache)).isEmpty();
    assertThat(cache.estimatedSize()).isZero();
  }

  @OnEveryRoute
  void aFailedConditionIsReportedRatherThanTheLock(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    long wrong = lock(cache, "k").fencingToken();
    lock(cache, "absent");

    assertThat(cache.putIfAbsent("k", "w")).isFalse();
    assertThat(cache.replace("k", "other", "w")).isFalse();
    assertThat(cache.remove("k", "other")).isFalse();
    assertThat(cache.replaceIfVersion("k", wrong, "w")).isEmpty();
    assertThat(cache.removeIfVersion("k", wrong)).isFalse();
    assertThat(cache.replace("absent", "w")).isFalse();
    assertThat(cache.getAndReplace("absent", "w")).isNull();
  }

  @OnEveryRoute
  void readsGoOn(Route route) throws Exception {
    var cache = cache(route);
    cache.put("k", "v");
    lock(cache, "k");

    assertThat(cache.get("k")).isEqualTo("v");
    assertThat(cache.containsKey("k")).isTrue();
    assertThat(cache.getAll(Set.of("k"))).isEqualTo(Map.of("k", "v"));
    assertThat(contents(cache)).isEqualTo(Map.of("k", "v"));
    assertThat(cache.<String>invoke("k", (entry, arguments) -> entry.getValue())).isEqualTo("v");
    assertThat(isLocked(cache, "k")).isTrue();
  }

  @OnEveryRoute
  void bulkCallsDoTheUnlockedKeysAndThenThrow(Route route) throws Exception {
    var cache = cache(route);
    cache.put("b", "old");
    lock(cache, "b");
    var values = new TreeMap<>(Map.of("a", "new", "b", "new", "c", "new"));

    for (ThrowingCallable removal :
        List.<ThrowingCallable>of(() -> cache.removeAll(values.keySet()), cache::removeAll)) {
      assertRefused(() -> cache.putAll(values));
      assertThat(contents(cache)).isEqualTo(Map.of("a", "new", "b", "old", "c", "new"));
      assertRefused(removal);
      assertThat(contents(cache)).isEqualTo(Map.of("b", "old"));
    }
  }

  @OnEveryRoute
  void invokeAllReportsTheLockForItsKeyAlone(Route route) throws Exception {
    var cache = cache(route);
    lock(cache, "b");

    var results = cache.invokeAll(Set.of("a", "b", "c"), editing(entry -> entry.setValue("v")));

    assertThat(results).containsOnlyKeys("b");
    assertThatThrownBy(results.get("b")::get)
        .isInstanceOf(EntryProcessorException.class)
        .hasCauseInstanceOf(EntryLockedException.class);
    assertThat(contents(cache)).containsOnlyKeys("a", "c");
  }

  @Test
  void aReadThroughOfALockedAbsentKeyReturnsTheValueWithoutStoringIt() throws Exception {
    Database<String> database = new Database<>();
    database.rows.put("k", "loaded");
    var cache = cache(loadingFrom(database));
    lock(cache, "k");

    assertThat(cache.get("k")).isEqualTo("loaded");
    assertThat(cache.getVersioned("k")).isEqualTo(new Versioned<>("loaded", 0, null));
    assertThat(cache.getAll(Set.of("k"))).isEqualTo(Map.of("k", "loaded"));
    assertThat(cache.<String>invoke("k", (entry, arguments) -> entry.getValue()))
        .isEqualTo("loaded");

    assertThat(cache.containsKey("k")).isFalse();
    assertThat(isLocked(cache, "k")).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void loadAllSkipsLockedKeys(LockedWrites lockedWrites) throws Exception {
    Database<String> database = new Database<>();
    database.rows.putAll(Map.of("free", "loaded", "locked", "loaded", "absent", "loaded"));
    var cache = cache(loadingFrom(database).setLockedWrites(lockedWrites));
    cache.put("locked", "old");
    lock(cache, "locked");
    lock(cache, "absent");

    var done = new CompletionListenerFuture();
    cache.loadAll(database.rows.keySet(), true, done);
    done.get();

    assertThat(contents(cache)).isEqualTo(Map.of("free", "loaded", "locked", "old"));
  }

  @OnEveryRoute
  void withBreakLockEveryChangeWinsAndTheHoldersWriteFails(Route route) throws Exception {
    var cache = cache(strings(route).setLockedWrites(LockedWrites.BREAK_LOCK));

    for (Mutation mutation : Mutation.values()) {
      cache.put("k", "v");
      LockHandle handle = lock(cache, "k");

      mutation.apply(cache, "k", "won");

      assertThatThrownBy(() -> cache.putAndUnlock("k", "late", handle), "after %s", mutation)
          .isInstanceOf(LockLostException.class);
      assertThat(cache.get("k"))
          .as("after %s", mutation)
          .isEqualTo(mutation.removes() ? null : "won");
    }
  }

  @OnEveryRoute
  void withBreakLockAnInvalidationEndsTheLockOnAnAbsentKey(Route route) throws Exception {
    var cache = cache(strings(route).setLockedWrites(LockedWrites.BREAK_LOCK));

    for (Runnable invalidation :
        List.<Runnable>of(() -> cache.remove("k"), () -> cache.removeAll(Set.of("k")))) {
      LockHandle handle = lock(cache, "k");
      invalidation.run();
      assertThatThrownBy(() -> cache.putAndUnlock("k", "late", handle))
          .isInstanceOf(LockLostException.class);
    }
  }

  @OnEveryRoute
  void withBreakLockOtherLockersAndFailedConditionsLeaveTheLock(Route route) throws Exception {
    var cache = cache(strings(route).setLockedWrites(LockedWrites.BREAK_LOCK));
    cache.put("k", "v");
    LockHandle handle = lock(cache, "k");

    assertRefused(() -> cache.getAndLock("k"));
    assertRefused(() -> lock(cache, "k"));
    assertThat(cache.putIfAbsent("k", "w")).isFalse();
    assertThat(cache.replace("k", "other", "w")).isFalse();

    assertThat(cache.putAndUnlock("k", "mine", handle)).isPositive();
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatThrownBy(call).isExactlyInstanceOf(EntryLockedException.class);
  }
}
