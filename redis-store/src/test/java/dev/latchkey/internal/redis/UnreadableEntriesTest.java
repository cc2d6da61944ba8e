package dev.latchkey.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.support.Warnings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One release has stored a number under "k", where the other can only decode strings. */
class UnreadableEntriesTest extends Managers {
  private final Properties properties = RedisServer.shared().properties();
  private final LockingCache<String, Object> older = cache(properties);
  private long version;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyCallTreatsAnEvictableOneAsItDoesAnAbsentKey(boolean withWriter) throws Exception {
    LockingCache<String, String> newer = cache(properties, strings(withWriter));
    Map<String, Callable<?>> calls = reads(newer);
    calls.put("containsKey", () -> newer.containsKey("k"));
    calls.put("putIfAbsent", () -> newer.putIfAbsent("k", "new"));
    calls.put("replace", () -> newer.replace("k", "new"));
    calls.put("removeIfVersion", () -> newer.removeIfVersion("k", version));
    calls.put("remove", () -> newer.remove("k"));
    calls.put("putIfAbsentVersioned", () -> newer.putIfAbsentVersioned("k", "new").isPresent());
    calls.put("replaceVersioned", () -> newer.replaceVersioned("k", "new"));
    calls.put("replaceIfVersion", () -> newer.replaceIfVersion("k", version, "new"));
    calls.put("exists", () -> newer.invoke("k", (entry, arguments) -> entry.exists()));
    calls.put(
        "loadAll",
        () -> {
          var done = new CompletionListenerFuture();
          newer.loadAll(Set.of("k"), /* replaceExistingValues= */ false, done);
          return done.get();
        });
    calls.put("touch", () -> newer.touch("k", LONG));
    calls.put("ticket", () -> newer.beginLoad("k").complete("new"));
    calls.put("getAndLock", () -> newer.getAndLock("k"));
    calls.put(
        "lock",
        () -> {
          try (var locked = newer.lock("k", LONG, Duration.ZERO)) {
            return locked.value();
          }
        });

    for (var call : calls.entrySet()) {
      older.remove("k");
      Object result = call.getValue().call();
      String after = newer.get("k");
      version = older.putVersioned("k", 1L);

      assertThat(call.getValue().call()).as(call.getKey()).isEqualTo(result);
      assertThat(newer.get("k")).as("after " + call.getKey()).isEqualTo(after);
    }
  }

  @Test
  void aLockWhoseKeyCannotBeDecodedIsLoggedInPlaceOfBeingListed() {
    LockingCache<Object, Object> anyKeys =
        cache(with(properties, "instance-name", "older"), new LatchkeyConfiguration<>());
    long token = anyKeys.tryLock(7L, LONG).handle().fencingToken();
    anyKeys.tryLock("k", LONG);
    var stringKeys =
        new LatchkeyConfiguration<String, Object>().setTypes(String.class, Object.class);

    try (var warnings = new Warnings()) {
      assertThat(cache(properties, stringKeys).locks(10)).map(LockInfo::key).containsExactly("k");
      assertThat(warnings.messages()).anyMatch(it -> it.contains(token + ", of older/"));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void oneThatIsLockedOrNotEvictableFailsEveryReadUntilItIsReplaced(
      boolean locked, boolean withWriter) {
    LockingCache<String, String> newer =
        cache(
            properties,
            strings(withWriter).setEvictable(locked).setLockedWrites(LockedWrites.BREAK_LOCK));
    version = older.putVersioned("k", 1L);
    Map<String, Callable<?>> calls = reads(newer);
    if (locked) {
      older.getAndLock("k", LONG);
    } else {
      calls.put("lock", () -> newer.lock("k", LONG, Duration.ZERO));
      calls.put("getAndLock", () -> newer.getAndLock("k"));
    }

    calls.forEach(
        (name, call) -> {
          assertThatThrownBy(call::call, name).hasStackTraceContaining("cannot decode");
          assertThat(older.getVersioned("k").version()).as(name).isEqualTo(version);
        });
    assertThat(newer.containsKey("k")).isTrue();
    assertThat(newer.putIfAbsent("k", "new")).isFalse();
    assertThat(newer.beginLoad("k").complete("new")).isFalse();

    newer.put("k", "new");
    assertThat(newer.get("k")).isEqualTo("new");
    older.put("k", 1L);
    if (locked) {
      older.getAndLock("k", LONG);
    }
    assertThat(newer.remove("k")).isTrue();
    for (Runnable removal : List.<Runnable>of(() -> newer.removeAll(Set.of("k")), newer::clear)) {
      older.put("k", 1L);
      removal.run();
      assertThat(older.containsKey("k")).isFalse();
    }
  }

  private static LatchkeyConfiguration<String, String> strings(boolean withWriter) {
    var settings = new LatchkeyConfiguration<String, String>().setTypes(String.class, String.class);
    CacheLoader<String, String> loader = mock();
    when(loader.loadAll(any())).thenReturn(Map.of("k", "loaded"));
    settings.setCacheLoaderFactory(() -> loader);
    CacheWriter<String, String> writer = mock();
    doAnswer(call -> call.<Collection<?>>getArgument(0).removeIf(key -> true))
        .when(writer)
        .deleteAll(any());
    return withWriter
        ? settings.setWriteThrough(true).setCacheWriterFactory(() -> writer)
        : settings;
  }

  private static Map<String, Callable<?>> reads(LockingCache<String, String> cache) {
    cache.put("other", "v");
    Versioned<String> known = cache.getVersioned("other");
    cache.remove("other");
    Map<String, Callable<?>> calls = new LinkedHashMap<>();
    calls.put("get", () -> cache.get("k"));
    calls.put("getAll", () -> cache.getAll(Set.of("k")));
    calls.put("getVersioned", () -> cache.getVersioned("k"));
    calls.put("get with a loader", () -> cache.get("k", key -> "new"));
    calls.put("getAll with a loader", () -> cache.getAll(Set.of("k"), keys -> Map.of("k", "new")));
    calls.put("getAsync", () -> cache.getAsync("k", key -> completedFuture("new")).get());
    calls.put("getIfNewer", () -> cache.getIfNewer("k", known));
    calls.put("remove if equal", () -> cache.remove("k", "old"));
    calls.put(
        "invokeAll",
        () -> {
          var result =
              cache.invokeAll(Set.of("k"), (entry, arguments) -> entry.getValue()).get("k");
          return result == null ? null : result.get();
        });
    calls.put("getAndPut", () -> cache.getAndPut("k", "new"));
    calls.put("getAndReplace", () -> cache.getAndReplace("k", "new"));
    calls.put("getAndRemove", () -> cache.getAndRemove("k"));
    calls.put("replace if equal", () -> cache.replace("k", "old", "new"));
    calls.put(
        "invoke",
        () ->
            cache.invoke(
                "k",
                (entry, arguments) -> {
                  entry.setValue(entry.getValue() + " and new");
                  return entry.getValue();
                }));
    calls.put(
        "iteration",
        () -> {
          List<String> keys = new ArrayList<>();
          cache.forEach(entry -> keys.add(entry.getKey()));
          return keys;
        });
    calls.put(
        "snapshot",
        () -> {
          try (var feed = cache.changes(FeedStart.snapshot())) {
            return feed.poll(1, Duration.ZERO);
          }
        });
    return calls;
  }
}
